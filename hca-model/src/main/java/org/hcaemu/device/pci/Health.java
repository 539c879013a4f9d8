package org.hcaemu.device.pci;

import org.hcaemu.prm.command.HealthBuffer;
import org.hcaemu.prm.command.HealthSyndrome;
import org.hcaemu.prm.command.InitSegment;
import org.hcaemu.trace.ResetUnnoticed;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;

/** What the init segment tells of a firmware that has died, and of a reset that the driver did not ask for. */
public final class Health {
    private static final int CONNECTX_5 = 0x20d;
    private static final int CRITICAL = 2;

    // Linux's layout leaves these bits reserved, though its recovery relies on them: one beside "initializing" that
    // offers a software reset, and a third bit of nic_interface, whose value 7 asks for it.
    private static final int OFFERS_RESET = 0x40;
    private static final int RESET_REQUEST = 7;
    private static final int NIC_INTERFACE_BYTE = InitSegment.NIC_INTERFACE_OFFSET + 2;

    private final Trace trace;
    private final InitSegment segment;
    private boolean resetIsUnnoticed;

    Health(Trace trace, InitSegment segment) {
        this.trace = trace;
        this.segment = segment;
    }

    /** A {@link HealthSyndrome}. */
    public int syndrome() {
        return segment.healthSyndrome();
    }

    public boolean hasFailed() {
        return syndrome() != HealthSyndrome.HEALTHY;
    }

    /** Leaves the report of a failure from which only a reset recovers. */
    public void fail(int syndrome) {
        int version = segment.fwRevMajor() << 24 | segment.fwRevMinor() << 16 | segment.fwRevSubminor();
        segment.healthSyndrome(syndrome)
                .healthBuffer()
                .synd(syndrome)
                .rfr(true)
                .valid(true)
                .severity(CRITICAL)
                .fwVer(version)
                .hwId(CONNECTX_5);
        segment.mutableBuffer().putByte(InitSegment.INITIALIZING_OFFSET, (byte) OFFERS_RESET);
    }

    void onResetWhileRunning() {
        resetIsUnnoticed = true;
    }

    /** The driver does something that makes sense only if the function still runs. */
    public void onUse(String access) {
        if (resetIsUnnoticed && trace.wants(Topic.FAULT)) {
            trace.emit(new ResetUnnoticed(access));
        }
        resetIsUnnoticed = false;
    }

    void onRead(int offset) {
        if (offset >= InitSegment.HEALTH_BUFFER_OFFSET
                && offset < InitSegment.HEALTH_BUFFER_OFFSET + HealthBuffer.SIZE) {
            onUse("polls its health");
        }
    }

    /** A driver has written {@code nic_interface}, to set up its command queue or to stop the function. */
    void startAnew() {
        resetIsUnnoticed = false;
    }

    boolean isAskedToReset() {
        return (segment.buffer().getByte(NIC_INTERFACE_BYTE) & RESET_REQUEST) == RESET_REQUEST;
    }
}
