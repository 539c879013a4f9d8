package org.hcaemu.cli.io;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.util.Objects;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** The one way in which a user's bytes become text. */
public final class InputText {
    /** What stands in the text for bytes that could not be read. */
    public static final char REPLACEMENT = '\ufffd';

    private InputText() {}

    /** Reads UTF-8, or what a byte order mark declares. The mark is no part of the text. */
    public static Reader reader(InputStream in) throws IOException {
        BOMInputStream marked = BOMInputStream.builder()
                .setInputStream(in)
                .setByteOrderMarks(
                        ByteOrderMark.UTF_8,
                        ByteOrderMark.UTF_16LE,
                        ByteOrderMark.UTF_16BE,
                        ByteOrderMark.UTF_32LE,
                        ByteOrderMark.UTF_32BE)
                .get();
        return new InputStreamReader(marked, Objects.requireNonNullElse(marked.getBOMCharsetName(), "UTF-8"));
    }
}
