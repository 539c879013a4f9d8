package org.hcaemu.cli.decode;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A line that says what the dump after it is. Shapes are recognised without one; it settles what bytes alone can't.
 *
 * @param text the line, with the next one if it may have been wrapped
 * @param words the line without times and punctuation
 * @param start where in the line the telling words start
 */
record Announcement(Kind kind, String text, String words, int start, int end, long line) {
    enum Kind {
        CQE,
        WQE,
        COMMAND_ENTRY,
        COMMAND_DATA
    }

    private static final int REST = 200;

    private static final Pattern WORDS = Pattern.compile(
            "(got completion with error:|dump error cqe|error cqe(?: on cqn|:)|wc error: \\d+, message|cqe dump:"
                    + "|dump cqe for cqn(?: 0x\\p{XDigit}+:)?)"
                    + "|(wqe dump:|dump wqe (?:at(?: (?:0x)?\\p{XDigit}+)?|index))"
                    + "|dump command (data )?[\\w ]{1,60}\\(0x");

    private static final Pattern PROMISE = Pattern.compile("(?:with error:|dump error cqe|for cqn 0x\\w+:|wqe at 0x\\w+"
            + "|wqe dump: wq size .*len: \\d+|\\) (?:in|out)put) *$");

    static @Nullable Announcement in(String line, long number) {
        if (!line.contains("cqe") && !line.contains("error:") && !line.contains("dump")) {
            return null;
        }
        Matcher words = WORDS.matcher(line);
        if (!words.find()) {
            return null;
        }
        Kind command = words.group(3) == null ? Kind.COMMAND_ENTRY : Kind.COMMAND_DATA;
        Kind kind = words.group(1) != null ? Kind.CQE : words.group(2) != null ? Kind.WQE : command;
        return new Announcement(
                kind,
                line.substring(0, Math.min(line.length(), words.end() + REST)),
                RowPrefix.wordsOf(line),
                words.start(),
                words.end(),
                number);
    }

    Announcement continuedBy(String next) {
        return new Announcement(
                kind, text + " " + next.substring(0, Math.min(next.length(), REST)), words, start, end, line);
    }

    /** Whether this line comes from the speaker of a row. */
    boolean isBy(String speaker) {
        return (words + " ").startsWith(speaker + " ");
    }

    /** Whether drivers always print a dump after these words. */
    boolean promisesDump() {
        return PROMISE.matcher(text).find();
    }

    /** The decimal or 0x number that follows these words, or -1. */
    long number(String lead) {
        Matcher number = Pattern.compile(lead + "[ >]*(?:0x(\\p{XDigit}{1,8})|(\\d{1,9}))\\b")
                .matcher(text);
        if (!number.find()) {
            return -1;
        }
        return number.group(1) != null ? Long.parseLong(number.group(1), 16) : Long.parseLong(number.group(2));
    }
}
