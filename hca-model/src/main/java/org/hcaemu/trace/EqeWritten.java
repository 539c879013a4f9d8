package org.hcaemu.trace;

import java.util.List;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.eq.PortChange;
import org.hcaemu.prm.mkey.PageFaultType;

/** The device has written an event. */
public record EqeWritten(int eqn, int counter, int index, Bytes eqe) implements Event {
    @Override
    public Topic topic() {
        return Topic.INTERRUPT;
    }

    @Override
    public String summary() {
        Eqe event = new Eqe().wrap(eqe.buffer(), 0);
        String about =
                switch (event.eventType()) {
                    case EventType.COMP ->
                        " " + QueueKind.CQ.label(event.completion().cqNumber());
                    case EventType.CQ_ERROR ->
                        " " + QueueKind.CQ.label(event.cqError().cqn());
                    case EventType.CMD -> "";
                    case EventType.PAGE_FAULT ->
                        " " + PageFaultType.nameOf(event.wqeFault().type());
                    case EventType.PORT_CHANGE -> " " + PortChange.nameOf(event.eventSubType());
                    default -> " 0x" + Integer.toHexString(event.queue().qpnRqnSqn());
                };
        return "EQE " + QueueKind.EQ.label(eqn) + " [" + index + "] owner=" + event.owner() + " "
                + EventType.nameOf(event.eventType()) + about;
    }

    @Override
    public List<Part> parts() {
        return List.of(new Part(Eqe.layout(), eqe));
    }
}
