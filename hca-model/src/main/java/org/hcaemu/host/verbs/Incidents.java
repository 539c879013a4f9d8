package org.hcaemu.host.verbs;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.trace.AdapterFaulted;
import org.hcaemu.trace.DoorbellIgnored;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.FrameDropped;
import org.hcaemu.trace.FrameFaulted;
import org.hcaemu.trace.KeyRefused;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.PacketTooLong;
import org.hcaemu.trace.PageFaultEnded;
import org.hcaemu.trace.PageFaultRaised;
import org.hcaemu.trace.QpStateChanged;
import org.hcaemu.trace.QueueDestroyed;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Retransmitting;
import org.hcaemu.trace.RingFailed;
import org.hcaemu.trace.WqeRejected;
import org.jspecify.annotations.Nullable;

/** The last things that went wrong on one adapter and its link, as its trace told them. */
final class Incidents {
    /** Of so many QPs, and as many CQs, the incidents are kept. */
    private static final int LIMIT = 4096;

    /** What has gone wrong on one QP. */
    static final class OfQp {
        /** The last key, WQE or packet that was refused. Once the QP has failed, it is the one that did it. */
        @Nullable
        Event refusal;

        /** The last packet whose PSN or DC connection was not the one expected. */
        @Nullable
        PacketRefused disorder;

        @Nullable
        Retransmitting retry;

        @Nullable
        DoorbellIgnored strayDoorbell;

        /** The fault that one of its queues waits for. */
        @Nullable
        PageFaultRaised pageFault;
        /** Why the device failed the QP, or empty. */
        String failure = "";

        private long progress;
    }

    private final Map<Integer, OfQp> qps = new LinkedHashMap<>();
    private final Map<Integer, RingFailed> cqs = new LinkedHashMap<>();
    private final IntToLongFunction progress;
    private @Nullable FrameDropped lastDrop;
    private @Nullable PacketTooLong tooLong;
    private @Nullable AdapterFaulted death;
    private long lostFrames;

    /** {@code progress} gives for a QP's number a value that changes when one of its completions is polled. */
    Incidents(IntToLongFunction progress) {
        this.progress = progress;
    }

    void note(Event event) {
        if (event instanceof KeyRefused refused && isQp(refused.kind())) {
            refuse(refused.number(), event);
        } else if (event instanceof WqeRejected rejected && isQp(rejected.kind())) {
            refuse(rejected.number(), event);
        } else if (event instanceof PacketRefused refused) {
            notePacket(refused);
        } else if (event instanceof Retransmitting retry) {
            touch(retry.qpn()).retry = retry;
        } else if (event instanceof DoorbellIgnored ignored && isQp(ignored.kind())) {
            touch(ignored.number()).strayDoorbell = ignored;
        } else if (event instanceof QpStateChanged changed) {
            noteState(changed);
        } else if (event instanceof AdapterFaulted fault) {
            noteFault(fault);
        } else {
            noteOther(event);
        }
    }

    private void notePacket(PacketRefused refused) {
        if (refused.reason() == PacketRefused.Reason.OUT_OF_SEQUENCE
                || refused.reason() == PacketRefused.Reason.DUPLICATE
                || refused.reason() == PacketRefused.Reason.NO_CONNECTION) {
            touch(refused.qpn()).disorder = refused;
        } else {
            refuse(refused.qpn(), refused);
        }
    }

    private void noteState(QpStateChanged changed) {
        if (changed.from() == QpState.RST || (changed.from() == QpState.SQER && changed.to() == QpState.RTS)) {
            qps.remove(changed.qpn());
            death = null;
        } else if (changed.severity() == Event.Severity.ERROR) {
            touch(changed.qpn()).failure = changed.cause();
        }
    }

    private void noteOther(Event event) {
        if (event instanceof RingFailed failed && failed.kind() == QueueKind.CQ) {
            keep(cqs, failed.number(), failed);
        } else if (event instanceof QueueDestroyed destroyed && destroyed.kind() == QueueKind.CQ) {
            cqs.remove(destroyed.number());
        } else if (event instanceof PageFaultRaised fault && isQp(fault.kind())) {
            touch(fault.number()).pageFault = fault;
        } else if (event instanceof PageFaultEnded ended && isQp(ended.kind())) {
            OfQp qp = latest(ended.number());
            qp.pageFault = null;
            qp.refusal = ended.ending() == PageFaultEnded.Ending.FAILED ? ended : qp.refusal;
        } else if (event instanceof FrameDropped dropped) {
            lastDrop = dropped;
        } else if (event instanceof PacketTooLong lost) {
            tooLong = lost;
        } else if (event instanceof FrameFaulted faulted
                && faulted.fate() != FrameFaulted.Fate.DELAYED
                && faulted.fate() != FrameFaulted.Fate.DUPLICATED) {
            lostFrames++;
        }
    }

    private void noteFault(AdapterFaulted fault) {
        if (fault.kind() == AdapterFaulted.Kind.FATAL) {
            death = fault;
        } else if (fault.kind() == AdapterFaulted.Kind.FAILED_WQE && fault.struck()) {
            refuse(fault.number(), fault);
        }
    }

    /** The fault that has killed the firmware, unless a QP has started since. */
    @Nullable
    AdapterFaulted death() {
        return death;
    }

    private static boolean isQp(QueueKind kind) {
        return kind == QueueKind.SEND || kind == QueueKind.RECEIVE;
    }

    private void refuse(int qpn, Event refusal) {
        OfQp qp = touch(qpn);
        if (qp.failure.isEmpty() || qp.refusal == null) {
            qp.refusal = refusal;
        }
    }

    /** What was refused or sent again before the QP last made progress has been overcome. */
    private OfQp touch(int qpn) {
        OfQp qp = current(qpn);
        qp.progress = progress.applyAsLong(qpn);
        keep(qps, qpn, qp);
        return qp;
    }

    private static <T> void keep(Map<Integer, T> map, int number, T value) {
        map.put(number, value);
        if (map.size() > LIMIT) {
            map.remove(map.keySet().iterator().next());
        }
    }

    /** All that is known of a QP. */
    OfQp latest(int qpn) {
        OfQp qp = qps.get(qpn);
        return qp == null ? new OfQp() : qp;
    }

    /** What has happened to a QP since it last made progress, or why it has failed. */
    OfQp current(int qpn) {
        OfQp qp = latest(qpn);
        return !qp.failure.isEmpty() || qp.progress == progress.applyAsLong(qpn) ? qp : new OfQp();
    }

    @Nullable
    RingFailed failureOfCq(int cqn) {
        return cqs.get(cqn);
    }

    @Nullable
    FrameDropped lastDrop() {
        return lastDrop;
    }

    /** The last packet that did not fit the port's MTU. */
    @Nullable
    PacketTooLong tooLong() {
        return tooLong;
    }

    /** The frames that the host's link has lost or damaged. */
    long lostFrames() {
        return lostFrames;
    }
}
