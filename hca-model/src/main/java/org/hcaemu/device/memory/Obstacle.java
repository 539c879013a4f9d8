package org.hcaemu.device.memory;

import org.hcaemu.trace.KeyFault;

/** What stops a {@link DmaTransfer}. */
public enum Obstacle {
    UNKNOWN_KEY(KeyFault.UNKNOWN_KEY),
    STALE_VARIANT(KeyFault.STALE_VARIANT),
    FREE_KEY(KeyFault.FREE),
    OTHER_PD(KeyFault.OTHER_PD),
    OTHER_QP(KeyFault.OTHER_QP),
    MISSING_RIGHT(KeyFault.MISSING_RIGHT),
    BOUNDS(KeyFault.BOUNDS),
    TOO_DEEP(KeyFault.TOO_DEEP),
    READ_ONLY_UMEM(KeyFault.READ_ONLY_UMEM),
    SIGNATURE(KeyFault.SIGNATURE),
    /** The platform refuses the DMA. */
    UNMAPPED(KeyFault.UNMAPPED),
    /** The page's MTT lacks the right, or the way to it ends at the null key. */
    ABSENT_PAGE(KeyFault.ABSENT_PAGE),
    /** The key allows the access, but its list ends before the address. */
    NO_TRANSLATION(KeyFault.NO_TRANSLATION);

    final KeyFault traced;

    Obstacle(KeyFault traced) {
        this.traced = traced;
    }

    /** Whether the number names no key that is in use. */
    public boolean isInvalidKey() {
        return this == UNKNOWN_KEY || this == STALE_VARIANT || this == FREE_KEY;
    }
}
