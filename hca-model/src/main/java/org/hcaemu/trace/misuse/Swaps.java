package org.hcaemu.trace.misuse;

import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.trace.Bytes;

/** The ways in which a little-endian driver gets a value wrong. */
final class Swaps {
    private Swaps() {}

    /** The first eight bytes of a doorbell or a WQE, with both dwords, either dword, or the whole qword swapped. */
    static List<Bytes> ofDoorbell(Bytes bytes) {
        int first = bytes.buffer().getInt(0);
        int second = bytes.buffer().getInt(Integer.BYTES);
        return List.of(
                pair(Integer.reverseBytes(first), Integer.reverseBytes(second)),
                pair(first, Integer.reverseBytes(second)),
                pair(Integer.reverseBytes(first), second),
                pair(Integer.reverseBytes(second), Integer.reverseBytes(first)));
    }

    private static Bytes pair(int first, int second) {
        UnsafeBuffer buffer = new UnsafeBuffer(new byte[Long.BYTES]);
        buffer.putInt(0, first);
        buffer.putInt(Integer.BYTES, second);
        return Bytes.copyOf(buffer, 0, Long.BYTES);
    }

    /** Whether a 24-bit field holds what is left of another value after a swap of its dword, or of its three bytes. */
    static boolean is24(int seen, int meant) {
        int swapped = Integer.reverseBytes(meant);
        return seen != meant && seen != 0 && (seen == Wrapping.to24(swapped) || seen == swapped >>> Byte.SIZE);
    }
}
