package org.hcaemu.cli.serve.vfio;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Libc;

/** The monitor's end of vfio-user, written from the protocol's specification. */
final class VfioClient implements AutoCloseable {
    static final int VERSION = 1;
    static final int DMA_MAP = 2;
    static final int DMA_UNMAP = 3;
    static final int GET_INFO = 4;
    static final int GET_REGION_INFO = 5;
    static final int GET_IRQ_INFO = 7;
    static final int SET_IRQS = 8;
    static final int REGION_READ = 9;
    static final int REGION_WRITE = 10;
    static final int RESET = 13;
    static final int NO_REPLY = 0x10;
    static final int CONFIG = 7;

    interface Calls extends Library {
        int connect(int socket, byte[] address, int length);

        long sendmsg(int socket, long header, int flags);

        int setsockopt(int socket, int level, int name, long[] value, int length);

        int open(String path, int flags);

        int ftruncate(int descriptor, long length);
    }

    record Reply(int command, int errno, ByteBuffer body) {}

    static final Calls CALLS = Native.load(Platform.C_LIBRARY_NAME, Calls.class);

    private final int socket = Libc.socket(Libc.AF_UNIX, Libc.SOCK_STREAM, 0);

    VfioClient(Path path) {
        byte[] address = Libc.unixAddress(path);
        assertThat(CALLS.connect(socket, address, address.length)).isZero();
        // SOL_SOCKET, SO_RCVTIMEO: a server that does not answer fails the test instead of hanging it.
        CALLS.setsockopt(socket, 1, 20, new long[] {20, 0}, 16);
    }

    VfioClient negotiate() {
        assertThat(call(VERSION, pack(0)).errno()).isZero();
        return this;
    }

    /** Integers take four bytes, longs eight, and byte arrays their length. */
    static byte[] pack(Object... values) {
        ByteBuffer bytes = ByteBuffer.allocate(1 << 12).order(ByteOrder.LITTLE_ENDIAN);
        for (Object value : values) {
            if (value instanceof Long wide) {
                bytes.putLong(wide);
            } else if (value instanceof Integer narrow) {
                bytes.putInt(narrow);
            } else {
                bytes.put((byte[]) value);
            }
        }
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    static byte[] message(int command, int flags, byte[] body) {
        return pack(command << 16, 16 + body.length, flags, 0, body);
    }

    void send(byte[] bytes, int... descriptors) {
        UnsafeBuffer data = Libc.allocate(bytes.length);
        data.putBytes(0, bytes);
        UnsafeBuffer header = Libc.allocate(256);
        long at = header.addressOffset();
        long control = descriptors.length == 0 ? 0 : 16 + 4L * descriptors.length;
        header.putBytes(
                16, pack(at + 56, 1L, at + 72, control, 0L, data.addressOffset(), (long) bytes.length, control, 1, 1));
        for (int i = 0; i < descriptors.length; i++) {
            header.putInt(88 + 4 * i, descriptors[i]);
        }
        assertThat(CALLS.sendmsg(socket, at, Libc.MSG_NOSIGNAL)).isEqualTo(data.capacity());
        assertThat(header.addressOffset()).isEqualTo(at);
    }

    Reply call(int command, byte[] body, int... descriptors) {
        send(message(command, 0, body), descriptors);
        Reply reply = receive();
        assertThat(reply.command()).isEqualTo(command);
        return reply;
    }

    Reply receive() {
        ByteBuffer header = receive(16);
        assertThat(header.getInt(8)).as("reply flags").isEqualTo(header.getInt(12) == 0 ? 1 : 0x21);
        return new Reply(header.getShort(2) & 0xffff, header.getInt(12), receive(header.getInt(4) - 16));
    }

    private ByteBuffer receive(int length) {
        ByteBuffer bytes = ByteBuffer.allocateDirect(length).order(ByteOrder.LITTLE_ENDIAN);
        long address = new UnsafeBuffer(bytes).addressOffset();
        for (long done = 0; done < length; ) {
            long count = Libc.read(socket, address + done, length - done);
            assertThat(count).as("bytes from the server").isPositive();
            done += count;
        }
        return bytes;
    }

    boolean isHungUp() {
        UnsafeBuffer one = Libc.allocate(1);
        return Libc.read(socket, one.addressOffset(), one.capacity()) == 0;
    }

    int read32(int region, long offset) {
        return call(REGION_READ, pack(offset, region, 4)).body().getInt(16);
    }

    void write32(int region, long offset, int value) {
        assertThat(call(REGION_WRITE, pack(offset, region, 4, value)).errno()).isZero();
    }

    /** Maps a part of a file, and returns the error number. */
    int map(Path file, long offset, long address, long size, int flags) {
        int descriptor = CALLS.open(file.toString(), 2);
        int errno = call(DMA_MAP, pack(32, flags, offset, address, size), descriptor)
                .errno();
        Libc.close(descriptor);
        return errno;
    }

    int unmap(long address, long size) {
        return call(DMA_UNMAP, pack(24, 0, address, size)).errno();
    }

    @Override
    public void close() {
        Libc.close(socket);
    }
}
