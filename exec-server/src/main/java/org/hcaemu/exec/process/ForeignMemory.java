package org.hcaemu.exec.process;

import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Libc;

/** A process's memory, by {@code process_vm_readv} and {@code process_vm_writev}. */
public final class ForeignMemory implements AddressSpaceAccess {
    private static final int VECTOR = 2 * Long.BYTES;

    private final int pid;
    /** One local vector, and up to three remote ones. */
    private final UnsafeBuffer vectors = Libc.allocate(4 * VECTOR);

    private int count;

    public ForeignMemory(int pid) {
        this.pid = pid;
    }

    @Override
    public long read(long address, long into, int length) {
        count = 0;
        add(into, length);
        add(address, length);
        long local = vectors.addressOffset();
        return result(Libc.processVmReadv(pid, local, 1, local + VECTOR, 1, 0));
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
        count = 0;
        add(from, length);
        add(address, firstWord - address);
        add(firstWord, lastWord - firstWord);
        add(lastWord, end - lastWord);
        long local = vectors.addressOffset();
        return result(Libc.processVmWritev(pid, local, 1, local + VECTOR, count - 1L, 0));
    }

    private void add(long address, long length) {
        if (length > 0) {
            vectors.putLong(count * VECTOR, address);
            vectors.putLong(count++ * VECTOR + Long.BYTES, length);
        }
    }

    private static long result(long returned) {
        return returned < 0 ? -Libc.errno() : returned;
    }
}
