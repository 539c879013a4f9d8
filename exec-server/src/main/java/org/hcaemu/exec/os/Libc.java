package org.hcaemu.exec.os;

import com.sun.jna.FunctionMapper;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The system calls of 64-bit Linux that the JDK lacks, with their names in camel case. Pointers are passed as numbers,
 * so calls allocate nothing.
 */
public final class Libc {
    public static final int PAGE = 4096;
    public static final int AF_UNIX = 1;
    public static final int SOCK_STREAM = 1;
    public static final int SOCK_SEQPACKET = 5;
    public static final int O_RDONLY = 0;
    public static final int O_RDWR = 2;
    public static final int O_NONBLOCK = 0x800;
    public static final int O_CLOEXEC = 0x80000;
    public static final int O_DIRECT = Platform.isIntel() ? 0x4000 : 0x10000;
    public static final int F_SETFD = 2;
    public static final int F_SETFL = 4;
    public static final int FD_CLOEXEC = 1;
    public static final int MSG_NOSIGNAL = 0x4000;
    public static final int MSG_CMSG_CLOEXEC = 0x40000000;
    public static final int SOL_SOCKET = 1;
    public static final int PROT_READ = 1;
    public static final int PROT_WRITE = 2;
    public static final int MAP_SHARED = 1;
    public static final int MAP_NORESERVE = 0x4000;
    public static final long MAP_FAILED = -1;

    static {
        FunctionMapper snakeCase =
                (library, method) -> method.getName().replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
        Native.register(
                Libc.class,
                NativeLibrary.getInstance(Platform.C_LIBRARY_NAME, Map.of(Library.OPTION_FUNCTION_MAPPER, snakeCase)));
    }

    private Libc() {}

    public static native int socket(int domain, int type, int protocol);

    public static native int socketpair(int domain, int type, int protocol, int[] ends);

    public static native int bind(int socket, byte[] address, int length);

    public static native int listen(int socket, int backlog);

    public static native int accept4(int socket, long address, long length, int flags);

    public static native int getsockopt(int socket, int level, int name, int[] value, int[] length);

    public static native long sendmsg(int socket, long header, int flags);

    public static native long recvmsg(int socket, long header, int flags);

    public static native long send(int socket, long bytes, long length, int flags);

    public static native int pipe2(int[] ends, int flags);

    public static native int open(String path, int flags);

    public static native long read(int descriptor, byte[] bytes, long length);

    public static native long read(int descriptor, long bytes, long length);

    public static native long write(int descriptor, byte[] bytes, long length);

    public static native int close(int descriptor);

    public static native int fcntl(int descriptor, int command, long argument);

    public static native int ioctl(int descriptor, long request, int[] value);

    public static native int fchmod(int descriptor, int mode);

    public static native int flock(int descriptor, int operation);

    public static native int fstatfs(int descriptor, long result);

    public static native int ftruncate(int descriptor, long length);

    public static native long mmap(long address, long length, int protection, int flags, int descriptor, long offset);

    public static native int munmap(long address, long length);

    public static native int eventfd(int count, int flags);

    public static native int ppoll(long descriptors, long count, long timeout, long signals);

    public static native int prctl(int option, long a, long b, long c, long d);

    public static native long signal(int number, long handler);

    public static native int getrlimit(int resource, long[] limits);

    public static native int setrlimit(int resource, long[] limits);

    public static native int raise(int number);

    public static native int getpagesize();

    public static native long syscall(long number, long a, long b, long c);

    public static native String strerror(int number);

    public static native int memfdCreate(String name, int flags);

    public static native int epollCreate1(int flags);

    public static native int epollCtl(int epoll, int operation, int descriptor, long event);

    public static native int epollWait(int epoll, long events, int count, int timeout);

    public static native long processVmReadv(int pid, long local, long locals, long remote, long remotes, long flags);

    public static native long processVmWritev(int pid, long local, long locals, long remote, long remotes, long flags);

    public static native int posixSpawn(int[] pid, String path, long actions, long attributes, long argv, long envp);

    public static int errno() {
        return Native.getLastError();
    }

    /** Whether the last call failed only because it would have had to wait. */
    public static boolean wouldBlock() {
        int errno = errno();
        return errno == Errno.EAGAIN || errno == Errno.EINTR;
    }

    /** A {@code struct sockaddr_un}. */
    public static byte[] unixAddress(Path path) {
        return new StructWriter()
                .u16(AF_UNIX)
                .bytes(path.toString().getBytes(StandardCharsets.UTF_8))
                .u8(0)
                .toArray();
    }

    /** Returns the result of a call, unless that has failed. */
    public static int checked(int result, String what) {
        if (result < 0) {
            int number = errno();
            throw new Errno(number, "the server cannot " + what + ": " + strerror(number));
        }
        return result;
    }

    /** Zeroed memory that stays in one place. */
    public static UnsafeBuffer allocate(int length) {
        return new UnsafeBuffer(ByteBuffer.allocateDirect(length));
    }
}
