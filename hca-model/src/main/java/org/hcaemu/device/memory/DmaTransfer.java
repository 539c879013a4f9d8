package org.hcaemu.device.memory;

import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.Extents;
import org.hcaemu.bus.Memory;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.trace.PayloadWritten;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.trace.WqeAnnounced;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over the bytes of one message. It finds them a span at a time, and keeps no translation, so it notices a key
 * that is invalidated or changed in the middle of the message. When a move stops short, the cursor stays at the first
 * byte that did not move, and can go on from there once the cause is gone. A move of no bytes checks nothing.
 */
public final class DmaTransfer {
    /** How a move ends. */
    public enum End {
        DONE,
        /** A key, or the platform, does not allow it. */
        REFUSED,
        /** The keys allow it, but the page at the cursor is absent, and the transfer is {@link #pageable}. */
        ABSENT
    }

    private static final int MAX_LOCATED = 64;
    private static final int LONGEST_LOCATED = 1 << 30;
    private static final KeyUser NOBODY = new KeyUser(QueueKind.SEND, 0, 0, false);

    /** The message. Change it only before {@link #begin}. */
    public final ScatterList pieces = new ScatterList();

    private final Memory memory;
    private final Trace trace;
    private final Translator translator;
    private final KeyedMemory reporter;
    private final DirectBuffer wqe;
    private final Span span = new Span();
    private KeyUser user = NOBODY;
    private Right right = Right.LOCAL_READ;
    private Obstacle obstacle = Obstacle.UNKNOWN_KEY;
    private boolean pageable;

    private @Nullable SignatureReports responder;

    // The cursor: the bytes of the message before it, and its place, which may lie past the end of that piece.
    private long offset;
    private int index;
    private long intoPiece;

    DmaTransfer(Engine engine, Translator translator, KeyedMemory reporter, DirectBuffer wqe) {
        memory = engine.memory();
        trace = engine.trace();
        this.translator = translator;
        this.reporter = reporter;
        this.wqe = wqe;
    }

    /** Names the QP that receives or serves this cursor's messages, and so is told of their signature errors. */
    public DmaTransfer forResponder(SignatureReports qp) {
        responder = qp;
        return this;
    }

    /** Starts on a message that is one range of a key. */
    public DmaTransfer begin(KeyUser newUser, Right needed, int key, long address, long length) {
        pieces.clear();
        pieces.add(key, address, length);
        return begin(newUser, needed, 0);
    }

    /** Starts on {@link #pieces}, at an offset of the message. */
    @SuppressWarnings("ReferenceEquality") // storing a reference costs the collector's barrier, and these seldom change
    public DmaTransfer begin(KeyUser newUser, Right needed, long start) {
        if (user != newUser) {
            user = newUser;
        }
        if (right != needed) {
            right = needed;
        }
        offset = start;
        index = 0;
        intoPiece = start;
        return this;
    }

    /** From now on an absent page is no refusal, as the user can wait for it. */
    public DmaTransfer pageable() {
        pageable = true;
        return this;
    }

    /** Whether the last move that was not done ended {@link End#ABSENT}. */
    public boolean isAbsent() {
        return pageable && obstacle == Obstacle.ABSENT_PAGE;
    }

    /** Moves the cursor to an offset of the message. */
    public void seek(long start) {
        begin(user, right, start);
    }

    /** The bytes of the message before the cursor. */
    public long offset() {
        return offset;
    }

    public long remaining() {
        return pieces.length() - offset;
    }

    /** What stopped the last move that was not done. */
    public Obstacle obstacle() {
        return obstacle;
    }

    /** Whether the last move stopped at a key that is gone, within one that is good: a window without its region. */
    public boolean lostInnerKey() {
        return span.isInner && obstacle.isInvalidKey();
    }

    /** Gathers the next bytes, which the message must have. */
    public End read(MutableDirectBuffer to, int at, int bytes) {
        for (int done = 0; done < bytes; done += (int) pass()) {
            if (!find(bytes - done) || !load(to, at + done)) {
                return stop(bytes - done);
            }
        }
        return End.DONE;
    }

    /** As {@link #read}, but wraps {@code view} around the bytes: in place if they are one span, else in the spare. */
    public End view(int bytes, DirectBuffer view, MutableDirectBuffer spare) {
        if (bytes > 0 && find(bytes) && span.length == bytes && wrap(view)) {
            pass();
            return End.DONE;
        }
        view.wrap(spare, 0, bytes);
        return read(spare, 0, bytes);
    }

    /** Scatters to the next bytes, which the message must have, and none of which may be inline. */
    public End write(DirectBuffer from, int at, int bytes) {
        for (int done = 0; done < bytes; done += (int) pass()) {
            if (!find(bytes - done) || !store(from, at + done)) {
                return stop(bytes - done);
            }
        }
        return End.DONE;
    }

    /**
     * Lengthens a {@link #view} by up to so many more units of its size, as far as they lie right after it. Returns how
     * many that is. Whatever stops it is left for the next move to meet.
     */
    public int extend(DirectBuffer view, int units) {
        int unit = view.capacity();
        long start = offset;
        // Pages that are no neighbours mostly show at once, so the first list is short.
        int added = memory.extend(view, list(unit));
        if (added == unit) {
            added += memory.extend(view, list((units - 1) * unit));
        }
        int whole = keepWhole(start, added, unit);
        view.wrap(view, 0, (whole + 1) * unit);
        return whole;
    }

    /** As {@link #extend}, for a unit that lies at the start of a spare buffer. The others are copied after it. */
    public int gather(MutableDirectBuffer spare, int unit, int units) {
        long start = offset;
        Extents from = list(units * unit);
        int next = 0;
        while (next < from.count()
                && memory.read(from.address(next), spare, unit + from.offset(next), from.length(next))) {
            next++;
        }
        return keepWhole(start, from.offset(next), unit);
    }

    /**
     * Scatters the followers of a packet that has just been scattered, and makes it the last of those that were. It
     * stops at anything but plain host memory, and before the message's last byte.
     */
    public void absorb(Packet train) {
        int unit = train.payload.capacity();
        long start = offset;
        Extents to = list(unit * (int) Math.min(train.followers, (remaining() - 1) / unit));
        for (int i = 0; trace.wants(Topic.PAYLOAD) && i < to.count(); i++) {
            trace.emit(new PayloadWritten(to.address(i), to.length(i)));
        }
        int whole = keepWhole(start, memory.scatter(train.cargo, unit, to), unit);
        if (whole > 0) {
            train.skip(whole);
        }
    }

    /** Passes the next bytes, as far as they are plain host memory and fit one list. */
    private Extents list(int bytes) {
        translator.extents.clear();
        for (long left = bytes; left > 0 && !translator.extents.isFull(); left -= pass()) {
            span.beyond = 0;
            if (!find(left) || span.place != Span.IN_HOST) {
                break;
            }
            translator.list(span, right);
        }
        return translator.extents;
    }

    /** Moves to the end of the last whole unit within so many bytes of an offset, and returns the number of units. */
    private int keepWhole(long start, int bytes, int unit) {
        int whole = bytes / unit;
        if (offset != start + (long) whole * unit) {
            seek(start + (long) whole * unit);
        }
        return whole;
    }

    /** Checks the whole of each piece against its key, and moves nothing. The cursor ends at the message's start. */
    public End check() {
        begin(user, right, 0);
        for (long left = remaining(); left > 0; left = remaining()) {
            if (!find(left)) {
                return stop(left);
            }
            span.length = pieces.get(index).length;
            pass();
        }
        begin(user, right, 0);
        return End.DONE;
    }

    /** Whether the keys allow the next bytes. The trace hears nothing of it. */
    public boolean allows(int bytes) {
        return bytes == 0 || find(bytes) || isAbsent();
    }

    /** For the trace: the host memory from the cursor on, as far as each piece can be translated now. */
    public List<WqeAnnounced.Span> locate() {
        List<WqeAnnounced.Span> spans = new ArrayList<>(pieces.count());
        for (; remaining() > 0 && spans.size() < MAX_LOCATED; pass()) {
            if (find(remaining()) && span.place == Span.IN_HOST) {
                spans.add(new WqeAnnounced.Span(span.address, (int) Math.min(span.length, LONGEST_LOCATED)));
            } else {
                span.length = pieces.get(index).length - intoPiece;
            }
        }
        return spans;
    }

    /** Finds the span at the cursor. All the wanted bytes that lie in its piece must be within the key's range. */
    private boolean find(long wanted) {
        ScatterList.Piece piece = pieces.get(index);
        while (intoPiece >= piece.length) {
            intoPiece -= piece.length;
            piece = pieces.get(++index);
        }
        span.place = piece.inline ? Span.IN_WQE : Span.UNDER_KEY;
        span.isInner = false;
        span.key = piece.key;
        span.address = piece.address + intoPiece;
        span.length = Math.min(wanted, piece.length - intoPiece);
        Obstacle found = piece.inline ? null : translator.translate(user, right, span);
        return found == null || blockedBy(found);
    }

    /** Moves the cursor past the span, and returns its length. */
    private long pass() {
        offset += span.length;
        intoPiece += span.length;
        return span.length;
    }

    private boolean wrap(DirectBuffer view) {
        if (span.place == Span.IN_WQE) {
            view.wrap(wqe, (int) span.address, (int) span.length);
            return true;
        }
        return span.place == Span.IN_HOST && memory.view(span.address, (int) span.length, view);
    }

    private boolean load(MutableDirectBuffer to, int at) {
        int length = (int) span.length;
        if (span.place == Span.IN_HOST) {
            return memory.read(span.address, to, at, length) || blockedBy(Obstacle.UNMAPPED);
        }
        if (span.place == Span.IN_WQE) {
            to.putBytes(at, wqe, (int) span.address, length);
        } else if (span.place == Span.ON_CARD) {
            span.card().read((int) span.address, to, at, length);
        } else if (span.place == Span.SIGNED) {
            return passes(reporter.signer.send(span, user, responder, to, at));
        } else {
            to.setMemory(at, length, (byte) 0);
        }
        return true;
    }

    /** Programs poll the last byte of an RDMA WRITE, so it must not be seen before the others. */
    private boolean store(DirectBuffer from, int at) {
        if (span.place != Span.IN_HOST) {
            if (span.place == Span.ON_CARD) {
                span.card().write((int) span.address, from, at, (int) span.length);
            }
            return span.place != Span.SIGNED || passes(reporter.signer.receive(span, user, responder, from, at));
        }
        if (trace.wants(Topic.PAYLOAD)) {
            trace.emit(new PayloadWritten(span.address, (int) span.length));
        }
        return memory.publish(span.address, from, at, (int) span.length) || blockedBy(Obstacle.UNMAPPED);
    }

    private boolean passes(@Nullable Obstacle found) {
        return found == null || blockedBy(found);
    }

    private boolean blockedBy(Obstacle found) {
        obstacle = found;
        return false;
    }

    /**
     * The trace hears of the bytes that have no memory. If a key refuses them, it hears of all that was asked of it.
     */
    private End stop(long wanted) {
        ScatterList.Piece piece = pieces.get(index);
        if (isAbsent()) {
            reporter.note(new Absence(right, piece.key, piece.address, piece.length, intoPiece, offset));
            return End.ABSENT;
        }
        boolean whole =
                obstacle != Obstacle.NO_TRANSLATION && obstacle != Obstacle.UNMAPPED && right != Right.LOCAL_WRITE;
        long length = whole ? piece.length : Math.min(wanted, piece.length - intoPiece);
        reporter.report(user, right, piece.key, piece.address + (whole ? 0 : intoPiece), length, obstacle);
        return End.REFUSED;
    }
}
