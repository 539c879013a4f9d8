package org.hcaemu.device.memory;

import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.trace.KeyAccess;

/** What a key must allow for an access. */
public enum Right {
    LOCAL_READ(KeyAccess.LOCAL_READ),
    LOCAL_WRITE(KeyAccess.LOCAL_WRITE),
    REMOTE_READ(KeyAccess.REMOTE_READ),
    REMOTE_WRITE(KeyAccess.REMOTE_WRITE),
    REMOTE_ATOMIC(KeyAccess.REMOTE_ATOMIC);

    @SuppressWarnings("EnumOrdinal") // the bits never leave the device
    final int bit = 1 << ordinal();

    final KeyAccess traced;
    /** The bit that an MTT must have. */
    final long mttBit;

    Right(KeyAccess traced) {
        this.traced = traced;
        mttBit = traced == KeyAccess.LOCAL_READ || traced == KeyAccess.REMOTE_READ
                ? Mtt.rdEnWord(true)
                : Mtt.wrEnWord(true);
    }

    /** The rights of an outer key decide what a peer may do; its inner keys must allow the same locally. */
    Right local() {
        return this == LOCAL_READ || this == REMOTE_READ ? LOCAL_READ : LOCAL_WRITE;
    }
}
