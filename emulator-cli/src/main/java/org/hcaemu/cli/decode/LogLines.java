package org.hcaemu.cli.decode;

import java.io.IOException;
import java.io.Reader;
import java.util.regex.Pattern;
import org.hcaemu.cli.io.InputText;
import org.jspecify.annotations.Nullable;

/** The lines of a text, in lower case, without what terminals, mail and web pages add. */
final class LogLines {
    /** A longer line is taken in pieces. This holds the largest frame as spaced bytes. */
    static final int LONGEST = 1 << 18;

    /** Quoted-printable mail breaks a line with "=" near column 76. */
    private static final int SHORTEST_SOFT_BREAK = 70;

    private static final int LONGEST_SOFT_BREAK = 76;
    private static final Pattern MARKUP =
            Pattern.compile("(?:\\x1b|\\\\u001b|#033)\\[[0-9;?]*[a-z]|&(?:gt|lt|nbsp|quot|#160);|<br */?>"
                    + "|\\\\[nrt]|#01[125]|=(?:20|09|c2=a0|a0)(?![0-9a-z])");

    /** Editors and web pages make a multiplication sign of the x between two digits. */
    private static final Pattern TIMES = Pattern.compile("0(?:&times;|&#215;|=c3=97)");

    private final Reader in;
    private final char[] buffer = new char[1 << 14];
    private final char[] line = new char[LONGEST];
    private int at;
    private int end;
    private int length;
    private boolean afterReturn;
    private boolean marked;
    private long ended;
    private long number;

    LogLines(Reader in) {
        this.in = in;
    }

    /** The number of the line that {@link #next} returned, from 1. */
    long number() {
        return number;
    }

    @Nullable
    String next() throws IOException {
        length = 0;
        marked = false;
        number = ended + 1;
        int start = 0;
        while (readLine()) {
            int part = length - start;
            if (part < SHORTEST_SOFT_BREAK
                    || part > LONGEST_SOFT_BREAK
                    || line[length - 1] != '='
                    || line[length - 2] == '=') {
                return text();
            }
            start = --length;
        }
        return length == 0 ? null : text();
    }

    private String text() {
        JoinedBytes.separate(line, length);
        String text = new String(line, 0, length);
        if (text.contains("0&") || text.contains("0=c3")) {
            text = TIMES.matcher(text).replaceAll("0x");
        }
        return marked || text.endsWith("=20") || text.contains("=c2=a0")
                ? MARKUP.matcher(text).replaceAll(" ")
                : text;
    }

    /** Appends to the line, and returns false if the text ended first. */
    private boolean readLine() throws IOException {
        while (length < LONGEST) {
            if (at == end) {
                at = 0;
                end = Math.max(0, in.read(buffer));
                if (end == 0) {
                    return false;
                }
            }
            char c = buffer[at++];
            boolean secondHalf = afterReturn && c == '\n';
            afterReturn = c == '\r';
            if (c != '\n' && c != '\r') {
                line[length] = c > '\\' && c <= '~' ? c : plain(c);
                length++;
            } else if (!secondHalf) {
                ended++;
                break;
            }
        }
        return true;
    }

    private char plain(char c) {
        marked |= c == '\\' || c == '&' || c == '<' || c == '#' || c == '\033';
        if (c >= 'A' && c <= 'Z') {
            return Character.toLowerCase(c);
        }
        if (c == '\u00d7' || (c == InputText.REPLACEMENT && followsLoneZero())) {
            return 'x';
        }
        return c > '~' || (c < ' ' && c != '\033') ? ' ' : c;
    }

    private boolean followsLoneZero() {
        return length > 0 && line[length - 1] == '0' && (length == 1 || !HexRow.isWordPart(line[length - 2]));
    }
}
