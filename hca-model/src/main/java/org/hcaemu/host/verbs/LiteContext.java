package org.hcaemu.host.verbs;

import org.hcaemu.host.Checks;
import org.hcaemu.host.driver.CqConsumer;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.host.driver.UarRegisters;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.DoorbellPages;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.Cqe128;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;

/**
 * The lite profile: it posts to and polls queues that another party created, and sends no command at all. The creator
 * connects the QP, and hands over queues with nothing outstanding. Closing an attached queue only unmaps it.
 */
public final class LiteContext extends VerbsObject {
    private static final class AttachedCq extends CompletionSource {
        AttachedCq(VerbsScope scope, CqConsumer ring) {
            super(scope, ring);
            ring.share();
            opened();
        }

        @Override
        void destroy() {
            ring.record().close();
            ring.ring().buffer().close();
        }
    }

    private static final class AttachedQp extends WorkQueues {
        AttachedQp(QpRings rings, CompletionSource sendCq, CompletionSource receiveCq, boolean sqSigAll) {
            super(rings, sendCq, receiveCq, sqSigAll);
            knownState = QpState.RTS;
            restart(record.load(new QpDoorbellRecord().allocate()));
            opened();
        }

        @Override
        void destroy() {
            unlink();
            sendRing().ring().buffer().close();
            if (hasReceiveRing()) {
                receiveRing().ring().buffer().close();
            }
        }
    }

    private final VerbsScope attached;
    private final DoorbellPages doorbellPages;

    LiteContext(VerbsScope scope) {
        super(scope);
        attached = new VerbsScope(scope.driver, scope.regions, scope.neighbour);
        doorbellPages = new DoorbellPages(scope.driver.space(), scope.driver.trace());
        opened();
    }

    public CompletionSource attach(CqGeometry cq) {
        requireOpen();
        if (cq.ring().stride() != Cqe.SIZE && cq.ring().stride() != Cqe128.SIZE) {
            throw new IllegalArgumentException(
                    "a CQ's entries have 64 or 128 bytes, not " + cq.ring().stride());
        }
        Ring ring = cq.ring().map(scope.driver.space());
        DoorbellRecord record = doorbellPages.attach(cq.doorbellRecord());
        return new AttachedCq(attached, new CqConsumer(cq.number(), ring, record, uar(cq.uar()), cq.collapsed()));
    }

    /** Attaches to an RC QP, whose CQs have been attached. */
    public WorkQueues attach(QpGeometry qp, CompletionSource sendCq, CompletionSource receiveCq) {
        sendCq.requireUsableIn(attached);
        receiveCq.requireUsableIn(attached);
        if (qp.type() != QpType.RC) {
            throw new IllegalArgumentException("the lite profile accepts RC alone, not " + qp.type());
        }
        if (qp.send().stride() != SqProducer.WQEBB) {
            throw new IllegalArgumentException(
                    "a send queue's stride is 64 bytes, not " + qp.send().stride());
        }
        if (qp.receive() != null) {
            Checks.within(
                    "a receive queue's stride",
                    qp.receive().stride(),
                    DataSegment.SIZE,
                    scope.driver.capabilities().maxWqeSzRq());
        }
        if (attached.qps.get(qp.number()) != null) {
            throw new IllegalStateException(named("QP", qp.number()) + " is attached already");
        }
        AddressSpace space = scope.driver.space();
        QpRings rings = new QpRings(
                qp.number(),
                qp.type(),
                qp.send().map(space),
                qp.receive() == null ? null : qp.receive().map(space),
                doorbellPages.attach(qp.doorbellRecord()),
                uar(qp.uar()));
        WorkQueues queues = new AttachedQp(rings, sendCq, receiveCq, qp.sqSigAll());
        WorkQueues creator = scope.qps.get(qp.number());
        queues.peer = creator == null ? null : creator.peer;
        return queues;
    }

    /** The pages of doorbell records that are mapped now. */
    @Internal
    public int mappedDoorbellPages() {
        return doorbellPages.mappedPages();
    }

    @Override
    public String toString() {
        return "the lite context";
    }

    @Override
    void destroy() {
        attached.close();
    }

    private UarRegisters uar(int number) {
        UarRegisters own = scope.driver.uar();
        return number == own.number()
                ? own
                : new UarRegisters(scope.driver.bus().bar(), number);
    }
}
