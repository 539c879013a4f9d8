package org.hcaemu.device.transport;

import java.util.Objects;
import org.agrona.DirectBuffer;
import org.hcaemu.bus.RingMap;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.Flushing;
import org.hcaemu.device.queue.ReceivePool;
import org.hcaemu.device.queue.ReceiveRing;
import org.hcaemu.device.queue.ReceiveWqe;
import org.hcaemu.device.queue.UserIndex;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.InlineCqe;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.ResponderScatter;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** A QP's way to receive WQEs and their CQ: its own ring, its SRQ, or the XRC SRQ that a message names. */
final class Receiver implements Flushing.Watcher {
    private final Qp qp;
    private final Transport transport;
    private final Task flusher;
    private final @Nullable ReceiveRing ring;
    private @Nullable ReceivePool pool;
    private @Nullable CompletionRing cq;
    private @Nullable ReceiveWqe wqe;
    private @Nullable KeyUser ringUser;
    private boolean holdsWqe;

    /** The flusher is woken when there are WQEs to flush. */
    Receiver(Qp qp, Task flusher) {
        this.qp = qp;
        this.flusher = flusher;
        transport = qp.transport;
        pool = qp.parts.pool();
        cq = qp.parts.receiveCq();
        RingMap map = qp.parts.receiveRing();
        ring = map == null
                ? null
                : new ReceiveRing(
                        transport.engine,
                        transport.queues.uars(),
                        QueueKind.RECEIVE,
                        qp.number(),
                        map,
                        qp.parts.doorbellRecord(),
                        ReceiveRing.Form.CYCLIC);
        if (ring != null) {
            ring.open();
        }
    }

    /** On XRC, turns to the SRQ that a message's first packet names. False if the QP's domain has none such. */
    boolean select(int srqNumber) {
        ReceivePool found = transport.queues.srqs().find(srqNumber);
        ReceivePool.Xrc xrc = found == null ? null : found.xrc();
        if (xrc == null || xrc.domain() != qp.context.xrcd()) {
            return false;
        }
        pool = found;
        cq = xrc.cq();
        return true;
    }

    /** Whether the XRC SRQ of the message under way has been destroyed, which no QP prevents. */
    boolean hasLostPool() {
        return pool != null && !pool.isOpen();
    }

    /** Whether the CQ that a message would complete on has failed. That of an XRC SRQ knows no QP to tell. */
    boolean hasFailedCq() {
        return cq != null && cq.hasFailed();
    }

    /** Whom the keys of RDMA and atomic requests are checked for. On XRC, the PD is the SRQ's. */
    KeyUser remoteKeyUser() {
        return qp.wire == BthTransport.XRC && pool != null ? pool.keyUser() : qp.keyUser();
    }

    /** Takes a WQE for a message, unless one is left from a message that was dropped. False if none is posted. */
    boolean acquire() {
        if (!holdsWqe && ring != null && ring.hasNext()) {
            ring.take(wqe());
            holdsWqe = true;
        } else if (!holdsWqe && pool != null && pool.hasNext()) {
            pool.take(wqe());
            holdsWqe = true;
        }
        return holdsWqe;
    }

    /** The bytes that the acquired WQE has room for. */
    long room() {
        return wqe().data.length();
    }

    boolean isReadable() {
        return wqe().isReadable();
    }

    /** Scatters part of the message to the acquired WQE, which must have room. Returns the error, if any. */
    @Nullable
    WqeError write(long offset, DirectBuffer from, int index, int length) {
        KeyFault fault = wqe().data.write(keyUser(), offset, from, index, length);
        return fault == KeyFault.NONE ? null : WqeError.ofReceive(fault);
    }

    /** Whether a message of this length goes into its CQE, for the driver to scatter. */
    boolean fitsInCqe(int length) {
        return length > 0
                && switch (qp.context.csRes()) {
                    case ResponderScatter.UP_TO_32B -> length <= InlineCqe.INLINE_DATA_COUNT;
                    case ResponderScatter.UP_TO_64B -> length <= cq().inlineRoom();
                    default -> false;
                };
    }

    /** Starts the CQE of the acquired WQE, for the message that this packet ends. */
    Cqe begin(Packet last, boolean isSend, long length) {
        boolean invalidates = Opcodes.hasInvalidate(last.opcode);
        boolean immediate = Opcodes.hasImmediate(last.opcode);
        int opcode = CqeOpcode.RESP_WR_IMM;
        if (isSend) {
            opcode = invalidates ? CqeOpcode.RESP_SEND_INV : immediate ? CqeOpcode.RESP_SEND_IMM : CqeOpcode.RESP_SEND;
        }
        return cq().begin(opcode, qp.number(), wqe().counter(), userIndex())
                .immediate(invalidates || immediate ? last.immediate : 0)
                .byteCnt(length)
                .solicited(last.solicited);
    }

    void inline(DirectBuffer message) {
        cq().inline(message, 0, message.capacity());
    }

    /** Writes the CQE that was begun. */
    void complete() {
        cq().complete(false);
        holdsWqe = false;
    }

    void completeInError(WqeError error) {
        qp.counters.countResponderError(error);
        cq().completeInError(error, -1, qp.number(), wqe().counter(), userIndex());
        holdsWqe = false;
    }

    /** Flushes a WQE; those of an SRQ stay for other QPs, unless one was acquired. False if none is left. */
    boolean flushOne(WqeError error) {
        if (hasLostPool() || (!holdsWqe && (ring == null || !acquire()))) {
            return false;
        }
        completeInError(error);
        return true;
    }

    void watch() {
        if (ring != null) {
            transport.queues.flushing().watch(this);
        }
    }

    @Override
    public boolean wakeIfPosted() {
        boolean posted = ring != null && ring.hasNext();
        if (posted) {
            transport.scheduler.wake(flusher);
        }
        return posted;
    }

    void describe(QpContext out) {
        if (ring != null) {
            ring.available();
            out.hwRqCounter(ring.taken()).swRqCounter(ring.posted());
        }
    }

    void stop() {
        if (ring != null) {
            ring.close();
            if (qp.state == QpState.ERR) {
                transport.queues.flushing().forget(this);
            }
        }
    }

    private int userIndex() {
        if (pool == null) {
            return UserIndex.inCqe(qp.userIndex, 0);
        }
        ReceivePool.Xrc xrc = pool.xrc();
        return UserIndex.inCqe(
                xrc != null && qp.wire == BthTransport.XRC ? xrc.userIndex() : qp.userIndex, pool.number());
    }

    private KeyUser keyUser() {
        if (pool != null) {
            return pool.keyUser();
        }
        if (ringUser == null) {
            ringUser = new KeyUser(QueueKind.RECEIVE, qp.number(), qp.context.pd(), qp.context.rlky());
        }
        return ringUser;
    }

    private ReceiveWqe wqe() {
        if (wqe == null) {
            wqe = new ReceiveWqe(transport.queues.memory());
        }
        return wqe;
    }

    private CompletionRing cq() {
        return Objects.requireNonNull(cq);
    }
}
