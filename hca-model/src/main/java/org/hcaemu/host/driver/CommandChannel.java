package org.hcaemu.host.driver;

import java.util.concurrent.TimeUnit;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Bus;
import org.hcaemu.host.CommandException;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.HostException;
import org.hcaemu.host.WaitTimeoutException;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.InitSegment;
import org.hcaemu.prm.command.NicInterface;

/**
 * Sends commands and waits for them, by polling or by event. Event handlers may send commands of their own meanwhile.
 */
public final class CommandChannel {
    private static final int INTERFACE_REVISION = 5;
    private static final int LAST_TOKEN = 255;
    private static final int PLAIN_OUTPUT = 16;
    private static final long TIMEOUT = TimeUnit.SECONDS.toNanos(60);
    private static final long INITIALIZING_POLL = TimeUnit.MILLISECONDS.toNanos(2);

    private final AddressSpace space;
    private final InterruptLines interrupts;
    private final InitRegisters registers;
    private final Ring queue;
    private final CommandSlot firstSlot;
    private int busy;
    private int announced;
    private int token;
    private long sent;
    private boolean byEvent;
    private boolean checkSignatures;
    private boolean closed;

    public CommandChannel(Bus bus, AddressSpace space, InterruptLines interrupts) {
        this.space = space;
        this.interrupts = interrupts;
        registers = new InitRegisters(bus.bar());
        int revision = registers.load(InitSegment.CMD_INTERFACE_REV_OFFSET).cmdInterfaceRev();
        if (revision != INTERFACE_REVISION) {
            throw new HostException(
                    "the device's command interface has revision " + revision + ", not " + INTERFACE_REVISION);
        }
        InitSegment segment = registers.load(InitSegment.LOG_CMDQ_SIZE_OFFSET);
        if (1 << segment.logCmdqSize() > Integer.SIZE
                || 1 << segment.logCmdqStride() < CommandEntry.SIZE
                || segment.logCmdqSize() + segment.logCmdqStride() > AddressSpace.PAGE_SHIFT) {
            throw new HostException("the device's command queue does not fit one page and one doorbell");
        }
        queue = new Ring(space.allocate(AddressSpace.PAGE_SIZE), 0, segment.logCmdqSize(), segment.logCmdqStride());
        long address = queue.address(0);
        segment.cmdqPhyAddr63_32((int) (address >>> Integer.SIZE))
                .cmdqPhyAddr31_12((int) address >>> AddressSpace.PAGE_SHIFT)
                .nicInterface(NicInterface.FULL_DRIVER)
                .logCmdqSize(0)
                .logCmdqStride(0);
        registers.store(InitSegment.CMDQ_PHY_ADDR_63_32_OFFSET);
        registers.store(InitSegment.CMDQ_PHY_ADDR_31_12_OFFSET);
        awaitFirmware(bus);
        firstSlot = new CommandSlot(space, queue, 0);
    }

    /** Wraps a flyweight around zeroed bytes of its own, with room for {@code tail} bytes of its open-ended array. */
    public static <T extends Flyweight<T>> T withTail(T structure, int tail) {
        return structure.wrap(new UnsafeBuffer(new byte[structure.size() + tail]), 0);
    }

    /** Runs a command that has no output but its status. */
    public void execute(Flyweight<?> in) {
        execute(in, withTail(new CommandOut(), PLAIN_OUTPUT - CommandOut.SIZE));
    }

    /**
     * Runs the command that fills the buffer of {@code in}, and returns {@code out}, whose buffer takes the output. If
     * {@code out} has no buffer yet, it gets one of its size.
     *
     * @throws CommandException if the status is not OK
     */
    public <T extends Flyweight<T>> T execute(Flyweight<?> in, T out) {
        if (out.buffer().capacity() == 0) {
            out.allocate();
        }
        executeRaw(in.buffer(), out.mutableBuffer());
        CommandOut result = new CommandOut().wrap(out.buffer(), 0);
        if (result.status() != CommandStatus.OK) {
            throw new CommandException(
                    new CommandIn().wrap(in.buffer(), 0).opcode(), result.status(), result.syndrome());
        }
        return out;
    }

    /** Sends all of {@code in} and fills all of {@code out}, whatever the command's status. */
    public void executeRaw(DirectBuffer in, MutableDirectBuffer out) {
        if (closed) {
            throw new IllegalStateException("the device is closed");
        }
        int number = Integer.numberOfTrailingZeros(~busy);
        if (number >= queue.size()) {
            throw new ExhaustedException(
                    ExhaustedException.Resource.COMMAND_SLOTS,
                    queue.size(),
                    "all " + queue.size() + " command slots are busy");
        }
        CommandSlot slot = number == 0 ? firstSlot : new CommandSlot(space, queue, number);
        int bit = 1 << number;
        token = token % LAST_TOKEN + 1;
        try {
            slot.post(in, out.capacity(), token);
        } catch (HostException noRam) {
            release(slot);
            throw noRam;
        }
        busy |= bit;
        announced &= ~bit;
        sent++;
        registers.copy().commandDoorbellVector(bit);
        registers.store(InitSegment.COMMAND_DOORBELL_VECTOR_OFFSET);
        // After a timeout the slot stays busy, as the device may yet write to it.
        interrupts.awaitShielded(
                () -> (!byEvent || (announced & bit) != 0) && slot.isDone(),
                TIMEOUT,
                () -> "answer to a command ("
                        + CommandOpcode.nameOf(new CommandIn().wrap(in, 0).opcode()) + ")");
        busy &= ~bit;
        try {
            slot.collect(out, checkSignatures);
        } finally {
            release(slot);
        }
    }

    /** How many commands have been sent. */
    public long sent() {
        return sent;
    }

    void waitByEvent(boolean on) {
        byEvent = on;
    }

    void checkSignatures() {
        checkSignatures = true;
    }

    void onCompletionEvent(int vector) {
        announced |= vector;
    }

    public void close() {
        closed = true;
        firstSlot.close();
        queue.buffer().close();
    }

    private void release(CommandSlot slot) {
        if (slot == firstSlot) {
            slot.dropLongChains();
        } else {
            slot.close();
        }
    }

    private void awaitFirmware(Bus bus) {
        long deadline = bus.nanoTime() + TIMEOUT;
        while (registers.load(InitSegment.INITIALIZING_OFFSET).initializing()) {
            if (bus.nanoTime() >= deadline) {
                throw new WaitTimeoutException("end of the firmware's initialisation", TIMEOUT);
            }
            bus.advance(bus.nanoTime() + INITIALIZING_POLL);
        }
    }
}
