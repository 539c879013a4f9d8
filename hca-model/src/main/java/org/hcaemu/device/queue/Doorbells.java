package org.hcaemu.device.queue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.engine.Awkwardness;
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
    private final SendRings sendRings;
    private final EventQueues eqs;
    private final CompletionQueues cqs;
    private final UnsafeBuffer word = new UnsafeBuffer(new byte[Long.BYTES]);

    private final SendDoorbell send = new SendDoorbell();
    private final CqArmDoorbell arm = new CqArmDoorbell();
    private final EqDoorbell eqDoorbell = new EqDoorbell();

    public Doorbells(Engine engine, Uars uars, SendRings sendRings, EventQueues eqs, CompletionQueues cqs) {
        this.engine = engine;
        this.uars = uars;
        this.sendRings = sendRings;
        this.eqs = eqs;
        this.cqs = cqs;
    }

    /** Takes a little-endian store that lies within one page. */
    public void write(int page, int offset, int size, long value) {
        Uars.Uar uar = uars.table.find(page);
        if (uar == null) {
            if (offset >= UarPage.BLUEFLAME_OFFSET && offset % BlueflameBuffer.SIZE == 0) {
                int qpn = size == SendDoorbell.SIZE ? qpnOf(value) : 0;
                ignoreSend(qpn, page, "the UAR is not allocated", value);
            }
        } else if (offset < UarPage.BLUEFLAME_OFFSET) {
            ringCqOrEq(page, keep(uar, offset, size, value), offset, offset + size);
        } else {
            collectDoorbell(uar, offset - UarPage.BLUEFLAME_OFFSET, size, value);
            if (engine.trace().wants(Topic.DOORBELL) || engine.awkward().is(Awkwardness.TRUST_BLUEFLAME)) {
                collectCopy(page, keep(uar, offset, size, value), offset, offset + size);
            }
        }
    }

    /** The bytes of a send doorbell, in the order of memory. */
    static Bytes bytesOf(long doorbell) {
        return Bytes.copyOf(ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(doorbell)
                .array());
    }

    private static int qpnOf(long doorbell) {
        return SendDoorbell.qpnIn(Integer.reverseBytes((int) (doorbell >>> (SendDoorbell.QPN_OFFSET * Byte.SIZE))));
    }

    private static boolean ends(int from, int to, int end) {
        return from < end && end <= to;
    }

    private DirectBuffer keep(Uars.Uar uar, int offset, int size, long value) {
        word.putLong(0, value, ByteOrder.LITTLE_ENDIAN);
        uar.written().putBytes(offset, word, 0, size);
        return uar.written();
    }

    /** Takes the part of a store that falls in a BlueFlame buffer's doorbell. The offset is from the first buffer. */
    private void collectDoorbell(Uars.Uar uar, int offset, int size, long value) {
        int buffer = offset / BlueflameBuffer.SIZE;
        int at = offset % BlueflameBuffer.SIZE;
        if (at < SendDoorbell.SIZE) {
            long stored = -1L >>> (Long.SIZE - size * Byte.SIZE) << (at * Byte.SIZE);
            long doorbell = (uar.sendDoorbells[buffer] & ~stored) | (value << (at * Byte.SIZE) & stored);
            uar.sendDoorbells[buffer] = doorbell;
            if (at + size >= SendDoorbell.SIZE) {
                ringSend(uar.number(), doorbell);
            }
        }
    }

    private void ringSend(int page, long doorbell) {
        int qpn = qpnOf(doorbell);
        SendRing ring = sendRings.open.get(qpn);
        if (ring == null) {
            ignoreSend(qpn, page, "no send queue of this number is out of reset", doorbell);
        } else if (ring.uar != page) {
            ignoreSend(qpn, page, "its uar_page is " + ring.uar, doorbell);
        } else if (!ring.takesDoorbells()) {
            ignoreSend(qpn, page, "its QP has not reached RTS", doorbell);
        } else {
            ring.onDoorbell(doorbell);
        }
    }

    /** Hands a WQE to its ring when the last of its bytes is written to a BlueFlame buffer. */
    private void collectCopy(int page, DirectBuffer written, int from, int to) {
        int start = from - from % BlueflameBuffer.SIZE;
        int size = send.wrap(written, start).ds() * SendWqe.UNIT;
        SendRing ring =
                size <= BlueflameBuffer.SIZE && ends(from, to, start + size) ? sendRings.open.get(send.qpn()) : null;
        if (ring != null && ring.uar == page && !isPaddedDoorbell(written, start, size)) {
            byte[] wqe = new byte[size];
            written.getBytes(start, wqe);
            ring.onBlueFlame(send.wqeIndex(), wqe);
        }
    }

    /** Theseus fills the buffer with zeros after its doorbell. That is no copy of the WQE. */
    private static boolean isPaddedDoorbell(DirectBuffer written, int start, int size) {
        long bits = 0;
        for (int at = SendDoorbell.SIZE; at < size; at += Long.BYTES) {
            bits |= written.getLong(start + at);
        }
        return bits == 0;
    }

    private void ringCqOrEq(int page, DirectBuffer written, int from, int to) {
        if (ends(from, to, UarPage.CQ_ARM_OFFSET + CqArmDoorbell.SIZE)) {
            armCq(page, arm.wrap(written, UarPage.CQ_ARM_OFFSET));
        } else if (ends(from, to, UarPage.EQ_ARM_OFFSET + EqDoorbell.SIZE)) {
            ringEq(page, eqDoorbell.wrap(written, UarPage.EQ_ARM_OFFSET), true);
        } else if (ends(from, to, UarPage.EQ_UPDATE_OFFSET + EqDoorbell.SIZE)) {
            ringEq(page, eqDoorbell.wrap(written, UarPage.EQ_UPDATE_OFFSET), false);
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

    private void ignoreSend(int qpn, int page, String cause, long doorbell) {
        ignore(QueueKind.SEND, qpn, page, cause, bytesOf(doorbell));
    }

    private void ignore(QueueKind kind, int number, int page, String cause, Flyweight<?> doorbell) {
        ignore(kind, number, page, cause, Bytes.copyOf(doorbell.buffer(), doorbell.offset(), doorbell.size()));
    }

    private void ignore(QueueKind kind, int number, int page, String cause, Bytes bytes) {
        if (engine.trace().wants(Topic.FAULT)) {
            engine.trace().emit(new DoorbellIgnored(kind, number, page, cause, bytes));
        }
    }
}
