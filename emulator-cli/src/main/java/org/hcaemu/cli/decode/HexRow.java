package org.hcaemu.cli.decode;

import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A run of hex words of one width, within a line.
 *
 * @param before the line's text from the previous row, or from its start
 * @param width the digits of each word, or {@link #STREAM}
 * @param first whether it is the line's first row
 * @param end where it ends in the line
 */
record HexRow(String before, String digits, int width, boolean first, int end) {
    /** The width of words that are too long to be numbers: bytes in memory order. */
    static final int STREAM = 0;

    /** The digits of a whole row, as every driver prints it. */
    static final int WHOLE = 32;

    static final int WHOLE_BYTES = WHOLE / 2;

    static final int BYTE = 2;
    static final int DWORD = 8;
    static final int QWORD = 16;

    boolean isWhole() {
        return digits.length() >= WHOLE;
    }

    /**
     * The next row of a line in lower case. One that is shorter than 16 bytes is often just a number.
     *
     * @param from where the row's prefix starts
     * @param start where the search starts
     */
    static @Nullable HexRow find(String line, int from, int start) {
        for (int at = start; at < line.length(); at++) {
            char c = line.charAt(at);
            if ((HexFormat.isHexDigit(c) || c == '\\') && startsWord(line, at) && digitsAt(line, at) > 0) {
                HexRow row = rowAt(line, from, at);
                if (row != null) {
                    return row;
                }
            }
        }
        return null;
    }

    private static @Nullable HexRow rowAt(String line, int from, int start) {
        int width = digitsAt(line, start);
        int end = body(line, start) + width;
        if (isOffset(line, end, width)) {
            return null;
        }
        StringBuilder digits = new StringBuilder().append(line, end - width, end);
        for (int next = afterGap(line, end); next > end || line.startsWith("\\x", next); next = afterGap(line, end)) {
            int count = digitsAt(line, next);
            int nextEnd = body(line, next) + count;
            boolean stump = count < width && digits.length() % WHOLE != 0 && next == end + 1 && endsData(line, nextEnd);
            if (count == 0 || !(count == width || stump)) {
                break;
            }
            digits.append(line, nextEnd - count, nextEnd);
            end = nextEnd;
        }
        boolean wordSized = isWordSize(width);
        if (!wordSized && width < QWORD && (digits.length() > width || !endsData(line, end))) {
            return null;
        }
        return new HexRow(line.substring(from, start), digits.toString(), wordSized ? width : STREAM, from == 0, end);
    }

    private static boolean isWordSize(int digits) {
        return digits > 1 && digits <= QWORD && Integer.bitCount(digits) == 1;
    }

    /** Whether the word that ends here is set off from the words that follow, by its width or by a wider gap. */
    private static boolean isOffset(String line, int end, int width) {
        int second = afterGap(line, end);
        int count = digitsAt(line, second);
        int secondEnd = body(line, second) + count;
        int third = afterGap(line, secondEnd);
        if (count == 0 || digitsAt(line, third) == 0) {
            return count > width;
        }
        return count != width || (second - end > 1 && third - secondEnd == 1);
    }

    private static boolean endsData(String line, int at) {
        return line.startsWith("  ", at) || afterGap(line, at) == line.length();
    }

    /** The number of digits of the hex word here, or 0 if it is part of a name, a time, an address or an offset. */
    private static int digitsAt(String line, int at) {
        int start = body(line, at);
        int end = start;
        while (end < line.length() && HexFormat.isHexDigit(line.charAt(end))) {
            end++;
        }
        char after = end < line.length() ? line.charAt(end) : ' ';
        boolean joined = (after == '.' || after == '-' || after == '/')
                && end + 1 < line.length()
                && isWordPart(line.charAt(end + 1));
        return isWordPart(after) || after == ':' || joined || isDate(line, start, end) ? 0 : end - start;
    }

    /** Whether these hex digits are a month's name, or a date such as 20240305 before its time. */
    private static boolean isDate(String line, int start, int end) {
        if (end - start == 3) {
            return line.startsWith("dec", start) || line.startsWith("feb", start);
        }
        return end - start == DWORD
                && line.startsWith("20", start)
                && line.startsWith(":", end + 3)
                && line.startsWith(":", end + 6);
    }

    private static boolean startsWord(String line, int at) {
        char before = at == 0 ? ' ' : line.charAt(at - 1);
        if (before == ':') {
            boolean afterMinutes = at >= 4 && Character.isDigit(line.charAt(at - 2)) && line.charAt(at - 4) == ':';
            return !afterMinutes || digitsAt(line, at) >= DWORD;
        }
        return !isWordPart(before) && before != '.' && before != '/';
    }

    private static int body(String line, int at) {
        return line.startsWith("0x", at) || line.startsWith("\\x", at) ? at + 2 : at;
    }

    private static int afterGap(String line, int at) {
        int next = at;
        while (next < line.length()
                && (line.charAt(next) == ' ' || line.charAt(next) == ',' || line.charAt(next) == ';')) {
            next++;
        }
        return next;
    }

    static boolean isWordPart(char c) {
        return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || c == '_';
    }
}
