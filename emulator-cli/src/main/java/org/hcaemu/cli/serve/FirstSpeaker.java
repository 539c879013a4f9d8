package org.hcaemu.cli.serve;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Deque;
import org.agrona.CloseHelper;

/**
 * The first connection to a socket that sends anything. One that stays silent, such as a check whether the server is
 * up, holds up no other.
 *
 * @param first the byte that has been taken from the channel, which blocks again
 */
record FirstSpeaker(SocketChannel channel, byte first) {
    /** With one more, the one that has been silent for longest is closed. */
    private static final int MAX_SILENT = 64;

    static FirstSpeaker await(ServerSocketChannel listener) throws IOException {
        Deque<SocketChannel> silent = new ArrayDeque<>();
        FirstSpeaker speaker;
        try (Selector selector = Selector.open()) {
            listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            speaker = select(listener, selector, silent);
        } finally {
            CloseHelper.quietCloseAll(silent);
        }
        speaker.channel.configureBlocking(true);
        return speaker;
    }

    private static FirstSpeaker select(ServerSocketChannel listener, Selector selector, Deque<SocketChannel> silent)
            throws IOException {
        ByteBuffer first = ByteBuffer.allocate(1);
        while (!Thread.currentThread().isInterrupted()) {
            selector.select(ready -> {});
            for (SocketChannel connection : silent.toArray(SocketChannel[]::new)) {
                int count = connection.read(first);
                if (count != 0) {
                    silent.remove(connection);
                }
                if (count > 0) {
                    return new FirstSpeaker(connection, first.get(0));
                } else if (count < 0) {
                    connection.close();
                }
            }
            SocketChannel connection = listener.accept();
            if (connection != null) {
                connection.configureBlocking(false).register(selector, SelectionKey.OP_READ);
                silent.add(connection);
                if (silent.size() > MAX_SILENT) {
                    silent.remove().close();
                }
            }
        }
        throw new ClosedByInterruptException();
    }
}
