package org.hcaemu.cli.decode;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What stands before a row, less what changes from one line to the next.
 *
 * @param speaker its words, which tell one host's or rank's lines from another's
 * @param label its last word, if that may be an offset; else empty
 */
record RowPrefix(String speaker, String label) {
    private static final int LONGEST = 400;
    private static final Pattern TIME =
            Pattern.compile("(?<![\\d:])\\d\\d?:\\d\\d:\\d\\d(?:[.,]\\d+)?z?(?:[+-]\\d\\d:?\\d\\d)?"
                    + "|(?<![\\w.])\\d+\\.\\d{3,}(?![\\d.])");
    private static final Pattern LABEL = Pattern.compile("(?<![\\w.-])(?:(?:0x)?(\\p{XDigit}{1,16})h?(?: <[^>]*>)?:"
            + "|(?:0x)?(\\p{XDigit}{3,16}) +\\|?|\\[0x(\\p{XDigit}{1,16})]:?) *$");

    static RowPrefix of(String text) {
        String timeless = TIME.matcher(text.substring(Math.max(0, text.length() - LONGEST)))
                .replaceAll("|");
        Matcher label = LABEL.matcher(timeless);
        if (!label.find()) {
            return new RowPrefix(words(timeless), "");
        }
        String digits =
                label.group(1) != null ? label.group(1) : label.group(2) != null ? label.group(2) : label.group(3);
        return new RowPrefix(words(timeless.substring(0, label.start())), digits);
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
        return HexFormat.fromHexDigitsToLong(label);
    }

    /** Whether the label could as well be a rank, as {@code srun --label} prints it, or a line number. */
    boolean mayBeRank() {
        return hasLabel() && label.replaceAll("\\d", "").isEmpty();
    }

    /** This prefix with its label taken as part of the speaker's name. */
    RowPrefix withoutOffset() {
        return new RowPrefix((speaker + " " + label).strip(), "");
    }

    /** Whether one speaker is the other's end, as when a mail program broke the line within it. */
    boolean resembles(String other) {
        return speaker.isEmpty()
                || other.isEmpty()
                || (" " + speaker).endsWith(" " + other)
                || other.endsWith(" " + speaker);
    }
}
