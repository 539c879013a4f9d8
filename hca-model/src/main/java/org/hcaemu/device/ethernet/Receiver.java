package org.hcaemu.device.ethernet;

import org.agrona.DirectBuffer;
import org.hcaemu.device.port.FrameReceiver;
import org.hcaemu.device.port.Port;
import org.hcaemu.device.port.VportCounters;
import org.hcaemu.device.steering.Steering;
import org.hcaemu.prm.steering.FlowTableType;
import org.hcaemu.prm.steering.MatchParameters;
import org.hcaemu.trace.FrameDropped;
import org.hcaemu.trace.Trace;

/** Takes each frame from the port through the receive flow tables and a TIR to an RQ. */
final class Receiver implements FrameReceiver, Steering.Delivery<ReceiveInterface> {
    /** The transport domain of a frame that no SQ of this adapter sent. */
    static final int FROM_OUTSIDE = -1;

    private final Trace trace;
    private final Steering<ReceiveInterface> steering;
    private final VportCounters counters;
    private final ReceivedFrame frame = new ReceivedFrame();
    private final MatchFields fields = new MatchFields();
    private int senderDomain;

    Receiver(Trace trace, Steering<ReceiveInterface> steering, VportCounters counters) {
        this.trace = trace;
        this.steering = steering;
        this.counters = counters;
    }

    @Override
    public void receive(DirectBuffer buffer, int offset, int length) {
        receive(buffer, offset, length, 0, FROM_OUTSIDE);
    }

    void receive(DirectBuffer buffer, int offset, int length, int sourceSq, int domain) {
        senderDomain = domain;
        MatchParameters match = fields.of(frame.headers.parse(buffer, offset, length), sourceSq);
        Steering.Verdict verdict = steering.steer(FlowTableType.NIC_RX, match, length + Port.FCS_BYTES, this);
        int table = steering.lastTable();
        if (verdict == Steering.Verdict.DROPPED) {
            FrameDropped.emit(trace, FrameDropped.Reason.FLOW_ACTION, table);
        } else if (verdict == Steering.Verdict.MISSED) {
            counters.countSteeringMiss();
            FrameDropped.emit(
                    trace, table == 0 ? FrameDropped.Reason.NO_ROOT_TABLE : FrameDropped.Reason.NO_FLOW_ENTRY, table);
        }
    }

    @Override
    public void deliver(ReceiveInterface tir, int flowTag) {
        if (tir.takesLoopedBack(senderDomain, frame.headers.ethernet.group())) {
            frame.flowTag = flowTag;
            tir.choose(frame.headers, frame.hash).receive(frame);
        } else {
            FrameDropped.emit(trace, FrameDropped.Reason.SELF_LOOPBACK, tir.number());
        }
    }
}
