package org.hcaemu.exec.card;

import org.hcaemu.exec.os.Errno;

/** The bits of {@code ibv_access_flags}. */
public final class Rights {
    public static final int LOCAL_WRITE = 1;
    public static final int REMOTE_WRITE = 1 << 1;
    public static final int REMOTE_READ = 1 << 2;
    public static final int REMOTE_ATOMIC = 1 << 3;
    public static final int MW_BIND = 1 << 4;
    public static final int ZERO_BASED = 1 << 5;
    public static final int ON_DEMAND = 1 << 6;
    public static final int HUGETLB = 1 << 7;
    /** Hints, such as relaxed ordering, which a driver may ignore. */
    private static final int OPTIONAL = 0x3ff << 20;

    private Rights() {}

    /** Checks the rights of a registration. */
    public static int checked(int rights) {
        Errno.require((rights & ~(OPTIONAL | (2 * HUGETLB - 1))) == 0, "the access flags have unknown bits");
        Errno.require(
                (rights & (REMOTE_WRITE | REMOTE_ATOMIC)) == 0 || (rights & LOCAL_WRITE) != 0,
                "remote writes and atomics need IBV_ACCESS_LOCAL_WRITE");
        return rights;
    }

    /** Whether the adapter may come to write memory that has these rights. */
    public static boolean writes(int rights) {
        return (rights & (LOCAL_WRITE | MW_BIND)) != 0;
    }

    /** The rights that a QP gives its peer. */
    public static int remote(boolean writes, boolean reads, boolean atomics) {
        return (writes ? REMOTE_WRITE : 0) | (reads ? REMOTE_READ : 0) | (atomics ? REMOTE_ATOMIC : 0);
    }
}
