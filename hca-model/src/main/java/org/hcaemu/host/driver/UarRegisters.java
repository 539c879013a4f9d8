package org.hcaemu.host.driver;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.hcaemu.bus.Mmio;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.cq.CqArmDoorbell;
import org.hcaemu.prm.eq.EqDoorbell;
import org.hcaemu.prm.wqe.BlueflameBuffer;
import org.hcaemu.prm.wqe.UarPage;

/** The doorbells of one UAR page. */
public final class UarRegisters {
    private final Mmio bar;
    private final int number;
    private final long base;
    private final EqDoorbell eqDoorbell = new EqDoorbell().allocate();
    private int sendBuffer;

    public UarRegisters(Mmio bar, int number) {
        this.bar = bar;
        this.number = number;
        base = (long) number * UarPage.SIZE;
    }

    public int number() {
        return number;
    }

    /** Where the page lies in the BAR. */
    public long barOffset() {
        return base;
    }

    public void armCq(CqArmDoorbell doorbell) {
        bar.write(base + UarPage.CQ_ARM_OFFSET, Long.BYTES, doorbell.buffer().getLong(0, ByteOrder.LITTLE_ENDIAN));
    }

    public void updateEq(int eqn, int consumerCounter, boolean arm) {
        eqDoorbell.eqn(eqn).consumerIndex(Wrapping.to24(consumerCounter));
        long offset = base + (arm ? UarPage.EQ_ARM_OFFSET : UarPage.EQ_UPDATE_OFFSET);
        bar.write(
                offset,
                Integer.BYTES,
                Integer.toUnsignedLong(eqDoorbell.buffer().getInt(0, ByteOrder.LITTLE_ENDIAN)));
    }

    /** Rings a send doorbell with a WQE's first eight bytes, as a little-endian processor loads them. */
    public void ring(long doorbell) {
        bar.write(nextSendBuffer(), Long.BYTES, doorbell);
    }

    /** As {@link #ring}, in two writes. */
    public void ringInHalves(long doorbell) {
        long offset = nextSendBuffer();
        bar.write(offset, Integer.BYTES, Integer.toUnsignedLong((int) doorbell));
        bar.write(offset + Integer.BYTES, Integer.BYTES, doorbell >>> Integer.SIZE);
    }

    /** Copies a WQE to the BlueFlame register. */
    public void blueFlame(DirectBuffer wqe, int offset, int length) {
        bar.write(nextSendBuffer(), wqe, offset, length);
    }

    /** The even and the odd buffer of the first register take turns, so that two copies never mix. */
    private long nextSendBuffer() {
        long offset = base + UarPage.BLUEFLAME_OFFSET + sendBuffer;
        sendBuffer ^= BlueflameBuffer.SIZE;
        return offset;
    }
}
