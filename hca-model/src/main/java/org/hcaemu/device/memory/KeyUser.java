package org.hcaemu.device.memory;

import org.hcaemu.trace.QueueKind;

/**
 * The queue for which memory is accessed, as far as keys care.
 *
 * @param reservedLkey its WQEs may use the reserved lkey
 */
public record KeyUser(QueueKind kind, int number, int pd, boolean reservedLkey) {}
