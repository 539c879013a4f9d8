package org.hcaemu.trace;

import java.util.Locale;
import org.hcaemu.prm.Internal;

/**
 * The adapter's port dropped a frame.
 *
 * @param value the number that the reason is about, if any
 */
public record FrameDropped(Reason reason, int value) implements Event {
    /** Why a frame was dropped. */
    public enum Reason {
        LINK_DOWN("the link is down"),
        TOO_SHORT("its %d bytes do not hold an Ethernet header"),
        TOO_LONG("with its FCS it is longer than the port's MTU of %d"),
        DAMAGED_ROCE("it is a RoCE packet with a bad length or ICRC"),
        DAMAGED_PACKET("it has a bad length, ICRC or VCRC"),
        PORT_NOT_ACTIVE("the port is in state %d, and its subnet manager has not made it active"),
        OTHER_LID("it is for LID %d, which is not the port's"),
        NO_ROOT_TABLE("no flow table is the root"),
        NO_FLOW_ENTRY("no entry of flow table 0x%x matches it"),
        FLOW_ACTION("an entry of flow table 0x%x drops it"),
        SELF_LOOPBACK("TIR 0x%x does not take frames of its own transport domain"),
        QUEUE_NOT_READY("RQ 0x%x is not ready"),
        NO_RECEIVE_WQE("RQ 0x%x has no WQE posted"),
        RECEIVE_TOO_SHORT("it is longer than a WQE of RQ 0x%x");

        private final String template;

        Reason(String template) {
            this.template = template;
        }
    }

    /** Emits the event if anyone listens. */
    @Internal
    public static void emit(Trace trace, Reason reason, int value) {
        if (trace.wants(Topic.FAULT)) {
            trace.emit(new FrameDropped(reason, value));
        }
    }

    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    /** Filtering is what flow tables and TIRs are for, so only the loss of a wanted frame is an error. */
    @Override
    public Severity severity() {
        return switch (reason) {
            case NO_ROOT_TABLE, NO_FLOW_ENTRY, FLOW_ACTION, SELF_LOOPBACK -> Severity.NORMAL;
            default -> Severity.ERROR;
        };
    }

    @Override
    public String summary() {
        return "frame dropped: " + String.format(Locale.ROOT, reason.template, value);
    }
}
