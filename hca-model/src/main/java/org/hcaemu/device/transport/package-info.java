/**
 * The RDMA transports: RC, XRC, UC and UD. A QP has a requester, which sends what its WQEs ask for; a completer, which
 * takes the answers and retires the WQEs; and a responder, which serves the peer and has an outbox for its answers.
 * Receiving a packet never sends one: all sending is done by tasks.
 */
@Internal
@NullMarked
package org.hcaemu.device.transport;

import org.hcaemu.prm.Internal;
import org.jspecify.annotations.NullMarked;
