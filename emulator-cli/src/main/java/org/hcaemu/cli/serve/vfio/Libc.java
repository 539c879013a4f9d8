package org.hcaemu.cli.serve.vfio;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.agrona.concurrent.UnsafeBuffer;

/** The system calls that the JDK lacks, for 64-bit Linux. Pointers are passed as numbers, so calls allocate nothing. */
final class Libc {
    static final int AF_UNIX = 1;
    static final int SOCK_STREAM = 1;
    static final int NONBLOCK = 0x800;
    static final int CLOEXEC = 0x80000;
    static final int F_SETFL = 4;
    static final int MSG_NOSIGNAL = 0x4000;
    static final int MSG_CMSG_CLOEXEC = 0x40000000;
    static final int PROT_READ = 1;
    static final int PROT_WRITE = 2;
    static final int MAP_SHARED = 1;
    static final int MAP_NORESERVE = 0x4000;
    static final long MAP_FAILED = -1;
    static final short POLLIN = 1;
    static final short POLLOUT = 4;
    static final short POLLHUP = 0x10;

    static final int ENOENT = 2;
    static final int EINTR = 4;
    static final int EAGAIN = 11;
    static final int EEXIST = 17;
    static final int EINVAL = 22;
    static final int ENOSPC = 28;
    static final int ENOTSUP = 95;

    static {
        Native.register(Platform.C_LIBRARY_NAME);
    }

    private Libc() {}

    static native int socket(int domain, int type, int protocol);

    static native int bind(int socket, byte[] address, int length);

    static native int listen(int socket, int backlog);

    static native int accept4(int socket, long address, long length, int flags);

    static native long recvmsg(int socket, long header, int flags);

    static native long send(int socket, long bytes, long length, int flags);

    static native int ppoll(long descriptors, long count, long timeout, long signals);

    static native int eventfd(int count, int flags);

    static native long read(int descriptor, long bytes, long length);

    static native long write(int descriptor, long bytes, long length);

    static native int fcntl(int descriptor, int command, long argument);

    static native int close(int descriptor);

    static native int fstatfs(int descriptor, long result);

    static native long mmap(long address, long length, int protection, int flags, int descriptor, long offset);

    static native int munmap(long address, long length);

    static native String strerror(int number);

    static int errno() {
        return Native.getLastError();
    }

    /** Whether the last call failed only because it would have had to wait. */
    static boolean wouldBlock() {
        int errno = errno();
        return errno == EAGAIN || errno == EINTR;
    }

    /** Zeroed memory that stays in one place. */
    static UnsafeBuffer allocate(int length) {
        return new UnsafeBuffer(ByteBuffer.allocateDirect(length));
    }

    /** A {@code struct sockaddr_un}. */
    static byte[] unixAddress(Path path) {
        byte[] name = path.toString().getBytes(StandardCharsets.UTF_8);
        return ByteBuffer.allocate(Short.BYTES + name.length + 1)
                .order(ByteOrder.nativeOrder())
                .putShort((short) AF_UNIX)
                .put(name)
                .array();
    }
}
