package org.hcaemu.wire;

/** InfiniBand's addresses within a subnet. 0 is none. */
public final class Lids {
    /** From here on, each is a multicast group. */
    public static final int FIRST_MULTICAST = 0xc000;

    /** Stands for whichever port gets the packet. Only SMPs on a directed route use it. */
    public static final int PERMISSIVE = 0xffff;

    private Lids() {}

    public static boolean isMulticast(long lid) {
        return lid >= FIRST_MULTICAST && lid != PERMISSIVE;
    }
}
