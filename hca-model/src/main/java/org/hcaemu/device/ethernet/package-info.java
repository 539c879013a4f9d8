/**
 * The Ethernet side: send and receive queues, and the offloads between them and the port.
 * A sent frame goes SQ, offloads, transmit steering, port.
 * A received one goes port, receive steering, TIR, hash, RQ, CQ.
 */
@Internal
@NullMarked
package org.hcaemu.device.ethernet;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
