package org.hcaemu.kit.rig;

import java.util.Arrays;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.prm.wqe.SendDoorbell;
import org.hcaemu.prm.wqe.UarPage;
import org.hcaemu.prm.wqe.WqeOpcode;

/** The send ring of a QP or of an Ethernet SQ, and its doorbells. */
public final class RigSendQueue {
    /** The ways to ring. All mean the same. */
    public enum Style {
        ONE_QWORD,
        TWO_DWORDS,
        BLUEFLAME
    }

    /** The counter of the next WQE. */
    public int producer;

    public int uar;
    private final Rig rig;
    public final int number;
    private final PagedArea area;

    private final int blocks;
    private final long record;
    private byte[] last = new byte[RawWqe.BLOCK];
    private int buffer;

    RigSendQueue(Rig rig, int number, int uar, PagedArea area, int blocks, long record) {
        this.rig = rig;
        this.number = number;
        this.uar = uar;
        this.area = area;

        this.blocks = blocks;
        this.record = record;
    }

    /** Writes a WQE to the ring, and returns its counter. */
    public int post(RawWqe wqe) {
        rig.device.note("post a WQE: " + WqeOpcode.nameOf(wqe.control.opcode()));
        return post(wqe.bytes(producer, number));
    }

    public int post(byte[] wqebbs) {
        int counter = producer;
        last = wqebbs;
        int at = counter % blocks * RawWqe.BLOCK;
        int first = Math.min(last.length, blocks * RawWqe.BLOCK - at);
        area.write(at, Arrays.copyOf(last, first));
        area.write(0, Arrays.copyOfRange(last, first, last.length));
        producer = Wrapping.to16(counter + last.length / RawWqe.BLOCK);
        return counter;
    }

    public long address(int counter) {
        return area.address(counter % blocks * RawWqe.BLOCK);
    }

    public void writeRecord() {
        QpDoorbellRecord both = new QpDoorbellRecord().allocate().sendCounter(producer);
        int at = QpDoorbellRecord.SEND_COUNTER_OFFSET;
        rig.device.write(record + at, Flyweights.bytes(both.buffer(), at, Integer.BYTES));
    }

    public void ring() {
        ring(Style.ONE_QWORD);
    }

    /** Announces all that is posted. The two buffers of a BlueFlame register take turns. */
    public void ring(Style style) {
        rig.device.note("ring the doorbell");
        writeRecord();
        Flyweights.over(last, new SendDoorbell()).qpn(number);
        int bufferSize = (1 << rig.general.logBfRegSize()) / 2;
        int offset = UarPage.BLUEFLAME_OFFSET + buffer++ % 2 * bufferSize;
        if (style == Style.TWO_DWORDS) {
            rig.device.store(uar * UarPage.SIZE + offset, Arrays.copyOf(last, Integer.BYTES));
            rig.doorbell(uar, offset + Integer.BYTES, Arrays.copyOfRange(last, Integer.BYTES, SendDoorbell.SIZE));
        } else {
            boolean whole = style == Style.BLUEFLAME && rig.general.bf() && last.length <= bufferSize;
            rig.doorbell(uar, offset, whole ? last : Arrays.copyOf(last, SendDoorbell.SIZE));
        }
    }

    /** Posts a WQE and rings. Returns its counter. */
    public int run(RawWqe wqe) {
        int counter = post(wqe);
        ring();
        return counter;
    }
}
