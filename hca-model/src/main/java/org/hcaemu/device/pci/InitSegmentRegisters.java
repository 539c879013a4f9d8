package org.hcaemu.device.pci;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.CommandQueue;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.prm.command.InitSegment;
import org.hcaemu.prm.command.NicInterface;

/** The registers of the init segment: versions, the command queue's address and doorbell, health and the clock. */
public final class InitSegmentRegisters {
    /** The firmware version that is reported, 16.35.4030, of the last long-term series for ConnectX-5. */
    public static final int MAJOR = 16;

    public static final int MINOR = 35;
    public static final int SUBMINOR = 4030;
    private static final int COMMAND_INTERFACE = 5;
    private static final int HEALTH_TICK_SHIFT = 20;
    private static final int HEALTH_BITS = 24;

    /** What lies past the health counter is all zero. */
    private static final int BACKED = InitSegment.HEALTH_COUNTER_OFFSET + Integer.BYTES;

    private static final int WRITABLE_FROM = InitSegment.CMDQ_PHY_ADDR_63_32_OFFSET;
    private static final int WRITABLE_TO = InitSegment.COMMAND_DOORBELL_VECTOR_OFFSET + Integer.BYTES;

    private final Engine engine;
    private final CommandQueue commands;
    private final Runnable stop;
    private final Health health;
    private final UnsafeBuffer bytes = new UnsafeBuffer(new byte[BACKED]);
    private final InitSegment segment = new InitSegment().wrap(bytes, 0);

    /** The action runs when the driver sets {@code nic_interface} to disabled, or asks for a software reset. */
    public InitSegmentRegisters(Engine engine, CommandQueue commands, Runnable stop) {
        this.engine = engine;
        this.commands = commands;
        this.stop = stop;
        health = new Health(engine.trace(), segment);
        powerOn();
    }

    public Health health() {
        return health;
    }

    /**
     * A PCI reset. A driver that is still there can tell by the disabled interface, also if the reset wipes a health
     * report that it has not read, or follows another reset.
     */
    public void reset(boolean wasRunning) {
        boolean disables = wasRunning || health.hasFailed() || segment.nicInterface() == NicInterface.DISABLED;
        powerOn();
        if (disables) {
            segment.nicInterface(NicInterface.DISABLED);
        }
        if (wasRunning) {
            health.onResetWhileRunning();
        }
    }

    private void powerOn() {
        bytes.setMemory(0, BACKED, (byte) 0);
        segment.fwRevMajor(MAJOR).fwRevMinor(MINOR).fwRevSubminor(SUBMINOR).cmdInterfaceRev(COMMAND_INTERFACE);
        restoreReadOnly();
    }

    /** Brings the clock and the health counter up to date, before a load. */
    public void tick() {
        if (health.hasFailed()) {
            return;
        }
        long beats = engine.awkward().startOf(HEALTH_BITS, 2) + (engine.clock().nanoTime() >>> HEALTH_TICK_SHIFT);
        segment.internalTimer(engine.timestamp()).healthCounter(Wrapping.to24((int) beats));
    }

    public int readByte(int offset) {
        health.onRead(offset);
        return offset < BACKED ? bytes.getByte(offset) & 0xff : 0;
    }

    /** A register takes effect when its last byte is written. */
    public void writeByte(int offset, int value) {
        if (offset < WRITABLE_FROM || offset >= WRITABLE_TO) {
            return;
        }
        bytes.putByte(offset, (byte) value);
        boolean disabled = segment.nicInterface() == NicInterface.DISABLED;
        if (offset + 1 == WRITABLE_TO) {
            long address = (long) segment.cmdqPhyAddr63_32() << Integer.SIZE
                    | (long) segment.cmdqPhyAddr31_12() << Limits.LOG_PAGE;
            health.onUse("sends a command");
            commands.ring(address, disabled || health.hasFailed() ? 0 : segment.commandDoorbellVector());
            segment.commandDoorbellVector(0);
        } else if (offset + 1 == InitSegment.NIC_INTERFACE_OFFSET + Integer.BYTES) {
            restoreReadOnly();
            health.startAnew();
            if (health.isAskedToReset()) {
                stop.run();
                powerOn();
                segment.nicInterface(NicInterface.DISABLED);
            } else if (disabled) {
                stop.run();
            }
        }
    }

    private void restoreReadOnly() {
        segment.logCmdqSize(CommandQueue.LOG_SLOTS).logCmdqStride(CommandQueue.LOG_STRIDE);
    }
}
