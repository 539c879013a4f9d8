package org.hcaemu.cli.net;

import java.io.EOFException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardSocketOptions;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * QEMU's {@code stream} framing, over TCP or a Unix socket: each frame follows its length as four big-endian bytes.
 * There is one peer at a time. When it goes, a listener accepts the next, and a client connects again.
 */
final class StreamTransport implements FrameTransport {
    private static final long RETRY_NANOS = 200_000_000;

    private final SocketAddress address;
    private final @Nullable ServerSocketChannel listener;
    private final Consumer<String> log;
    private final ByteBuffer lengthIn = ByteBuffer.allocateDirect(Integer.BYTES);
    private final ByteBuffer lengthOut = ByteBuffer.allocateDirect(Integer.BYTES);
    private final ByteBuffer[] gather = {lengthOut, lengthOut};
    private volatile @Nullable SocketChannel peer;
    private volatile boolean closed;

    private StreamTransport(SocketAddress address, @Nullable ServerSocketChannel listener, Consumer<String> log) {
        this.address = address;
        this.listener = listener;
        this.log = log;
    }

    static StreamTransport listen(SocketAddress address, Consumer<String> log) throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open(SocketAddresses.family(address));
        try {
            if (address instanceof UnixDomainSocketAddress unix) {
                removeIfStale(unix);
            }
            return new StreamTransport(address, listener.bind(address), log);
        } catch (IOException e) {
            listener.close();
            throw e;
        }
    }

    /** The first try is made here, so that no frame is lost to a peer that is already listening. */
    static StreamTransport connect(SocketAddress address, Consumer<String> log) {
        StreamTransport transport = new StreamTransport(address, null, log);
        try {
            transport.greet(SocketChannel.open(address));
        } catch (IOException e) {
            log.accept("waiting for the peer: " + e.getMessage());
        }
        return transport;
    }

    /** Removes a socket that a killed process left behind. One that answers, and any other file, stays. */
    private static void removeIfStale(UnixDomainSocketAddress address) throws IOException {
        Path path = address.getPath();
        if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        int type = (Integer) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS) & 0170000;
        if (type != 0140000) { // S_IFSOCK
            throw new IOException(path + " exists and is not a socket");
        }
        try {
            SocketChannel.open(address).close();
        } catch (ConnectException e) {
            Files.delete(path);
        }
    }

    @Override
    public void receive(ByteBuffer frame) throws IOException {
        SocketChannel channel = awaitPeer();
        try {
            int length = fill(channel, lengthIn.clear()).getInt(0);
            if (length < 0 || length > MAX_FRAME) {
                throw new IOException("it announced a frame of " + Integer.toUnsignedString(length)
                        + " bytes, and the limit is " + MAX_FRAME);
            }
            fill(channel, frame.limit(length));
        } catch (IOException e) {
            frame.clear();
            peer = null;
            channel.close();
            if (!closed) {
                log.accept("lost the peer: " + e.getMessage());
            }
        }
    }

    private static ByteBuffer fill(SocketChannel channel, ByteBuffer buffer) throws IOException {
        while (buffer.hasRemaining()) {
            if (channel.read(buffer) < 0) {
                throw new EOFException("it closed the connection");
            }
        }
        return buffer;
    }

    private SocketChannel awaitPeer() throws IOException {
        while (!closed) {
            SocketChannel channel = peer;
            if (channel != null) {
                return channel;
            }
            if (listener != null) {
                greet(listener.accept());
            } else {
                redial();
            }
        }
        CloseHelper.quietClose(peer);
        throw new ClosedChannelException();
    }

    private void redial() {
        LockSupport.parkNanos(RETRY_NANOS);
        try {
            greet(SocketChannel.open(address));
        } catch (IOException e) {
            peer = null; // the user has been told that we wait
        }
    }

    private void greet(SocketChannel channel) throws IOException {
        if (address instanceof InetSocketAddress) {
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        }
        peer = channel;
        log.accept("connected");
    }

    @Override
    public void send(ByteBuffer frame) {
        SocketChannel channel = peer;
        if (channel == null) {
            return;
        }
        lengthOut.clear().putInt(0, frame.remaining());
        gather[1] = frame;
        try {
            while (frame.hasRemaining()) {
                channel.write(gather);
            }
        } catch (IOException e) {
            frame.position(frame.limit()); // the receiving thread meets the same end, and reports it
        }
    }

    @Override
    public synchronized void close() throws IOException {
        boolean first = !closed;
        closed = true;
        CloseHelper.quietCloseAll(listener, peer);
        if (first && listener != null && address instanceof UnixDomainSocketAddress unix) {
            Files.deleteIfExists(unix.getPath());
        }
    }
}
