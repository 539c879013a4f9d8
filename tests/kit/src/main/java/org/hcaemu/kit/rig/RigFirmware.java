package org.hcaemu.kit.rig;

import static org.hcaemu.kit.rig.Expect.that;
import static org.hcaemu.kit.rig.Expect.within;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Consumer;
import org.hcaemu.kit.bus.TestedDevice;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.EnableHcaIn;
import org.hcaemu.prm.command.InitHcaIn;
import org.hcaemu.prm.command.InitSegment;
import org.hcaemu.prm.command.ManagePagesIn;
import org.hcaemu.prm.command.PageStage;
import org.hcaemu.prm.command.PageTransfer;
import org.hcaemu.prm.command.QueryHcaCapIn;
import org.hcaemu.prm.command.QueryHcaCapOut;
import org.hcaemu.prm.command.QueryIssiIn;
import org.hcaemu.prm.command.QueryIssiOut;
import org.hcaemu.prm.command.QueryPagesIn;
import org.hcaemu.prm.command.QueryPagesOut;
import org.hcaemu.prm.command.SetHcaCapIn;
import org.hcaemu.prm.command.SetIssiIn;

/** The command queue, and the commands that bring a function up. Inputs need no opcode: their class has it. */
public final class RigFirmware {
    private static final byte[] NO_LIST = {};
    private static final int PLAIN_OUTPUT = 16;
    private static final int PAGES_AT_ONCE = 512;
    private static final int START_POLLS = 100;
    private static final long START_POLL_NANOS = 100_000_000;

    private static final ClassValue<Integer> OPCODES = new ClassValue<>() {
        @Override
        protected Integer computeValue(Class<?> input) {
            try {
                return input.getField("OPCODE").getInt(null);
            } catch (ReflectiveOperationException e) {
                throw new IllegalArgumentException(input + " is not a command's input", e);
            }
        }
    };

    public final int slots;

    /** The user context that sends the commands. */
    public int uid;

    /** Whether commands carry signatures. */
    public boolean signs;

    /** Sees each input before it is sent, and may change it. */
    public Consumer<byte[]> observer = input -> {};

    private final TestedDevice device;
    private final int logStride;
    private long nextPage = 0x4000_0000;
    private int token;

    RigFirmware(TestedDevice device) {
        this.device = device;
        for (int i = 0; register(InitSegment.INITIALIZING_OFFSET).initializing(); i++) {
            that(i < START_POLLS, "the init segment still says 'initializing' after 10 s of virtual time");
            device.pass(START_POLL_NANOS);
        }
        InitSegment queue = register(InitSegment.LOG_CMDQ_SIZE_OFFSET);
        logStride = queue.logCmdqStride();
        within("log_cmdq_stride", 6, PagedArea.LOG_PAGE, logStride);
        within("log_cmdq_size", 0, Math.min(5, PagedArea.LOG_PAGE - logStride), queue.logCmdqSize());
        slots = 1 << queue.logCmdqSize();
        queue.clear().cmdqPhyAddr31_12((int) (RigCommand.QUEUE >>> PagedArea.LOG_PAGE));
        for (int offset : new int[] {InitSegment.CMDQ_PHY_ADDR_63_32_OFFSET, InitSegment.CMDQ_PHY_ADDR_31_12_OFFSET}) {
            device.store(offset, Flyweights.bytes(queue.buffer(), offset, Integer.BYTES));
        }
    }

    /** An init segment in which the dword at this offset is the device's. */
    public InitSegment register(int offset) {
        InitSegment segment = new InitSegment().allocate();
        segment.mutableBuffer().putInt(offset, device.load(offset), ByteOrder.LITTLE_ENDIAN);
        return segment;
    }

    public void run(Flyweight<?> in) {
        run(in, NO_LIST, PLAIN_OUTPUT);
    }

    public <T extends Flyweight<T>> T run(Flyweight<?> in, T out) {
        return run(in, NO_LIST, out);
    }

    /** Runs a command whose input ends with a list, such as one of pages. */
    public <T extends Flyweight<T>> T run(Flyweight<?> in, byte[] list, T out) {
        return Flyweights.over(run(in, list, out.size()), out);
    }

    /** Throws a {@link Refusal} unless the status is OK. */
    public byte[] run(Flyweight<?> in, byte[] list, int outputLength) {
        RigCommand command =
                prepare(0, Flyweights.join(input(in), list), outputLength).write();
        ring(1);
        byte[] output = command.output();
        device.pass(Rig.SETTLE_NANOS);
        return output;
    }

    public byte[] input(Flyweight<?> in) {
        byte[] input = Flyweights.bytes(in);
        Flyweights.over(input, new CommandIn())
                .opcode(OPCODES.get(in.getClass()))
                .uid(uid);
        return input;
    }

    public RigCommand prepare(int slot, byte[] input, int outputLength) {
        observer.accept(input);
        token = token % 0xff + 1;
        RigCommand command = new RigCommand(device, slot, logStride, token, input, outputLength);
        return signs ? command.sign() : command;
    }

    /** Rings for the slots whose bits are set. */
    public void ring(int vector) {
        device.store(
                InitSegment.COMMAND_DOORBELL_VECTOR_OFFSET,
                ByteBuffer.allocate(Integer.BYTES).putInt(vector).array());
    }

    /** The current values of a {@link CapabilityType}. */
    public <T extends Flyweight<T>> T capabilities(int type, T page) {
        QueryHcaCapOut out = run(new QueryHcaCapIn().allocate().opMod(type << 1 | 1), new QueryHcaCapOut());
        return page.wrap(out.buffer(), QueryHcaCapOut.CAPABILITY_OFFSET);
    }

    public void setCapabilities(int type, Flyweight<?> page) {
        SetHcaCapIn in = new SetHcaCapIn().allocate().opMod(type << 1);
        in.mutableBuffer().putBytes(SetHcaCapIn.CAPABILITY_OFFSET, Flyweights.bytes(page));
        run(in);
    }

    void enable() {
        run(new EnableHcaIn().allocate());
        run(new QueryIssiIn().allocate(), new QueryIssiOut());
        run(new SetIssiIn().allocate().currentIssi(1));
        givePages(PageStage.BOOT_PAGES);
    }

    void init() {
        givePages(PageStage.INIT_PAGES);
        run(new InitHcaIn().allocate());
    }

    private void givePages(int stage) {
        int wanted = run(new QueryPagesIn().allocate().opMod(stage), new QueryPagesOut())
                .numPages();
        within("num_pages", 0, 1 << 18, wanted);
        for (; wanted > 0; wanted -= PAGES_AT_ONCE) {
            long[] pages = new long[Math.min(wanted, PAGES_AT_ONCE)];
            Arrays.setAll(pages, i -> nextPage += 1 << PagedArea.LOG_PAGE);
            ManagePagesIn in = new ManagePagesIn().allocate().opMod(PageTransfer.ALLOCATION_SUCCESS);
            run(in.inputNumEntries(pages.length), Flyweights.qwords(pages), PLAIN_OUTPUT);
        }
    }
}
