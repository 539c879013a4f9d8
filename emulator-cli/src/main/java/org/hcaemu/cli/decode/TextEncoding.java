package org.hcaemu.cli.decode;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells text from raw bytes, and UTF-16 from the encodings that ASCII is part of. */
final class TextEncoding {
    /** Fewer characters of UTF-16 could be a small structure's bytes. */
    private static final int SHORTEST_UNMARKED = 8;

    private TextEncoding() {}

    /** The encoding to read an input in, given its start; or null if it is no text. */
    static @Nullable Charset of(byte[] head) {
        for (Charset charset : List.of(StandardCharsets.UTF_16LE, StandardCharsets.UTF_16BE)) {
            String text = new String(head, charset);
            if ((text.startsWith("\ufeff") || looksWide(text)) && !isBinary(text)) {
                return charset;
            }
        }
        return isBinary(new String(head, StandardCharsets.UTF_8)) ? null : StandardCharsets.UTF_8;
    }

    /** Whether a quarter is printable ASCII, which pairs of bytes in another encoding never are. */
    private static boolean looksWide(String text) {
        int printable = 0;
        for (int i = 0; i < text.length(); i++) {
            printable += text.charAt(i) >= ' ' && text.charAt(i) <= '~' ? 1 : 0;
        }
        return printable >= SHORTEST_UNMARKED && printable * 4 >= text.length() && text.indexOf(0) < 0;
    }

    /** Logs have a stray NUL after a crash, and any language's letters; structures have many control characters. */
    private static boolean isBinary(String text) {
        int controls = 0;
        int undecoded = 0;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            controls += c < ' ' && "\t\n\r\f\033".indexOf(c) < 0 ? 1 : 0;
            undecoded += c == '\ufffd' ? 1 : 0;
        }
        boolean linesInOtherEncoding = controls == 0 && text.contains("\n");
        return !linesInOtherEncoding && (controls + undecoded) * 5 > text.length();
    }
}
