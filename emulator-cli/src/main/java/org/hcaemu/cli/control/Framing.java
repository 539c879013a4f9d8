package org.hcaemu.cli.control;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import org.jspecify.annotations.Nullable;

/**
 * The messages of a control socket: UTF-8 text that ends with a NUL. A request is {@code TAG STEP}, and its reply
 * {@code TAG STATUS TEXT}. The tag lets a client on a guest's serial port pass over replies to one that was killed.
 */
final class Framing {
    static final int MAX_REQUEST = 64 << 10;

    private Framing() {}

    static void write(SocketChannel channel, String message) throws IOException {
        ByteBuffer bytes = StandardCharsets.UTF_8.encode(message + '\0');
        while (bytes.hasRemaining()) {
            channel.write(bytes);
        }
    }

    /** The next message, of which at most {@code kept} bytes are kept, or null at the stream's end. */
    static byte @Nullable [] read(InputStream in, int kept) throws IOException {
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        for (int next = in.read(); next != 0; next = in.read()) {
            if (next < 0) {
                return null;
            }
            if (message.size() < kept) {
                message.write(next);
            }
        }
        return message.toByteArray();
    }
}
