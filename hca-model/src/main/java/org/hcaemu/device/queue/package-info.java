/**
 * The rings that a driver and the device share: EQs, CQs, send and receive rings, and the UAR doorbells.
 * The transports and the Ethernet queues are built on these.
 * An entry's ownership byte is always the last to be written.
 */
@Internal
@NullMarked
package org.hcaemu.device.queue;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
