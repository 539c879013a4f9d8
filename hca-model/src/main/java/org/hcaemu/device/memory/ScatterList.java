package org.hcaemu.device.memory;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.trace.KeyAccess;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.trace.WqeAnnounced;

/** The pieces of one message in local memory, as a WQE lists them. Offsets count through all the pieces. */
public final class ScatterList {
    private static final int MAX_SPANS = 64;

    private static final class Piece {
        boolean inline;
        int key;

        /** For an inline piece, its offset in the WQE. */
        long address;

        long length;
    }

    private final KeyedMemory memory;
    private final DirectBuffer wqe;
    private Piece[] pieces = {new Piece()};
    private int count;
    private long length;

    /** A list whose inline pieces lie in this copy of a WQE. */
    public ScatterList(KeyedMemory memory, DirectBuffer wqe) {
        this.memory = memory;
        this.wqe = wqe;
    }

    public void clear() {
        count = 0;
        length = 0;
    }

    public void add(int key, long address, long bytes) {
        add(false, key, address, bytes);
    }

    public void addInline(int offsetInWqe, int bytes) {
        add(true, 0, offsetInWqe, bytes);
    }

    private void add(boolean inline, int key, long address, long bytes) {
        if (count == pieces.length) {
            pieces = Arrays.copyOf(pieces, count + 1);
            pieces[count] = new Piece();
        }
        Piece piece = pieces[count++];
        piece.inline = inline;
        piece.key = key;
        piece.address = address;
        piece.length = bytes;
        length += bytes;
    }

    /** The bytes of all pieces together. */
    public long length() {
        return length;
    }

    public int count() {
        return count;
    }

    public long lengthOf(int piece) {
        return pieces[piece].length;
    }

    public boolean hasInline() {
        for (int i = 0; i < count; i++) {
            if (pieces[i].inline) {
                return true;
            }
        }
        return false;
    }

    /** Checks every piece against its key, and moves nothing. */
    public KeyFault check(KeyUser user, KeyAccess access) {
        KeyFault fault = KeyFault.NONE;
        for (int i = 0; i < count && fault == KeyFault.NONE; i++) {
            Piece piece = pieces[i];
            fault = piece.inline ? fault : memory.check(user, access, piece.key, piece.address, piece.length);
        }
        return fault;
    }

    /** Wraps {@code view} around bytes of the message: in place if they are contiguous, else in {@code spare}. */
    public KeyFault view(KeyUser user, long offset, int bytes, DirectBuffer view, MutableDirectBuffer spare) {
        if (bytes > 0) {
            int i = 0;
            long skip = offset;
            while (skip >= pieces[i].length) {
                skip -= pieces[i++].length;
            }
            Piece piece = pieces[i];
            if (skip + bytes <= piece.length) {
                return view(user, piece, skip, bytes, view, spare);
            }
        }
        view.wrap(spare, 0, bytes);
        return read(user, offset, spare, 0, bytes);
    }

    private KeyFault view(
            KeyUser user, Piece piece, long skip, int bytes, DirectBuffer view, MutableDirectBuffer spare) {
        if (piece.inline) {
            view.wrap(wqe, (int) (piece.address + skip), bytes);
            return KeyFault.NONE;
        }
        return memory.view(user, KeyAccess.LOCAL_READ, piece.key, piece.address + skip, bytes, view, spare);
    }

    /** Gathers bytes of the message, which must lie within its length. */
    public KeyFault read(KeyUser user, long offset, MutableDirectBuffer to, int index, int bytes) {
        KeyFault fault = KeyFault.NONE;
        long skip = offset;
        for (int i = 0, done = 0; done < bytes && fault == KeyFault.NONE; i++) {
            Piece piece = pieces[i];
            int step = (int) Math.max(0, Math.min(bytes - done, piece.length - skip));
            if (!piece.inline) {
                fault = memory.read(
                        user, KeyAccess.LOCAL_READ, piece.key, piece.address + skip, to, index + done, step);
            } else if (step > 0) {
                to.putBytes(index + done, wqe, (int) (piece.address + skip), step);
            }
            skip = Math.max(0, skip - piece.length);
            done += step;
        }
        return fault;
    }

    /** Scatters bytes of the message, which must lie within its length. No piece may be inline. */
    public KeyFault write(KeyUser user, long offset, DirectBuffer from, int index, int bytes) {
        KeyFault fault = KeyFault.NONE;
        long skip = offset;
        for (int i = 0, done = 0; done < bytes && fault == KeyFault.NONE; i++) {
            Piece piece = pieces[i];
            int step = (int) Math.max(0, Math.min(bytes - done, piece.length - skip));
            fault = memory.write(
                    user, KeyAccess.LOCAL_WRITE, piece.key, piece.address + skip, from, index + done, step);
            skip = Math.max(0, skip - piece.length);
            done += step;
        }
        return fault;
    }

    /** The host memory behind the pieces that are not inline, for the trace. */
    public List<WqeAnnounced.Span> locate(KeyUser user) {
        List<WqeAnnounced.Span> spans = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            if (!pieces[i].inline) {
                memory.locate(user, pieces[i].key, pieces[i].address, pieces[i].length, spans, MAX_SPANS);
            }
        }
        return spans;
    }
}
