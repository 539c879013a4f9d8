package org.hcaemu.cli.decode;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What stands before a row, less what changes from one line to the next.
 *
 * @param speaker its words, which tell one host's or rank's lines from another's
 * @param label its last word, if that may be an offset; else empty
 * @param notation what the label's form says of it
 */
record RowPrefix(String speaker, String label, Notation notation) {
    enum Notation {
        HEX,
        /** As od prints offsets unless it is told otherwise; or else a line number. */
        OCTAL,
        /** It could as well be a rank, as {@code srun --label} prints it, a line number, or a host such as c001. */
        HEX_OR_NAME
    }

    private static final int LONGEST = 400;
    private static final Pattern TIME =
            Pattern.compile("(?<![\\d:])\\d\\d?:\\d\\d:\\d\\d(?:[.,]\\d+|:\\d{3}(?![\\w:]))?z?(?:[+-]\\d\\d:?\\d\\d)?"
                    + "|(?<![\\w.])(?:\\d+\\.\\d{3,}|1\\d{9}(?:\\d{3})*(?![\\w:]))(?![\\d.])");
    private static final Pattern LABEL = Pattern.compile("(?<![\\w.-])(?:(?:0x)?(\\p{XDigit}{1,16})h?(?: <[^>]*>)?:"
            + "|(?:0x)?(\\p{XDigit}{3,16}) +\\|?|\\[0x(\\p{XDigit}{1,16})]:?) *$");

    RowPrefix(String speaker) {
        this(speaker, "", Notation.HEX);
    }

    static RowPrefix of(String text, int width) {
        String timeless = TIME.matcher(text.substring(Math.max(0, text.length() - LONGEST)))
                .replaceAll("|");
        Matcher label = LABEL.matcher(timeless);
        if (!label.find()) {
            return new RowPrefix(words(timeless));
        }
        String digits =
                label.group(1) != null ? label.group(1) : label.group(2) != null ? label.group(2) : label.group(3);
        return new RowPrefix(words(timeless.substring(0, label.start())), digits, notationOf(label, digits, width));
    }

    private static Notation notationOf(Matcher label, String digits, int width) {
        if (label.group().contains("0x")) {
            return Notation.HEX;
        }
        // The offsets of hexdump have seven digits too, but only before 16-bit words.
        if (label.group(2) != null && width != 2 * Short.BYTES && digits.matches("0[0-7]{6}")) {
            return Notation.OCTAL;
        }
        boolean address = digits.length() == HexRow.DWORD || digits.length() == HexRow.QWORD;
        return address && !digits.matches("[1-9]\\d*") ? Notation.HEX : Notation.HEX_OR_NAME;
    }

    /** The words of the start of a line, with single spaces between them. */
    static String wordsOf(String line) {
        return words(TIME.matcher(line.substring(0, Math.min(line.length(), LONGEST)))
                .replaceAll("|"));
    }

    private static String words(String text) {
        StringBuilder words = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            if (HexRow.isWordPart(text.charAt(i))) {
                boolean starts = !words.isEmpty() && !HexRow.isWordPart(text.charAt(i - 1));
                words.append(starts ? " " : "").append(text.charAt(i));
            }
        }
        return words.toString();
    }

    boolean hasLabel() {
        return !label.isEmpty();
    }

    long offset() {
        return offsetOf(label);
    }

    /** The offset that a word in this label's notation stands for, or -1. */
    long offsetOf(String word) {
        try {
            return Long.parseUnsignedLong(word, radix());
        } catch (NumberFormatException noOffset) {
            return -1;
        }
    }

    /** The prefix of this speaker's row at another offset. */
    RowPrefix at(long offset) {
        return new RowPrefix(speaker, Long.toUnsignedString(offset, radix()), notation);
    }

    private int radix() {
        return notation == Notation.OCTAL ? 8 : 16;
    }

    boolean mayBeRank() {
        return notation != Notation.HEX;
    }

    /** This prefix with its label taken as part of the speaker's name. */
    RowPrefix withoutOffset() {
        return new RowPrefix((speaker + " " + label).strip());
    }

    /** Whether one speaker is the other's end, as when a mail program broke the line within it. */
    boolean resembles(String other) {
        return speaker.isEmpty()
                || other.isEmpty()
                || (" " + speaker).endsWith(" " + other)
                || other.endsWith(" " + speaker);
    }
}
