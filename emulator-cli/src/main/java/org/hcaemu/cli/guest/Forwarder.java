package org.hcaemu.cli.guest;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;

/** Copies a guest's output up to a closing word, in whole lines, so that the lines of several guests never mix. */
final class Forwarder {
    /** A line that is longer is passed on in pieces. */
    static final int LONGEST_LINE = 1 << 24;

    private static final int CHUNK = 1 << 16;

    private final OutputStream out;
    private final String label;
    private final String end;
    private final boolean shared;

    /** Each character is one byte. */
    private final StringBuilder pending = new StringBuilder();

    private boolean inLine;

    /** If the output is shared with other guests, a last line that lacks its newline gets one. */
    Forwarder(OutputStream out, String label, String closingWord, boolean shared) {
        this.out = out;
        this.label = label;
        this.shared = shared;
        end = closingWord + "\n";
    }

    void copy(InputStream guest) throws IOException {
        byte[] chunk = new byte[CHUNK];
        for (int count = guest.read(chunk); count >= 0; count = guest.read(chunk)) {
            String text = new String(chunk, 0, count, StandardCharsets.ISO_8859_1);
            int before = pending.length();
            int closing = pending.append(text).indexOf(end, before - end.length());
            if (closing >= 0) {
                pending.setLength(closing);
                break;
            }
            if (text.indexOf('\n') >= 0) {
                pass(before + text.lastIndexOf('\n') + 1);
            } else if (pending.length() > LONGEST_LINE) {
                pass(pending.length() - end.length());
            }
        }
        if (shared && (pending.isEmpty() ? inLine : pending.charAt(pending.length() - 1) != '\n')) {
            pending.append('\n');
        }
        pass(pending.length());
    }

    private void pass(int count) throws IOException {
        StringBuilder labelled = new StringBuilder();
        for (int i = 0; i < count; i++) {
            labelled.append(inLine ? "" : label).append(pending.charAt(i));
            inLine = pending.charAt(i) != '\n';
        }
        pending.delete(0, count);
        // Standard output and standard error may be one pipe, in which long writes mix.
        synchronized (Forwarder.class) {
            out.write(labelled.toString().getBytes(StandardCharsets.ISO_8859_1));
        }
    }
}
