package org.hcaemu.cli.decode;

import java.util.HexFormat;

/** Bytes with colons or dashes between them, as tshark, Python, .NET and WinDbg print them. */
final class JoinedBytes {
    /** Two digits and what joins them to the next. */
    private static final int STEP = 3;

    private JoinedBytes() {}

    /** Puts spaces in their place, where there is a row of bytes. A MAC address or a time is shorter. */
    static void separate(char[] line, int length) {
        for (int at = HexRow.BYTE; at < length; at++) {
            if ((line[at] == ':' || line[at] == '-') && isByte(line, length, at - HexRow.BYTE)) {
                at = separateFrom(line, length, at);
            }
        }
    }

    /** Takes the run of bytes whose first joint this is, and returns where it ends. */
    private static int separateFrom(char[] line, int length, int joint) {
        int end = joint;
        while (end < length && line[end] == line[joint] && isByte(line, length, end + 1)) {
            end += STEP;
        }
        boolean row = 1 + (end - joint) / STEP >= HexRow.WHOLE_BYTES && !followsGidLabel(line, joint);
        if (row || (line[joint] == '-' && isMidRow(line, length, joint))) {
            for (int at = joint; at < end; at += STEP) {
                line[at] = ' ';
            }
        }
        return end;
    }

    /** WinDbg has one dash, between the halves of a row. */
    private static boolean isMidRow(char[] line, int length, int joint) {
        int start = joint + 1 - HexRow.WHOLE_BYTES / 2 * STEP;
        for (int i = 0; i < HexRow.WHOLE_BYTES; i++) {
            if (start < 0 || !isByte(line, length, start + i * STEP)) {
                return false;
            }
        }
        return true;
    }

    /** Perftest prints a GID as 16 numbers with colons. */
    private static boolean followsGidLabel(char[] line, int at) {
        return new String(line, Math.max(0, at - HexRow.WHOLE_BYTES), Math.min(at, HexRow.WHOLE_BYTES)).contains("gid");
    }

    private static boolean isByte(char[] line, int length, int at) {
        int end = at + HexRow.BYTE;
        return end <= length
                && HexFormat.isHexDigit(line[at])
                && HexFormat.isHexDigit(line[at + 1])
                && (at == 0 || !HexRow.isWordPart(line[at - 1]))
                && (end == length || !HexRow.isWordPart(line[end]));
    }
}
