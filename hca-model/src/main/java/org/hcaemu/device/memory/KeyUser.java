package org.hcaemu.device.memory;

import org.hcaemu.trace.QueueKind;

/**
 * The queue for which memory is accessed, as far as keys care.
 *
 * @param reservedLkey its WQEs may use the reserved lkey
 */
public record KeyUser(QueueKind kind, int number, int pd, boolean reservedLkey) {
    /** The PD of the kernel's REG_UMR QP, which has none, and works on the keys of all. */
    public static final int ANY_PD = -1;

    boolean reaches(int domain) {
        return pd == domain || pd == ANY_PD;
    }
}
