package org.hcaemu.host.verbs;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import org.hcaemu.prm.mkey.MkeyContext;

/** What a key allows beside local reads, or what a QP allows its peer. */
public enum Access {
    LOCAL_WRITE,
    REMOTE_READ,
    REMOTE_WRITE,
    REMOTE_ATOMIC;

    /** Every right. */
    public static final Set<Access> ALL = Collections.unmodifiableSet(EnumSet.allOf(Access.class));

    static Set<Access> of(MkeyContext key) {
        Set<Access> access = EnumSet.allOf(Access.class);
        access.removeIf(right -> !switch (right) {
            case LOCAL_WRITE -> key.lw();
            case REMOTE_READ -> key.rr();
            case REMOTE_WRITE -> key.rw();
            case REMOTE_ATOMIC -> key.a();
        });
        return access.equals(ALL) ? ALL : Collections.unmodifiableSet(access);
    }

    static MkeyContext grant(MkeyContext key, Set<Access> access) {
        return key.lr(true)
                .lw(access.contains(LOCAL_WRITE))
                .rr(access.contains(REMOTE_READ))
                .rw(access.contains(REMOTE_WRITE))
                .a(access.contains(REMOTE_ATOMIC));
    }
}
