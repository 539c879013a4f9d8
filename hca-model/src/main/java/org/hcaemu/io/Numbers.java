package org.hcaemu.io;

import java.util.Locale;
import java.util.OptionalLong;

/** Whole numbers as users write them, in options, requests and files alike. */
public final class Numbers {
    private Numbers() {}

    /** An unsigned number of at most 64 bits: decimal, {@code 0x} or {@code 0b}, with or without underscores. */
    public static OptionalLong parse(String text) {
        String word = text.toLowerCase(Locale.ROOT).replace("_", "");
        int radix = word.startsWith("0x") ? 16 : word.startsWith("0b") ? 2 : 10;
        try {
            return OptionalLong.of(Long.parseUnsignedLong(word, radix == 10 ? 0 : 2, word.length(), radix));
        } catch (NumberFormatException e) {
            return OptionalLong.empty();
        }
    }
}
