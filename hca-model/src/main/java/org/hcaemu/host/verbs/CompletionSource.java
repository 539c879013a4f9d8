package org.hcaemu.host.verbs;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.agrona.collections.IntHashSet;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.Checks;
import org.hcaemu.host.WaitTimeoutException;
import org.hcaemu.host.driver.CqConsumer;
import org.hcaemu.host.driver.InterruptLines;
import org.hcaemu.host.driver.RqProducer;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeFormat;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.cq.VendorSyndrome;
import org.jspecify.annotations.Nullable;

/** The polling side of a CQ. It knows the QPs that send and receive on it, and can't be closed before them. */
public abstract class CompletionSource extends VerbsObject {
    private static final long DEFAULT_TIMEOUT = RdmaDevice.DEFAULT_TIMEOUT.toNanos();

    final CqConsumer ring;
    private final IntHashSet senders = new IntHashSet();
    private final IntHashSet receivers = new IntHashSet();
    private @Nullable InlineScatter inlineScatter;

    CompletionSource(VerbsScope scope, CqConsumer ring) {
        super(scope);
        this.ring = ring;
    }

    public final int number() {
        return ring.number();
    }

    /** The number of entries. */
    public final int size() {
        return ring.ring().size();
    }

    /**
     * Takes the next completion, or returns null. It does not wait, so it does not let the adapter run.
     *
     * @throws IllegalStateException on a testbed, after a million empty polls with no wait between them
     */
    public final @Nullable WorkCompletion poll() {
        WorkCompletion taken = pollWithoutUpdate();
        if (taken != null) {
            ring.updateCi();
        }
        return taken;
    }

    /** As {@link #poll()}, but allocates nothing: it fills the caller's completion, or returns false. */
    public final boolean poll(WorkCompletion into) {
        if (!next()) {
            return false;
        }
        retire(into);
        ring.updateCi();
        return true;
    }

    /** As {@link #poll()}, but the entry stays taken until {@link #updateConsumerCounter}. */
    public final @Nullable WorkCompletion pollWithoutUpdate() {
        return next() ? retire(new WorkCompletion()) : null;
    }

    /** Gives the entries that have been polled back to the device. */
    public final void updateConsumerCounter() {
        requireOpen();
        ring.updateCi();
    }

    /** Lets the world run until there is a completion, good or bad, for at most {@link RdmaDevice#DEFAULT_TIMEOUT}. */
    public final WorkCompletion await() {
        return await(new WorkCompletion(), DEFAULT_TIMEOUT);
    }

    /** As {@link #await()}, but allocates nothing: it fills the caller's completion, and returns it. */
    public final WorkCompletion await(WorkCompletion into) {
        return await(into, DEFAULT_TIMEOUT);
    }

    /**
     * Lets the world run until there is a completion, good or bad.
     *
     * @throws WaitTimeoutException if this much virtual time passes first
     */
    public final WorkCompletion await(Duration timeout) {
        return await(new WorkCompletion(), Checks.nanosOf(timeout));
    }

    /** As {@link #await(Duration)}, into the caller's completion. */
    public final WorkCompletion await(WorkCompletion into, Duration timeout) {
        return await(into, Checks.nanosOf(timeout));
    }

    /** Says, from the state of the queues, why there is no completion to take. */
    @Internal
    public final String explainStall() {
        return Stall.of(this);
    }

    /** The numbers of the QPs whose send queues complete here, in order. */
    public final List<Integer> sendingQps() {
        return senders.stream().sorted().toList();
    }

    /** The numbers of the QPs whose receives complete here, in order. */
    public final List<Integer> receivingQps() {
        return receivers.stream().sorted().toList();
    }

    @Internal
    public final CqConsumer completionRing() {
        ring.share();
        return ring;
    }

    @Override
    public final String toString() {
        return named("CQ", number());
    }

    final void join(int qpn, boolean sends) {
        (sends ? senders : receivers).add(qpn);
        hold();
    }

    final void leave(int qpn, boolean sends) {
        (sends ? senders : receivers).remove(qpn);
        letGo();
    }

    /** Drops the waiting CQEs of a QP or DC target that is reset or destroyed, and gives their WQEs back to its SRQ. */
    final void discard(int qpn, @Nullable RqProducer srq) {
        ring.discard(qpn, cqe -> {
            if (cqe.opcode() == CqeOpcode.SIG_ERR) {
                scope.regions.onSignatureError(cqe);
            } else if (srq != null && !WorkCompletion.isRequester(cqe) && !discardsTag(cqe)) {
                srq.complete(cqe.wqeCounter());
            }
        });
    }

    private boolean discardsTag(Cqe cqe) {
        TagQueue tags = tagsOf(cqe);
        if (tags == null) {
            return false;
        }
        WorkCompletion lost = new WorkCompletion();
        lost.fill(cqe, 0);
        return (cqe.opcode() == CqeOpcode.NO_PACKET && tags.takesSilently(cqe)) || tags.retire(cqe, lost);
    }

    private @Nullable TagQueue tagsOf(Cqe cqe) {
        WorkQueues qp = scope.qps.get(cqe.qpn());
        return qp == null ? null : qp.tagQueue();
    }

    @Override
    final String describeUsers(int count) {
        Set<Integer> qps = new TreeSet<>(senders);
        qps.addAll(receivers);
        return qps.isEmpty()
                ? super.describeUsers(count)
                : qps.stream().limit(8).map(qpn -> named("QP", qpn)).collect(Collectors.joining(", "));
    }

    private WorkCompletion await(WorkCompletion into, long timeout) {
        InterruptLines interrupts = scope.driver.interrupts();
        long deadline = interrupts.deadline(timeout);
        for (boolean more = true; !poll(into); more = interrupts.advance(deadline)) {
            if (!more) {
                throw new WaitTimeoutException("completion on " + this, timeout, explainStall());
            }
        }
        return into;
    }

    private boolean next() {
        requireOpen();
        boolean found = ring.next();
        while (found && ring.cqe().opcode() >= CqeOpcode.NO_PACKET && isForTheDriver(ring.cqe())) {
            ring.updateCi();
            found = ring.next();
        }
        return scope.neighbour.spin().polled(found);
    }

    /** Takes a CQE that completes no request. */
    private boolean isForTheDriver(Cqe cqe) {
        if (cqe.opcode() == CqeOpcode.SIG_ERR) {
            scope.regions.onSignatureError(cqe);
            return true;
        }
        if (cqe.opcode() == CqeOpcode.NO_PACKET) {
            TagQueue tags = tagsOf(cqe);
            return tags == null || tags.takesSilently(cqe);
        }
        return cqe.opcode() == CqeOpcode.RESP_ERR && repostAfterPageFault(cqe);
    }

    /** An SRQ gives back a WQE whose page is absent. As in libmlx5, it is posted again, and the caller sees nothing. */
    private boolean repostAfterPageFault(Cqe cqe) {
        ErrorCqe error = new ErrorCqe().wrap(cqe.buffer(), cqe.offset());
        boolean faulted = error.syndrome() == CqeSyndrome.REMOTE_ABORTED_ERR
                && error.vendorErrSynd() == VendorSyndrome.PAGE_FAULT;
        RqProducer srq = faulted ? receivesOf(cqe, scope.qps.get(cqe.qpn())) : null;
        if (srq != null) {
            UnsafeBuffer wqe = new UnsafeBuffer(new byte[srq.ring().stride()]);
            srq.ring().readEntry(cqe.wqeCounter(), wqe);
            srq.write(wqe, srq.complete(cqe.wqeCounter()));
            srq.storeRecord();
        }
        return srq != null;
    }

    private @Nullable RqProducer receivesOf(Cqe cqe, @Nullable WorkQueues qp) {
        return qp == null || qp.type() == QpType.XRC_RECEIVE || qp.disowns(cqe) ? sharedRing(cqe) : qp.anyReceiveRing();
    }

    private WorkCompletion retire(WorkCompletion completion) {
        Cqe cqe = ring.cqe();
        completion.fill(cqe, ring.consumerCounter() - 1);
        WorkQueues qp = scope.qps.get(cqe.qpn());
        if (!WorkCompletion.isRequester(cqe)) {
            retireReceive(cqe, qp, completion);
        } else if (qp != null && qp.hasSendRing()) {
            completion.id(qp.sendRing().complete(cqe.wqeCounter()));
            if (holdsData(cqe) && !inlineScatter().toSendWqe(cqe, qp)) {
                completion.failLocally();
            }
        }
        if (qp != null && completion.isErrorCqe()) {
            qp.focusOn(cqe.wqeCounter());
            completion.cause(FailureCauses.of(qp, completion.status()));
        }
        return completion;
    }

    private void retireReceive(Cqe cqe, @Nullable WorkQueues qp, WorkCompletion completion) {
        RqProducer receives = receivesOf(cqe, qp);
        TagQueue tags = qp == null ? null : qp.tagQueue();
        if (receives != null && (tags == null || !tags.retire(cqe, completion))) {
            if (holdsData(cqe) && !inlineScatter().toReceiveWqe(cqe, receives)) {
                completion.failLocally();
            }
            completion.id(receives.complete(cqe.wqeCounter()));
        }
    }

    private @Nullable RqProducer sharedRing(Cqe cqe) {
        DcTarget target = scope.dcTargets.get(cqe.qpn());
        SharedReceiveQueue srq = target != null ? target.srq : scope.xrcSrqs.get(cqe.userIndex());
        return srq == null ? null : srq.receiveRing();
    }

    private static boolean holdsData(Cqe cqe) {
        int format = cqe.cqeFormat();
        return format == CqeFormat.INLINE_32 || format == CqeFormat.INLINE_64;
    }

    private InlineScatter inlineScatter() {
        if (inlineScatter == null) {
            inlineScatter = new InlineScatter(scope.regions);
        }
        return inlineScatter;
    }
}
