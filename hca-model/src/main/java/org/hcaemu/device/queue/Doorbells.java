package org.hcaemu.device.queue;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.cq.CqArmCommand;
import org.hcaemu.prm.cq.CqArmDoorbell;
import org.hcaemu.prm.eq.EqDoorbell;
import org.hcaemu.prm.wqe.BlueflameBuffer;
import org.hcaemu.prm.wqe.SendDoorbell;
import org.hcaemu.prm.wqe.UarPage;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.DoorbellIgnored;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Topic;

/**
 * Decodes writes to UAR pages. A doorbell takes effect when its last byte is written, so it may come whole or in
 * ascending pieces. It reaches only a queue that was created with its page.
 */
public final class Doorbells {
    private final Engine engine;
    private final Uars uars;
    private final EventQueues eqs;
    private final CompletionQueues cqs;
    private final UnsafeBuffer word = new UnsafeBuffer(new byte[Long.BYTES]);
    private final SendDoorbell wholeSend = new SendDoorbell().wrap(word, 0);
    private final SendDoorbell send = new SendDoorbell();
    private final CqArmDoorbell arm = new CqArmDoorbell();
    private final EqDoorbell eqDoorbell = new EqDoorbell();

    public Doorbells(Engine engine, Queues queues) {
        this.engine = engine;
        uars = queues.uars();
        eqs = queues.eqs();
        cqs = queues.cqs();
    }

    /** Takes a little-endian store that lies within one page. */
    public void write(int page, int offset, int size, long value) {
        word.putLong(0, value, ByteOrder.LITTLE_ENDIAN);
        boolean blueFlame = offset >= UarPage.BLUEFLAME_OFFSET;
        boolean keepsCopy =
                engine.trace().wants(Topic.DOORBELL) || engine.awkward().is(AwkwardMode.TRUST_BLUEFLAME);
        int inBuffer = offset % BlueflameBuffer.SIZE;
        if (blueFlame && !keepsCopy && inBuffer >= SendDoorbell.SIZE) {
            return;
        }
        if (blueFlame && !keepsCopy && inBuffer == 0 && size == SendDoorbell.SIZE) {
            ringSend(page, wholeSend);
            return;
        }
        Uars.Uar uar = uars.table.find(page);
        if (uar != null) {
            uar.written().putBytes(offset, word, 0, size);
            decode(page, uar.written(), offset, offset + size);
        } else if (blueFlame && inBuffer == 0) {
            ignore(
                    QueueKind.SEND,
                    size == SendDoorbell.SIZE ? wholeSend.qpn() : 0,
                    page,
                    "the UAR is not allocated",
                    wholeSend);
        }
    }

    private void decode(int page, DirectBuffer written, int from, int to) {
        if (from >= UarPage.BLUEFLAME_OFFSET) {
            int start = from - from % BlueflameBuffer.SIZE;
            send.wrap(written, start);
            if (ends(from, to, start + SendDoorbell.SIZE)) {
                ringSend(page, send);
            }
            int size = send.ds() * SendWqe.UNIT;
            if (size > 0 && size <= BlueflameBuffer.SIZE && ends(from, to, start + size)) {
                copyArrived(page, written, start, size);
            }
        } else if (ends(from, to, UarPage.CQ_ARM_OFFSET + CqArmDoorbell.SIZE)) {
            armCq(page, arm.wrap(written, UarPage.CQ_ARM_OFFSET));
        } else if (ends(from, to, UarPage.EQ_ARM_OFFSET + EqDoorbell.SIZE)) {
            ringEq(page, eqDoorbell.wrap(written, UarPage.EQ_ARM_OFFSET), true);
        } else if (ends(from, to, UarPage.EQ_UPDATE_OFFSET + EqDoorbell.SIZE)) {
            ringEq(page, eqDoorbell.wrap(written, UarPage.EQ_UPDATE_OFFSET), false);
        }
    }

    private static boolean ends(int from, int to, int end) {
        return from < end && end <= to;
    }

    private void ringSend(int page, SendDoorbell doorbell) {
        SendRing ring = uars.sendRings.get(doorbell.qpn());
        if (ring == null) {
            ignore(QueueKind.SEND, doorbell.qpn(), page, "no send queue of this number is out of reset", doorbell);
        } else if (ring.uar != page) {
            ignore(QueueKind.SEND, doorbell.qpn(), page, "its uar_page is " + ring.uar, doorbell);
        } else {
            ring.onDoorbell(doorbell);
        }
    }

    private void copyArrived(int page, DirectBuffer written, int start, int size) {
        SendRing ring = uars.sendRings.get(send.qpn());
        if (ring != null && ring.uar == page) {
            ring.onBlueFlame(send.wqeIndex(), Bytes.copyOf(written, start, size));
        }
    }

    private void armCq(int page, CqArmDoorbell doorbell) {
        CompletionRing cq = cqs.table.find(doorbell.cqn());
        if (cq == null) {
            ignore(QueueKind.CQ, doorbell.cqn(), page, "there is no such CQ", doorbell);
        } else if (cq.context.uarPage() != page) {
            ignore(QueueKind.CQ, doorbell.cqn(), page, "its uar_page is " + cq.context.uarPage(), doorbell);
        } else {
            cq.notification.arm(doorbell.cmdSn(), doorbell.cmd() == CqArmCommand.SOLICITED, doorbell.cqCi());
        }
    }

    private void ringEq(int page, EqDoorbell doorbell, boolean arms) {
        EventQueue eq = eqs.table.find(doorbell.eqn());
        if (eq == null) {
            ignore(QueueKind.EQ, doorbell.eqn(), page, "there is no such EQ", doorbell);
        } else if (eq.context.uarPage() != page) {
            ignore(QueueKind.EQ, doorbell.eqn(), page, "its uar_page is " + eq.context.uarPage(), doorbell);
        } else {
            eq.doorbell(doorbell.consumerIndex(), arms);
        }
    }

    private void ignore(QueueKind kind, int number, int page, String cause, Flyweight<?> doorbell) {
        if (engine.trace().wants(Topic.FAULT)) {
            Bytes bytes = Bytes.copyOf(doorbell.buffer(), doorbell.offset(), doorbell.size());
            engine.trace().emit(new DoorbellIgnored(kind, number, page, cause, bytes));
        }
    }
}
