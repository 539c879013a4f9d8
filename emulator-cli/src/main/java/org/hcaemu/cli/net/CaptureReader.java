package org.hcaemu.cli.net;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;
import org.agrona.CloseHelper;
import org.hcaemu.cli.io.BadInput;
import org.jspecify.annotations.Nullable;

/**
 * Reads the frames of a pcap or pcapng file, gzipped or not, one at a time and in constant memory. Whatever is wrong
 * with the file is a {@link BadInput}, thrown when reading gets there.
 */
public final class CaptureReader implements AutoCloseable {
    /** How many bytes {@link #isCapture} needs. */
    public static final int MAGIC_LENGTH = Integer.BYTES;

    private final InputStream stream;
    private final CaptureInput in;
    private final CaptureFormat format;

    private CaptureReader(InputStream source, String name) throws IOException {
        InputStream plain = new BufferedInputStream(source);
        byte[] head = peek(plain);
        if (head.length == MAGIC_LENGTH
                && ByteBuffer.wrap(head).order(ByteOrder.LITTLE_ENDIAN).getChar() == GZIPInputStream.GZIP_MAGIC) {
            plain = new BufferedInputStream(new GZIPInputStream(plain));
            head = peek(plain);
        }
        stream = plain;
        in = new CaptureInput(stream, name);
        if (!isCapture(head)) {
            throw in.error("not a pcap or pcapng file");
        }
        format = PcapFormat.hasMagic(ByteBuffer.wrap(head).getInt()) ? new PcapFormat(in) : new PcapngFormat(in);
    }

    public static CaptureReader open(Path file) {
        try {
            return open(Files.newInputStream(file), file.toString());
        } catch (IOException e) {
            throw BadInput.of("cannot read " + file, e);
        }
    }

    /** Reads a stream, which it will close. The name is for messages. */
    public static CaptureReader open(InputStream stream, String name) {
        boolean opened = false;
        try {
            CaptureReader reader = new CaptureReader(stream, name);
            opened = true;
            return reader;
        } catch (IOException e) {
            throw BadInput.of("cannot read " + name, e);
        } finally {
            if (!opened) {
                CloseHelper.quietClose(stream);
            }
        }
    }

    /** Whether a file that starts with these bytes is a capture that is not compressed. */
    public static boolean isCapture(byte[] head) {
        int first = head.length < MAGIC_LENGTH ? 0 : ByteBuffer.wrap(head).getInt();
        return PcapFormat.hasMagic(first) || first == PcapngFormat.SECTION_HEADER;
    }

    private static byte[] peek(InputStream stream) throws IOException {
        stream.mark(MAGIC_LENGTH);
        byte[] head = stream.readNBytes(MAGIC_LENGTH);
        stream.reset();
        return head;
    }

    /** The next frame, or null at the end. */
    public @Nullable CapturedFrame next() {
        try {
            return format.next();
        } catch (IOException e) {
            throw in.error(String.valueOf(e.getMessage()));
        }
    }

    @Override
    public void close() {
        CloseHelper.quietClose(stream);
    }
}
