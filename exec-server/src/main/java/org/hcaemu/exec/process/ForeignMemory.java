package org.hcaemu.exec.process;

import java.io.File;
import java.util.Objects;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.Libc;

/**
 * A process's memory, by {@code process_vm_readv} and {@code process_vm_writev}.
 *
 * <p>Those name a thread, whose number outlives an {@code execve} and is given out again after its end. So each call
 * first copies a byte of the anchor: a page at an address that only this one program has mapped. Linux stops at the
 * first vector that fails, and so no other program's memory is ever touched.
 */
public final class ForeignMemory implements AddressSpaceAccess {
    private static final int VECTOR = 2 * Long.BYTES;
    private static final int LOCAL_VECTORS = 2;

    private final int pid;
    private final long anchor;
    private final UnsafeBuffer anchorByte = Libc.allocate(1);

    /** The local vectors, and up to four remote ones. */
    private final UnsafeBuffer vectors = Libc.allocate((LOCAL_VECTORS + 4) * VECTOR);

    private int count;
    private int thread;

    public ForeignMemory(int pid, long anchor) {
        this.pid = pid;
        this.anchor = anchor;
        thread = pid;
    }

    @Override
    public int thread() {
        return thread;
    }

    @Override
    public long read(long address, long into, int length) {
        begin(into, length);
        add(address, length);
        return copy(false);
    }

    /**
     * Linux copies the vectors one after the other, but within one the processor may store in any order. A copy that
     * starts at an aligned address moves whole words.
     */
    @Override
    public long write(long address, long from, int length) {
        long end = address + length;
        long lastWord = Math.max(address, (end - 1) & -Long.BYTES);
        long firstWord = Math.min(lastWord, BitUtil.align(address, (long) Long.BYTES));
        begin(from, length);
        add(address, firstWord - address);
        add(firstWord, lastWord - firstWord);
        add(lastWord, end - lastWord);
        return copy(true);
    }

    private void begin(long local, int length) {
        count = 0;
        add(anchorByte.addressOffset(), 1);
        add(local, length);
        add(anchor, 1);
    }

    private void add(long address, long length) {
        vectors.putLong(count * VECTOR, address);
        vectors.putLong(count++ * VECTOR + Long.BYTES, length);
    }

    /** A process lives on after its main thread, or any other, has ended. */
    private long copy(boolean writes) {
        long result = copyBy(thread, writes);
        if (result == -Errno.ESRCH) {
            String[] threads = Objects.requireNonNullElse(new File("/proc/" + pid + "/task").list(), new String[0]);
            for (int i = 0; i < threads.length && result == -Errno.ESRCH; i++) {
                thread = Integer.parseInt(threads[i]);
                result = copyBy(thread, writes);
            }
        }
        return result;
    }

    private long copyBy(int id, boolean writes) {
        long local = vectors.addressOffset();
        long remote = local + LOCAL_VECTORS * VECTOR;
        long copied = writes
                ? Libc.processVmWritev(id, local, LOCAL_VECTORS, remote, count - LOCAL_VECTORS, 0)
                : Libc.processVmReadv(id, local, LOCAL_VECTORS, remote, count - LOCAL_VECTORS, 0);
        if (copied > 0) {
            return copied - 1;
        }
        return Libc.errno() == Errno.EFAULT ? -Errno.ESRCH : -Libc.errno();
    }
}
