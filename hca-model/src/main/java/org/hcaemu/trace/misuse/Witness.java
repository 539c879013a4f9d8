package org.hcaemu.trace.misuse;

import java.nio.ByteOrder;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.Memory;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.CqeWritten;
import org.hcaemu.trace.Event.Part;

/** What the rules of one adapter share: a view of its host's memory, and the way to report. */
final class Witness {
    /** Holds what was last read. */
    final UnsafeBuffer scratch = new UnsafeBuffer(new byte[HostMemory.PAGE_SIZE]);

    /** Whether the driver runs beside the device. */
    final boolean concurrent;

    final String host;
    final NanoClock clock;

    private final Memory memory;
    private final FindingLog log;
    private final UnsafeBuffer view = new UnsafeBuffer(0L, 0);
    private final ControlSegment control = new ControlSegment().wrap(view, 0);
    private final Cqe cqe = new Cqe();
    private int epoch;

    Witness(String host, Memory memory, boolean concurrent, FindingLog log, NanoClock clock) {
        this.clock = clock;
        this.host = host;
        this.memory = memory;
        this.concurrent = concurrent;
        this.log = log;
    }

    /** Copies memory to the start of the scratch buffer. Returns false if it is not mapped, and then no rule judges. */
    boolean read(long address, int length) {
        return read(address, 0, length);
    }

    boolean read(long address, int index, int length) {
        return memory.read(address, scratch, index, length);
    }

    /** As {@link Memory#identify}. */
    long identify(long address) {
        return memory.identify(address);
    }

    /** A view of bytes, which lasts until the next call of this method, {@link #control} or {@link #cqe}. */
    DirectBuffer view(Bytes bytes) {
        return bytes.buffer(view);
    }

    /** The start of a WQE, or the first eight bytes of that in a doorbell. */
    ControlSegment control(Bytes bytes) {
        view(bytes);
        return control;
    }

    Cqe cqe(CqeWritten written) {
        return cqe.wrap(view(written.entry()), written.entry().length() - Cqe.SIZE);
    }

    /** The dword at an offset of what was last read, as the device reads it. */
    int dword(int offset) {
        return scratch.getInt(offset, ByteOrder.BIG_ENDIAN);
    }

    /** What was last read, as a structure of a finding. */
    List<Part> evidence(Structure structure) {
        return List.of(new Part(structure, Bytes.copyOf(scratch, 0, structure.size())));
    }

    void report(Rule rule, String object, String seen, List<Part> parts) {
        log.add(new Finding(rule, host, object, seen, parts), epoch);
    }

    /** After a reset the same mistake is news again. */
    void startAnew() {
        epoch++;
    }

    static String hex(long value) {
        return "0x" + Long.toHexString(value);
    }

    static String hex(int value) {
        return "0x" + Integer.toHexString(value);
    }
}
