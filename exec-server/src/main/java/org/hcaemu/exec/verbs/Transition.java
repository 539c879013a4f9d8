package org.hcaemu.exec.verbs;

import static org.hcaemu.exec.card.QpMask.ACCESS_FLAGS;
import static org.hcaemu.exec.card.QpMask.ALT_PATH;
import static org.hcaemu.exec.card.QpMask.CUR_STATE;
import static org.hcaemu.exec.card.QpMask.EN_SQD_ASYNC_NOTIFY;
import static org.hcaemu.exec.card.QpMask.MAX_DEST_RD_ATOMIC;
import static org.hcaemu.exec.card.QpMask.MAX_QP_RD_ATOMIC;
import static org.hcaemu.exec.card.QpMask.MIN_RNR_TIMER;
import static org.hcaemu.exec.card.QpMask.PATH_MIG_STATE;
import static org.hcaemu.exec.card.QpMask.PKEY_INDEX;
import static org.hcaemu.exec.card.QpMask.PORT;
import static org.hcaemu.exec.card.QpMask.QKEY;
import static org.hcaemu.exec.card.QpMask.RETRY_CNT;
import static org.hcaemu.exec.card.QpMask.RNR_RETRY;
import static org.hcaemu.exec.card.QpMask.STATE;

import org.hcaemu.exec.card.QpMask;
import org.hcaemu.exec.card.Transport;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.prm.qp.Init2initQpIn;
import org.hcaemu.prm.qp.Init2rtrQpIn;
import org.hcaemu.prm.qp.Qp2errIn;
import org.hcaemu.prm.qp.Qp2rstIn;
import org.hcaemu.prm.qp.Rst2initQpIn;
import org.hcaemu.prm.qp.Rtr2rtsQpIn;
import org.hcaemu.prm.qp.Rts2rtsQpIn;
import org.hcaemu.prm.qp.Rts2sqdQpIn;
import org.hcaemu.prm.qp.Sqd2rtsQpIn;
import org.hcaemu.prm.qp.Sqerr2rtsQpIn;
import org.jspecify.annotations.Nullable;

/** A step of a QP's state machine: its command, and the attributes that the specification requires and allows. */
record Transition(int opcode, int required, int optional) {
    /** The step that a mask asks for. It fails unless the step exists, and the mask fits it. */
    static Transition checked(Transport transport, VerbsState from, VerbsState to, int mask) {
        Transition step = find(transport, from, to);
        String which = "for " + transport + " from " + from + " to " + to;
        if (step == null) {
            throw Errno.invalid("there is no transition " + which);
        }
        int lacking = step.required & ~mask;
        Errno.require(lacking == 0, which + ", the mask lacks " + QpMask.describe(lacking));
        int surplus = mask & ~(step.required | step.optional | STATE);
        Errno.require(surplus == 0, which + ", the mask must not have " + QpMask.describe(surplus));
        return step;
    }

    private static @Nullable Transition find(Transport transport, VerbsState from, VerbsState to) {
        if (to == VerbsState.RESET || (to == VerbsState.ERR && from != VerbsState.RESET)) {
            return new Transition(to == VerbsState.RESET ? Qp2rstIn.OPCODE : Qp2errIn.OPCODE, 0, 0);
        }
        if (transport == Transport.DCI) {
            return ofInitiator(from + ">" + to);
        }
        boolean connected = transport != Transport.UD;
        int admission = connected ? ACCESS_FLAGS : QKEY;
        int running = CUR_STATE
                | admission
                | (connected ? ALT_PATH | PATH_MIG_STATE : 0)
                | (transport.respondsReliably() ? MIN_RNR_TIMER : 0);
        return switch (from + ">" + to) {
            case "RESET>INIT" -> new Transition(Rst2initQpIn.OPCODE, PKEY_INDEX | PORT | admission, 0);
            case "INIT>INIT" -> new Transition(Init2initQpIn.OPCODE, 0, PKEY_INDEX | PORT | admission);
            case "INIT>RTR" ->
                new Transition(
                        Init2rtrQpIn.OPCODE,
                        transport.neededToReceive(),
                        PKEY_INDEX | admission | (connected ? ALT_PATH : 0));
            case "RTR>RTS" -> new Transition(Rtr2rtsQpIn.OPCODE, transport.neededToSend(), running);
            case "RTS>RTS" -> new Transition(Rts2rtsQpIn.OPCODE, 0, running);
            case "RTS>SQD" -> new Transition(Rts2sqdQpIn.OPCODE, 0, EN_SQD_ASYNC_NOTIFY);
            case "SQD>RTS" -> new Transition(Sqd2rtsQpIn.OPCODE, 0, running);
            case "SQE>RTS" -> new Transition(Sqerr2rtsQpIn.OPCODE, 0, CUR_STATE | admission);
            default -> null;
        };
    }

    private static @Nullable Transition ofInitiator(String step) {
        return switch (step) {
            case "RESET>INIT" -> new Transition(Rst2initQpIn.OPCODE, PKEY_INDEX | PORT, 0);
            case "INIT>INIT" -> new Transition(Init2initQpIn.OPCODE, 0, PKEY_INDEX | PORT);
            case "INIT>RTR" ->
                new Transition(Init2rtrQpIn.OPCODE, Transport.DCI.neededToReceive(), PKEY_INDEX | QpMask.AV);
            case "RTR>RTS" -> new Transition(Rtr2rtsQpIn.OPCODE, Transport.DCI.neededToSend(), MIN_RNR_TIMER);
            case "RTS>RTS" -> new Transition(Rts2rtsQpIn.OPCODE, 0, MIN_RNR_TIMER);
            default -> null;
        };
    }

    /** Linux overlooks the attributes of the half that an XRC QP does not have. */
    static int withoutIdle(Transport transport, int mask) {
        return switch (transport) {
            case XRC_SEND -> mask & ~(MAX_DEST_RD_ATOMIC | MIN_RNR_TIMER);
            case XRC_RECV -> mask & ~(MAX_QP_RD_ATOMIC | RETRY_CNT | RNR_RETRY);
            default -> mask;
        };
    }

    /** Whether the command carries a context, and not only the QP's number. */
    boolean hasContext() {
        return opcode != Qp2rstIn.OPCODE && opcode != Qp2errIn.OPCODE && opcode != Rts2sqdQpIn.OPCODE;
    }
}
