package org.hcaemu.device.queue;

import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.CapabilityPages;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.memory.Absence;
import org.hcaemu.device.memory.Right;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.mkey.OdpCapabilities;
import org.hcaemu.prm.mkey.OdpOperations;
import org.hcaemu.prm.mkey.PageFaultResumeIn;
import org.hcaemu.prm.mkey.PageFaultSubtype;
import org.hcaemu.prm.mkey.PageFaultType;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.PageFaultEnded;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;

/** The page faults that wait for software: each is an event, and ends with PAGE_FAULT_RESUME. */
public final class PageFaults {
    /** What has stopped at an absent page. */
    public interface Waiter {
        /** It tries again, and may well fault again. */
        void retry();

        /** The page can't be had. Returns false if it is no longer needed, and so nothing has failed. */
        boolean fail();
    }

    private record Pending(int type, int wqNumber, QueueKind kind, int number, Waiter waiter) {}

    /** No fault has this token. */
    public static final int NONE = 0;

    private final Trace trace;
    private final EventQueues eqs;
    private final Int2ObjectHashMap<Pending> pending = new Int2ObjectHashMap<>();
    private long lastToken;

    PageFaults(Trace trace, EventQueues eqs, CommandTable commands) {
        this.trace = trace;
        this.eqs = eqs;
        commands.add(PageFaultResumeIn.OPCODE, this::resume);
    }

    /** A card's, and the same for DC. */
    public static void advertise(CapabilityPages pages) {
        pages.general().pg(true);
        OdpCapabilities paging = pages.page(CapabilityType.ODP, new OdpCapabilities());
        reliable(paging.rcOdpCaps()).receive(true);
        reliable(paging.xrcOdpCaps());
        reliable(paging.dcOdpCaps());
        paging.udOdpCaps().send(true);
    }

    private static OdpOperations reliable(OdpOperations operations) {
        return operations.send(true).write(true).read(true).atomic(true).srqReceive(true);
    }

    /** Raises the fault of the WQE at a counter of a queue, with a {@link PageFaultType}, and returns its token. */
    public int ofWqe(int type, int number, int counter, int packetBytes, Absence absence, Waiter waiter) {
        int token = nextToken();
        Eqe eqe = eqs.begin(EventType.PAGE_FAULT).eventSubType(PageFaultSubtype.WQE);
        eqe.wqeFault()
                .bytesCommitted(absence.intoMessage())
                .wqeIndex(counter)
                .packetLength(packetBytes)
                .token(token)
                .type(type)
                .wqNumber(number);
        QueueKind kind =
                switch (type) {
                    case PageFaultType.RECEIVE -> QueueKind.RECEIVE;
                    case PageFaultType.SHARED_RECEIVE -> QueueKind.SHARED_RECEIVE;
                    default -> QueueKind.SEND;
                };
        return raise(token, new Pending(type, number, kind, number, waiter), absence, eqe);
    }

    /** Raises the fault of a peer's request to a QP, and returns its token. */
    public int ofRequest(int qpn, int packetBytes, Absence absence, Waiter waiter) {
        int type = absence.right() == Right.REMOTE_READ ? PageFaultType.REMOTE_READ : PageFaultType.REMOTE_WRITE;
        int token = nextToken();
        Eqe eqe = eqs.begin(EventType.PAGE_FAULT).eventSubType(PageFaultSubtype.RDMA);
        eqe.rdmaFault()
                .bytesCommitted(absence.intoMessage())
                .rKey(absence.key())
                .packetLength(packetBytes)
                .rdmaOpLen(absence.length())
                .rdmaVa(absence.address())
                .type(type)
                .token(token);
        return raise(token, new Pending(type, token, QueueKind.RECEIVE, qpn, waiter), absence, eqe);
    }

    /** The fault's queue has stopped. Software can't know that in time, so its resume will do nothing. */
    public void drop(int token) {
        Pending fault = pending.remove(token);
        if (fault != null) {
            tell(token, fault, PageFaultEnded.Ending.DROPPED);
        }
    }

    private int nextToken() {
        int token;
        do {
            token = Wrapping.to24((int) ++lastToken);
        } while (token == NONE || pending.containsKey(token));
        return token;
    }

    private int raise(int token, Pending fault, Absence absence, Eqe eqe) {
        pending.put(token, fault);
        if (trace.wants(Topic.FAULT)) {
            Bytes bytes = Bytes.copyOf(eqe.buffer(), 0, Eqe.SIZE);
            trace.emit(absence.raised(fault.kind(), fault.number(), token, eqs.anyTakes(EventType.PAGE_FAULT), bytes));
        }
        eqs.deliver();
        return token;
    }

    private void resume(Command command) {
        PageFaultResumeIn in = command.input(new PageFaultResumeIn());
        int token = in.faultToken();
        if (token == NONE || token > lastToken) {
            throw CommandFailure.badParameter("no page fault has had the token 0x%x", token);
        }
        Pending fault = pending.get(token);
        if (fault == null) {
            return;
        }
        if (in.pageFaultType() != fault.type() || in.wqNumber() != fault.wqNumber()) {
            throw CommandFailure.badParameter(
                    "page fault 0x%x takes page_fault_type %d and wq_number 0x%x",
                    token, fault.type(), fault.wqNumber());
        }
        pending.remove(token);
        if (!in.error()) {
            tell(token, fault, PageFaultEnded.Ending.RESUMED);
            fault.waiter().retry();
        } else {
            tell(token, fault, fault.waiter().fail() ? PageFaultEnded.Ending.FAILED : PageFaultEnded.Ending.DROPPED);
        }
    }

    private void tell(int token, Pending fault, PageFaultEnded.Ending ending) {
        if (trace.wants(Topic.FAULT)) {
            trace.emit(new PageFaultEnded(fault.kind(), fault.number(), token, ending));
        }
    }
}
