package org.hcaemu.host.verbs;

import java.util.List;
import java.util.Objects;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.trace.AdapterFaulted;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.KeyRefused;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.PacketTooLong;
import org.hcaemu.trace.PageFaultEnded;
import org.hcaemu.trace.WqeRejected;

/** Says which check lies behind an error completion, from what the adapters at both ends have refused. */
final class FailureCauses {
    private FailureCauses() {}

    /** Empty if it is not known. */
    static String of(WorkQueues qp, CompletionStatus status) {
        Neighbour host = qp.scope.neighbour;
        Incidents.OfQp own = host.incidents().latest(qp.number());
        if (own.refusal instanceof AdapterFaulted injected && status != CompletionStatus.WR_FLUSH_ERR) {
            return "the adapter " + refused(injected);
        }
        return switch (status) {
            case WR_FLUSH_ERR -> flush(qp, own);
            case TRANSPORT_RETRY_EXC_ERR -> host.isAlone() ? "" : silence(qp);
            case REMOTE_ACCESS_ERR, REMOTE_INVAL_REQ_ERR, REMOTE_OP_ERR, RNR_RETRY_EXC_ERR -> peerRefusal(qp);
            default -> own.refusal == null ? "" : "the adapter " + refused(own.refusal);
        };
    }

    private static String flush(WorkQueues qp, Incidents.OfQp own) {
        if (own.failure.isEmpty()) {
            if (qp.knownState == QpState.ERR) {
                return qp + " was moved to the error state";
            }
            return qp.streams > 1 ? "its stream has failed, and has not been reset" : "";
        }
        boolean byRefusal =
                own.refusal != null && !(own.refusal instanceof PacketRefused packet && leavesQpWorking(packet));
        return qp + " had already failed (" + own.failure + ")"
                + (byRefusal ? ", when the adapter " + refused(Objects.requireNonNull(own.refusal)) : "");
    }

    private static boolean leavesQpWorking(PacketRefused packet) {
        return packet.reason() == PacketRefused.Reason.NO_RECEIVE_WQE
                || packet.reason() == PacketRefused.Reason.AWAITS_PAGE
                || isUnanswered(packet);
    }

    private static boolean isUnanswered(PacketRefused packet) {
        return switch (packet.reason()) {
            case NO_SUCH_QP,
                    QP_NOT_READY,
                    DCT_CLOSED,
                    WRONG_TRANSPORT,
                    WRONG_ADDRESS,
                    WRONG_PEER,
                    WRONG_ROCE_VERSION,
                    WRONG_VLAN,
                    WRONG_LID,
                    WRONG_GID,
                    WRONG_GRH,
                    NOT_INVALIDATED,
                    WRONG_PKEY,
                    LIMITED_PKEYS,
                    EMPTY_PKEY,
                    WRONG_QKEY -> true;
            default -> false;
        };
    }

    /** What the QP's peer last refused, or empty. */
    static String peerRefusal(WorkQueues qp) {
        WorkQueues.Peer peer = qp.peer;
        Neighbour far = qp.scope.neighbour.hostOf(peer);
        Event refusal = peer == null || far == null ? null : far.incidents().latest(peer.qpn()).refusal;
        return peer == null || far == null || refusal == null
                ? ""
                : "its peer, " + far.nameOf(peer.qpn()) + ", " + refused(refusal);
    }

    /** Why a QP's packets get no answer. */
    static String silence(WorkQueues qp) {
        Neighbour host = qp.scope.neighbour;
        WorkQueues.Peer peer = qp.peer;
        Neighbour far = host.hostOf(peer);
        if (peer == null || far == null) {
            return "no answer came, and no host here has the MAC address or LID that it sends to";
        }
        String name = "its peer, " + far.nameOf(peer.qpn()) + ", ";
        AdapterFaulted death = far.incidents().death();
        if (death != null) {
            return name + "is on an adapter that " + refused(death);
        }
        Incidents.OfQp theirs = far.incidents().current(peer.qpn());
        if (!theirs.failure.isEmpty()) {
            return name + "has failed (" + theirs.failure + ")";
        }
        if (theirs.refusal instanceof PacketRefused packet && isUnanswered(packet)) {
            return name + refused(packet);
        }
        String loss = loss(qp, far, peer.qpn());
        if (!loss.isEmpty()) {
            return loss;
        }
        if (theirs.disorder != null) {
            return name + refused(theirs.disorder);
        }
        return host.incidents().latest(qp.number()).refusal instanceof PacketRefused answer && isUnanswered(answer)
                ? "the adapter " + refused(answer)
                : "no answer came in time from " + far.nameOf(peer.qpn());
    }

    /** What has been lost on the way to a peer and back, or empty. */
    private static String loss(WorkQueues qp, Neighbour far, int peerQpn) {
        Neighbour host = qp.scope.neighbour;
        for (Neighbour end : List.of(host, far)) {
            PacketTooLong lost = end.incidents().tooLong();
            if (lost != null && (lost.qpn() == peerQpn || lost.qpn() == qp.number())) {
                return lost.summary();
            }
        }
        long lost = host.incidents().lostFrames()
                + (far == host ? 0 : far.incidents().lostFrames());
        return lost == 0
                ? ""
                : "no answer came, and the links to " + far.nameOf(peerQpn) + " have lost "
                        + Stall.count(lost, "frame");
    }

    /** A refusal as the predicate of a sentence. */
    static String refused(Event refusal) {
        if (refusal instanceof KeyRefused key) {
            return "refused " + VerbsObject.named("key", key.key()) + " for a " + key.explanation();
        }
        if (refusal instanceof AdapterFaulted injected) {
            return "met the injected fault '" + injected.fault() + "'";
        }
        if (refusal instanceof PageFaultEnded) {
            return "met an absent page, for which the driver has no memory";
        }
        if (refusal instanceof WqeRejected wqe) {
            return "rejected WQE " + wqe.counter() + ": " + wqe.cause();
        }
        return refusal instanceof PacketRefused packet ? "refused " + packet.explanation() : refusal.summary();
    }
}
