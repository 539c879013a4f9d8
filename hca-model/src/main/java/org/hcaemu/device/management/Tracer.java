package org.hcaemu.device.management;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.FirmwareWrites;
import org.hcaemu.device.port.Registers;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.eq.FirmwareEvent;
import org.hcaemu.prm.register.CoreDump;
import org.hcaemu.prm.register.MtrcCap;
import org.hcaemu.prm.register.MtrcConf;
import org.hcaemu.prm.register.MtrcCtrl;
import org.hcaemu.prm.register.MtrcStdb;
import org.hcaemu.prm.register.RegisterId;
import org.hcaemu.prm.register.TracerStringEvent;
import org.hcaemu.prm.register.TracerTimestampEvent;

/**
 * The firmware's tracer, from which Linux takes {@code devlink health dump}. It writes when CORE_DUMP asks: the
 * firmware's version, and how many objects of each kind exist. A message is the address of a format string, and its
 * parameters. Messages come in blocks, each of which ends with the time.
 */
final class Tracer {
    private static final int TO_MEMORY = 1;
    private static final int LOG_MOST_PAGES = 12;
    private static final int BLOCK_BYTES = 256;
    private static final int MESSAGES_IN_A_BLOCK = 15;
    private static final int MESSAGE = 0x20;
    private static final int TIMESTAMP = 0xff;

    /** A driver takes a time of 0 for none, and counts a message's back from its block's by up to this much. */
    private static final int TIME_STEP = 0x100;

    private static final int STRINGS_ADDRESS = 0x10000;
    private static final int STRING_BYTES = 64;
    private static final String FIRST = "firmware " + FirmwareImage.VERSION_TEXT + ", up for %u s";
    private static final String LAST = "end of the dump, %u lines";

    private record Message(String format, int parameter) {}

    private final Engine engine;
    private final Inventory inventory;
    private final EventQueues eqs;
    private final FirmwareWrites memory;
    private boolean owned;
    private boolean configured;
    private boolean running;
    private boolean armed;
    private int key;
    private int logPages;
    private int position;
    private long time;

    Tracer(Engine engine, Inventory inventory, EventQueues eqs, FirmwareWrites memory) {
        this.engine = engine;
        this.inventory = inventory;
        this.eqs = eqs;
        this.memory = memory;
    }

    void addTo(Registers registers) {
        registers.add(RegisterId.MTRC_CAP, MtrcCap::new, this::own);
        registers.add(RegisterId.MTRC_CONF, MtrcConf::new, this::configure);
        registers.add(RegisterId.MTRC_CTRL, MtrcCtrl::new, this::control);
        // Linux reads the strings by a write.
        registers.add(RegisterId.MTRC_STDB, MtrcStdb::new, (register, write) -> readStrings(register));
        registers.add(RegisterId.CORE_DUMP, CoreDump::new, this::dump);
    }

    /** Each has a slot of one size. The first slot is empty, as Linux takes no string from a table's first byte. */
    private List<String> formats() {
        List<String> formats = new ArrayList<>(List.of("", FIRST, LAST));
        inventory.kinds().forEach(kind -> formats.add(countOf(kind)));
        return formats;
    }

    private static String countOf(String kind) {
        return kind + ": %u";
    }

    private void own(MtrcCap register, boolean write) {
        if (write) {
            owned = register.traceOwner();
            configured &= owned;
            running &= owned;
        }
        register.clear()
                .traceOwner(owned)
                .traceToMemory(true)
                .trcVer(1)
                .numStringDb(1)
                .firstStringTrace(MESSAGE)
                .numStringTrace(1)
                .logMaxTraceBufferSize(LOG_MOST_PAGES)
                .stringDbBaseAddress(STRINGS_ADDRESS)
                .stringDbSize(formats().size() * STRING_BYTES);
    }

    private void readStrings(MtrcStdb register) {
        List<String> formats = formats();
        ByteBuffer table = ByteBuffer.allocate(formats.size() * STRING_BYTES);
        for (int i = 0; i < formats.size(); i++) {
            table.put(i * STRING_BYTES, formats.get(i).getBytes(StandardCharsets.US_ASCII));
        }
        int start = register.startOffset();
        int size = register.readSize();
        CommandFailure.requireRange("string_db_index", register.stringDbIndex(), 0, 0);
        CommandFailure.requireRange("start_offset", start, 0, table.capacity());
        CommandFailure.requireRange(
                "read_size", size, 0, Math.min(MtrcStdb.STRING_DB_DATA_COUNT, table.capacity() - start));
        register.clear()
                .startOffset(start)
                .readSize(size)
                .stringDbData(Arrays.copyOfRange(table.array(), start, start + size));
    }

    private void configure(MtrcConf register, boolean write) {
        if (write) {
            requireState(owned, "the function does not own the tracer");
            CommandFailure.requireRange("trace_mode", register.traceMode(), TO_MEMORY, TO_MEMORY);
            CommandFailure.requireRange("log_trace_buffer_size", register.logTraceBufferSize(), 0, LOG_MOST_PAGES);
            memory.require(
                    register.traceMkey(), memory.startOf(register.traceMkey()), bytesOf(register.logTraceBufferSize()));
            key = register.traceMkey();
            logPages = register.logTraceBufferSize();
            position = 0;
            configured = true;
        }
        register.clear()
                .traceMode(configured ? TO_MEMORY : 0)
                .logTraceBufferSize(logPages)
                .traceMkey(key);
    }

    private void control(MtrcCtrl register, boolean write) {
        if (write) {
            requireState(configured, "the tracer has no buffer");
            CommandFailure.requireRange("modify_field_select", register.modifyFieldSelect(), 0, 1);
            CommandFailure.requireRange("trace_status", register.traceStatus(), 0, 1);
            running = register.modifyFieldSelect() == 0 ? running : register.traceStatus() == 1;
            armed |= register.armEvent();
        }
        register.clear().traceStatus(running ? 1 : 0).armEvent(armed);
    }

    private void dump(CoreDump register, boolean write) {
        CommandFailure.refuseIf(!write, "reading CORE_DUMP");
        CommandFailure.requireRange("core_dump_type", register.coreDumpType(), 0, 0);
        requireState(running, "the tracer is not running");
        List<Message> messages = new ArrayList<>();
        messages.add(new Message(FIRST, (int) (engine.timestamp() / Engine.FREQUENCY_KHZ / 1000)));
        inventory.liveObjects().forEach((kind, count) -> messages.add(new Message(countOf(kind), count)));
        messages.add(new Message(LAST, messages.size()));
        for (int first = 0; first < messages.size(); first += MESSAGES_IN_A_BLOCK) {
            writeBlock(messages.subList(first, Math.min(messages.size(), first + MESSAGES_IN_A_BLOCK)));
        }
        if (armed) {
            armed = false;
            eqs.firmwareEvent(EventType.DEVICE_TRACER, FirmwareEvent.TRACES_AVAILABLE, 0);
        }
    }

    private void writeBlock(List<Message> messages) {
        UnsafeBuffer block = new UnsafeBuffer(new byte[BLOCK_BYTES]);
        List<String> formats = formats();
        time = Math.max(time + TIME_STEP, engine.timestamp());
        for (int i = 0; i < messages.size(); i++) {
            int[] words = {
                STRINGS_ADDRESS + formats.indexOf(messages.get(i).format()) * STRING_BYTES,
                messages.get(i).parameter()
            };
            for (int word = 0; word < words.length; word++) {
                new TracerStringEvent()
                        .wrap(block, (i * words.length + word) * TracerStringEvent.SIZE)
                        .timestamp((int) (time - 1) & 0x7f)
                        .eventId(MESSAGE)
                        .tmsn(i)
                        .tdsn(word)
                        .stringParam(words[word]);
            }
        }
        new TracerTimestampEvent()
                .wrap(block, BLOCK_BYTES - TracerTimestampEvent.SIZE)
                .eventId(TIMESTAMP)
                .timestamp7_0((int) time & 0xff)
                .timestamp39_8((int) (time >>> 8))
                .timestamp52_40((int) (time >>> 40) & 0x1fff);
        memory.write(key, memory.startOf(key) + position, block.byteArray());
        position = (position + BLOCK_BYTES) % bytesOf(logPages);
    }

    private static int bytesOf(int logPages) {
        return 1 << (logPages + Limits.LOG_PAGE);
    }

    private static void requireState(boolean holds, String otherwise) {
        if (!holds) {
            throw CommandFailure.of(CommandStatus.BAD_SYS_STATE_ERR, otherwise);
        }
    }
}
