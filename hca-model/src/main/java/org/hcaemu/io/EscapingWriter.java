package org.hcaemu.io;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/**
 * Keeps a user's text, such as a file's name, from steering the terminal. Control characters other than tabs and line
 * ends are spelled as JSON spells them, so a JSON document keeps its meaning.
 */
public final class EscapingWriter extends Writer {
    private final Writer out;

    private EscapingWriter(Writer out) {
        this.out = out;
    }

    /** Writes UTF-8, and flushes with each {@code println}. */
    public static PrintWriter onto(OutputStream stream) {
        return new PrintWriter(
                new EscapingWriter(new BufferedWriter(new OutputStreamWriter(stream, StandardCharsets.UTF_8))), true);
    }

    @Override
    public void write(char[] text, int offset, int length) throws IOException {
        int start = offset;
        int end = offset + length;
        for (int i = offset; i < end; i++) {
            char c = text[i];
            if (Character.isISOControl(c)
                    && c != '\n'
                    && c != '\t'
                    && !(c == '\r' && i + 1 < end && text[i + 1] == '\n')) {
                out.write(text, start, i - start);
                out.write("\\u" + HexFormat.of().toHexDigits(c));
                start = i + 1;
            }
        }
        out.write(text, start, end - start);
    }

    @Override
    public void flush() throws IOException {
        out.flush();
    }

    @Override
    public void close() throws IOException {
        out.close();
    }
}
