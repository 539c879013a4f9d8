package org.hcaemu.device.memory;

import java.nio.ByteOrder;
import java.util.Objects;
import java.util.function.IntFunction;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Memory;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.prm.mkey.SignatureDomain;
import org.hcaemu.trace.PayloadWritten;
import org.hcaemu.trace.SignatureFailed;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.jspecify.annotations.Nullable;

/**
 * Moves one span through a signature key: data between the wire and memory, or a field. It checks the fields of the
 * side that the bytes come from, and makes those of the other. A move that stops changes no sum, so it can be repeated.
 * One that starts inside a block, and not where the last ended, reads the block's earlier data from memory.
 */
final class Signer {
    private static final int LARGEST_BLOCK = 4160;

    private final Memory memory;
    private final Trace trace;
    private final Translator translator;
    private final Span beneath = new Span();
    private final UnsafeBuffer field = new UnsafeBuffer(new byte[Long.BYTES]);
    private final UnsafeBuffer earlier = new UnsafeBuffer(new byte[LARGEST_BLOCK]);

    /** Finds the QP that a send queue belongs to. */
    IntFunction<@Nullable SignatureReports> senders = number -> null;

    /** A move, as it is handed from step to step. It has no responder if a send WQE names the key. */
    private record Move(
            Mkey key,
            SignatureFormat format,
            Span span,
            KeyUser user,
            @Nullable SignatureReports responder) {}

    private Obstacle obstacle = Obstacle.SIGNATURE;
    private long sum;

    Signer(Engine engine, Translator translator) {
        memory = engine.memory();
        trace = engine.trace();
        this.translator = translator;
    }

    /** Makes the wire's bytes of a span. Returns what prevents that, or null. */
    @Nullable
    Obstacle send(Span span, KeyUser user, @Nullable SignatureReports responder, MutableDirectBuffer to, int at) {
        Move move = moveOf(span, user, responder);
        boolean done = seek(move, false)
                && (move.format.intoField(span.address) < 0 ? sendData(move, to, at) : sendField(move, to, at));
        return end(move, done);
    }

    /** Takes the wire's bytes of a span. Returns what prevents that, or null. */
    @Nullable
    Obstacle receive(Span span, KeyUser user, @Nullable SignatureReports responder, DirectBuffer from, int at) {
        Move move = moveOf(span, user, responder);
        boolean done = seek(move, true)
                && (move.format.intoField(span.address) < 0
                        ? receiveData(move, from, at)
                        : receiveField(move, from, at));
        return end(move, done);
    }

    private static Move moveOf(Span span, KeyUser user, @Nullable SignatureReports responder) {
        Mkey key = Objects.requireNonNull(span.signatureKey);
        return new Move(key, Objects.requireNonNull(key.format), span, user, responder);
    }

    private @Nullable Obstacle end(Move move, boolean done) {
        if (!done) {
            return obstacle;
        }
        move.format.next = move.span.address + move.span.length;
        return null;
    }

    private boolean seek(Move move, boolean incoming) {
        SignatureFormat format = move.format;
        if (format.next == move.span.address && format.incoming == incoming) {
            return true;
        }
        if (!sumEarlier(move, format.memory)) {
            return false;
        }
        long memorySum = sum;
        if (!sumEarlier(move, format.wire)) {
            return false;
        }
        format.memorySum = memorySum;
        format.wireSum = sum;
        format.next = move.span.address;
        format.incoming = incoming;
        return true;
    }

    /** Leaves in {@link #sum} that of a domain's current block up to the span. */
    private boolean sumEarlier(Move move, @Nullable Blocks blocks) {
        SignatureFormat format = move.format;
        long end = format.dataBefore(move.span.address);
        if (blocks == null || (end % blocks.size == 0 && format.intoField(move.span.address) < 0)) {
            return true;
        }
        long start = (end - 1) / blocks.size * blocks.size;
        for (long data = start; data < end; ) {
            Blocks stored = format.memory;
            int bytes = (int) (stored == null ? end - data : Math.min(end - data, stored.size - data % stored.size));
            if (!read(move, format.inMemory(data), earlier, (int) (data - start), bytes)) {
                return false;
            }
            data += bytes;
        }
        sum = blocks.add(0, start, earlier, 0, (int) (end - start));
        return true;
    }

    private boolean sendData(Move move, MutableDirectBuffer to, int at) {
        SignatureFormat format = move.format;
        long data = format.dataBefore(move.span.address);
        int bytes = (int) move.span.length;
        if (!read(move, format.inMemory(data), to, at, bytes)) {
            return false;
        }
        Blocks stored = format.memory;
        if (stored != null) {
            long memorySum = stored.add(format.memorySum, data, to, at, bytes);
            if ((data + bytes) % stored.size == 0) {
                long block = data / stored.size;
                if (!readField(move, stored, block)) {
                    return false;
                }
                check(move, SignatureDomain.MEMORY, stored, block, fieldValue(), memorySum, format.checkedBits);
            }
            format.memorySum = memorySum;
        }
        if (format.wire != null) {
            format.wireSum = format.wire.add(format.wireSum, data, to, at, bytes);
        }
        return true;
    }

    private boolean sendField(Move move, MutableDirectBuffer to, int at) {
        SignatureFormat format = move.format;
        Blocks wire = Objects.requireNonNull(format.wire);
        long block = move.span.address / wire.stride();
        if (format.paired && !readField(move, Objects.requireNonNull(format.memory), block)) {
            return false;
        }
        field.putLong(
                0, merge(wire.field(block, format.wireSum), fieldValue(), format.copiedBits), ByteOrder.BIG_ENDIAN);
        to.putBytes(at, field, format.intoField(move.span.address), (int) move.span.length);
        return true;
    }

    private boolean receiveData(Move move, DirectBuffer from, int at) {
        SignatureFormat format = move.format;
        long data = format.dataBefore(move.span.address);
        int bytes = (int) move.span.length;
        Blocks stored = format.memory;
        long memorySum = stored == null ? 0 : stored.add(format.memorySum, data, from, at, bytes);
        long wireSum = format.wire == null ? 0 : format.wire.add(format.wireSum, data, from, at, bytes);
        if (!write(move, format.inMemory(data), from, at, bytes)) {
            return false;
        }
        if (stored != null && !format.paired && (data + bytes) % stored.size == 0) {
            long block = data / stored.size;
            if (!writeField(move, stored, block, stored.field(block, memorySum))) {
                return false;
            }
        }
        format.memorySum = memorySum;
        format.wireSum = wireSum;
        return true;
    }

    /** A field may come in parts. Where a message starts within one, only the bytes that it brings count. */
    private boolean receiveField(Move move, DirectBuffer from, int at) {
        SignatureFormat format = move.format;
        Blocks wire = Objects.requireNonNull(format.wire);
        int into = format.intoField(move.span.address);
        int bytes = (int) move.span.length;
        field.putBytes(into, from, at, bytes);
        long bits = -1L << ((Long.BYTES - bytes) * Byte.SIZE) >>> (into * Byte.SIZE);
        SignatureFormat.Part arrived = format.partBefore(move.span.address).with(fieldValue(), bits);
        if (into + bytes < wire.guard.fieldBytes()) {
            format.keepPart(move.span.address, bytes, arrived);
            return true;
        }
        long block = move.span.address / wire.stride();
        if (format.paired) {
            Blocks stored = Objects.requireNonNull(format.memory);
            long made = stored.field(block, format.memorySum);
            if (!writeField(move, stored, block, merge(made, arrived.value(), format.copiedBits & arrived.bits()))) {
                return false;
            }
        }
        check(
                move,
                SignatureDomain.WIRE,
                wire,
                block,
                arrived.value(),
                format.wireSum,
                format.checkedBits & arrived.bits());
        format.forgetPart(move.span.address);
        return true;
    }

    static long merge(long rest, long taken, long takenBits) {
        return (rest & ~takenBits) | (taken & takenBits);
    }

    private void check(Move move, int domain, Blocks blocks, long block, long found, long blockSum, long checkedBits) {
        long due = blocks.field(block, blockSum);
        int syndrome = blocks.compare(found, due, checkedBits);
        if (syndrome == 0) {
            return;
        }
        SignatureReports qp = move.responder != null ? move.responder : senders.apply(move.user.number());
        boolean reported = move.key.countsSignatureError();
        long offset = (block + 1) * blocks.stride() - 1;
        if (trace.wants(Topic.FAULT)) {
            SignatureFailed.Report silence =
                    move.key.toldOfError ? SignatureFailed.Report.NOT_THE_FIRST : SignatureFailed.Report.NOT_ARMED;
            trace.emit(new SignatureFailed(
                    qp == null ? move.user.number() : qp.number(),
                    move.span.key,
                    domain,
                    syndrome,
                    blocks.guard.isDif(),
                    block,
                    offset,
                    found,
                    due,
                    reported ? SignatureFailed.Report.BY_CQE : silence));
        }
        if (reported && qp != null) {
            qp.onSignatureError(
                    new BadBlock(move.span.key, domain, syndrome, offset, found, due), move.responder == null);
        }
    }

    private long fieldValue() {
        return field.getLong(0, ByteOrder.BIG_ENDIAN);
    }

    private boolean readField(Move move, Blocks stored, long block) {
        field.putLong(0, 0);
        return read(move, stored.fieldOffset(block), field, 0, stored.guard.fieldBytes());
    }

    private boolean writeField(Move move, Blocks stored, long block, long value) {
        field.putLong(0, value, ByteOrder.BIG_ENDIAN);
        return write(move, stored.fieldOffset(block), field, 0, stored.guard.fieldBytes());
    }

    private boolean read(Move move, long offset, MutableDirectBuffer to, int at, int bytes) {
        for (int done = 0; done < bytes; done += (int) beneath.length) {
            if (!find(move, Right.LOCAL_READ, offset + done, bytes - done)) {
                return false;
            }
            if (beneath.place == Span.ON_CARD) {
                beneath.card().read((int) beneath.address, to, at + done, (int) beneath.length);
            } else if (beneath.place != Span.IN_HOST) {
                to.setMemory(at + done, (int) beneath.length, (byte) 0);
            } else if (!memory.read(beneath.address, to, at + done, (int) beneath.length)) {
                return blockedBy(Obstacle.UNMAPPED);
            }
        }
        return true;
    }

    private boolean write(Move move, long offset, DirectBuffer from, int at, int bytes) {
        for (int done = 0; done < bytes; done += (int) beneath.length) {
            if (!find(move, Right.LOCAL_WRITE, offset + done, bytes - done)) {
                return false;
            }
            if (beneath.place == Span.ON_CARD) {
                beneath.card().write((int) beneath.address, from, at + done, (int) beneath.length);
            } else if (beneath.place == Span.IN_HOST) {
                if (trace.wants(Topic.PAYLOAD)) {
                    trace.emit(new PayloadWritten(beneath.address, (int) beneath.length));
                }
                if (!memory.publish(beneath.address, from, at + done, (int) beneath.length)) {
                    return blockedBy(Obstacle.UNMAPPED);
                }
            }
        }
        return true;
    }

    private boolean find(Move move, Right right, long offset, int bytes) {
        beneath.place = Span.UNDER_KEY;
        beneath.length = bytes;
        Obstacle found = translator.beneath(move.span, move.user, right, offset, beneath);
        return found == null || blockedBy(found);
    }

    private boolean blockedBy(Obstacle found) {
        obstacle = found;
        return false;
    }
}
