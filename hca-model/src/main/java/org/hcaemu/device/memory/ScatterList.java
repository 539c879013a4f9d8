package org.hcaemu.device.memory;

import java.util.Arrays;

/** The pieces of one message, as a WQE or a packet's header lists them. */
public final class ScatterList {
    /** Bytes under a key, or inline in the WQE. */
    static final class Piece {
        boolean inline;
        int key;
        /** For an inline piece, its offset in the WQE. */
        long address;

        long length;
    }

    private Piece[] pieces = {new Piece()};
    private int count;
    private long length;

    ScatterList() {}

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

    Piece get(int index) {
        return pieces[index];
    }
}
