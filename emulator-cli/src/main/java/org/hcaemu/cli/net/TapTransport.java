package org.hcaemu.cli.net;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ClosedChannelException;
import java.nio.charset.StandardCharsets;

/** A TAP device of Linux, through which the host's own network stack joins the fabric. */
final class TapTransport implements FrameTransport {
    private static final int O_RDWR = 2;
    private static final int O_NONBLOCK = 04000;
    private static final int O_CLOEXEC = 02000000;
    private static final long TUNSETIFF = 0x400454ca;
    private static final long TUNSETOFFLOAD = 0x400454d0;
    private static final short IFF_TAP = 0x2;
    private static final short IFF_NO_PI = 0x1000;
    private static final int IFNAMSIZ = 16;
    private static final int IFREQ_SIZE = 40;
    private static final short POLLIN = 1;
    private static final int EINTR = 4;
    private static final int EAGAIN = 11;

    /** How long after {@link #close} the receiving thread may still hold the device. */
    private static final int POLL_MILLIS = 250;

    /** The calls that the JDK does not offer. */
    interface TunCalls extends Library {
        int open(String path, int flags, Object... mode);

        int ioctl(int fd, NativeLong request, Object... argument);

        int poll(ByteBuffer fds, NativeLong count, int millis);

        NativeLong read(int fd, ByteBuffer buffer, NativeLong length);

        NativeLong write(int fd, ByteBuffer buffer, NativeLong length);

        int close(int fd);

        String strerror(int errno);
    }

    private final TunCalls libc;
    private final int fd;
    private final ByteBuffer pollFd = ByteBuffer.allocateDirect(Long.BYTES).order(ByteOrder.nativeOrder());
    private boolean closed;

    private TapTransport(TunCalls libc, int fd) {
        this.libc = libc;
        this.fd = fd;
        pollFd.putInt(0, fd).putShort(Integer.BYTES, POLLIN);
    }

    /** Opens the TAP device of this name, or makes one that lasts until it is closed. */
    static TapTransport open(String name) throws IOException {
        if (!Platform.isLinux()) {
            throw new IOException("TAP devices need Linux");
        }
        if (!name.matches("[\\w.-]{1,15}")) {
            throw new IllegalArgumentException(
                    "a device's name is up to 15 letters, digits, dots, dashes and underscores");
        }
        TunCalls libc = Native.load(Platform.C_LIBRARY_NAME, TunCalls.class);
        int fd = libc.open("/dev/net/tun", O_RDWR | O_NONBLOCK | O_CLOEXEC);
        if (fd < 0) {
            throw new IOException("/dev/net/tun: " + libc.strerror(Native.getLastError()));
        }
        ByteBuffer request = ByteBuffer.allocateDirect(IFREQ_SIZE).order(ByteOrder.nativeOrder());
        request.put(0, name.getBytes(StandardCharsets.US_ASCII)).putShort(IFNAMSIZ, (short) (IFF_TAP | IFF_NO_PI));
        if (libc.ioctl(fd, new NativeLong(TUNSETIFF), request) < 0) {
            String cause = libc.strerror(Native.getLastError());
            libc.close(fd);
            throw new IOException(
                    cause + "; root can make one for you with 'ip tuntap add " + name + " mode tap user $USER'");
        }
        // A persistent device keeps the offloads of its last user, and would leave checksums for us to fill in.
        if (libc.ioctl(fd, new NativeLong(TUNSETOFFLOAD), new NativeLong(0)) < 0) {
            String cause = libc.strerror(Native.getLastError());
            libc.close(fd);
            throw new IOException("its offloads can't be turned off: " + cause);
        }
        return new TapTransport(libc, fd);
    }

    @Override
    public void receive(ByteBuffer frame) throws IOException {
        if (!read(frame)) {
            libc.poll(pollFd, new NativeLong(1), POLL_MILLIS);
        }
    }

    /** Never blocks. The lock keeps the descriptor from being closed, and reused, under a call. */
    private synchronized boolean read(ByteBuffer frame) throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        }
        int length = libc.read(fd, frame, new NativeLong(frame.remaining())).intValue();
        int errno = Native.getLastError();
        if (length < 0 && errno != EAGAIN && errno != EINTR) {
            throw new IOException(libc.strerror(errno));
        }
        frame.position(Math.max(length, 0));
        return length > 0;
    }

    @Override
    public synchronized void send(ByteBuffer frame) {
        if (!closed) {
            libc.write(fd, frame, new NativeLong(frame.remaining())); // fails while the device is down
        }
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            libc.close(fd);
        }
    }
}
