package org.hcaemu.cli.decode;

import java.util.List;
import org.hcaemu.trace.Bytes;

/** How a dump's bytes stand to memory. A program that prints memory as numbers reverses the bytes of each. */
enum WordOrder {
    AS_IN_MEMORY(1, ""),
    SWAPPED_DWORDS(Integer.BYTES, "dword"),
    SWAPPED_QWORDS(Long.BYTES, "64-bit word"),
    SWAPPED_HALVES(Short.BYTES, "16-bit word");

    private final int size;
    private final String word;

    WordOrder(int size, String word) {
        this.size = size;
        this.word = word;
    }

    /** The orders that rows of words of this many digits may be in, the likeliest first. */
    static List<WordOrder> candidates(int width) {
        return switch (width) {
            case HexRow.QWORD -> List.of(AS_IN_MEMORY, SWAPPED_QWORDS, SWAPPED_DWORDS);
            case 2 * Short.BYTES -> List.of(AS_IN_MEMORY, SWAPPED_HALVES, SWAPPED_DWORDS);
            default -> List.of(AS_IN_MEMORY, SWAPPED_DWORDS);
        };
    }

    Bytes restore(Bytes printed) {
        byte[] from = printed.toArray();
        byte[] to = from.clone();
        for (int i = 0; i < from.length - from.length % size; i++) {
            to[i] = from[i ^ (size - 1)];
        }
        return Bytes.copyOf(to);
    }

    String remark() {
        return "The dump is byte-swapped: each " + word
                + " was printed as a little-endian number. It is decoded in memory order.";
    }
}
