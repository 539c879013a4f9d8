package org.hcaemu.cli.report;

import java.util.HashMap;
import java.util.Map;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.wire.Bth;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.QpStateChanged;
import org.hcaemu.trace.Retransmitting;
import org.hcaemu.wire.Opcodes;

/** Tells a retransmission from a first send, which the frame itself does not: its PSN has been used before. */
final class Resends {
    /** The requests, or the responses with data, that a source sends to one QP. */
    private record Flow(String source, int destination, boolean requests) {}

    private final Map<Flow, Integer> highest = new HashMap<>();

    /** The PSN that a source last went back to. It may lie within a READ, and so never have been sent. */
    private final Map<String, Integer> wentBack = new HashMap<>();

    /** Follows an event, and returns whether it is a frame that is sent again. */
    boolean follow(String source, Event event) {
        if (event instanceof Retransmitting back) {
            wentBack.put(source, back.psn());
        } else if (event instanceof QpStateChanged change && change.to() == QpState.RTR) {
            int peer = new QpContext().wrap(change.context().buffer(), 0).remoteQpn();
            highest.remove(new Flow(source, peer, true));
            highest.remove(new Flow(source, peer, false));
        } else if (event instanceof FrameSent) {
            for (Event.Part part : event.parts()) {
                if (part.structure().equals(Bth.layout())) {
                    return isResent(source, new Bth().wrap(part.bytes().buffer(), 0));
                }
            }
        }
        return false;
    }

    private boolean isResent(String source, Bth bth) {
        int opcode = bth.opcode();
        int transport = Opcodes.transport(opcode);
        boolean request = Opcodes.isRequest(opcode);
        if ((transport != BthTransport.RC && transport != BthTransport.XRC)
                || !(request || Opcodes.hasPayload(opcode))) {
            return false;
        }
        Flow flow = new Flow(source, bth.destQp(), request);
        Integer before = highest.get(flow);
        boolean wasAskedFor = request && wentBack.remove(source, bth.psn());
        if (before != null && !Wrapping.precedes24(before, bth.psn())) {
            return true;
        }
        highest.put(flow, bth.psn());
        return wasAskedFor;
    }
}
