package org.hcaemu.exec.process;

/** Copies between this process's native memory and another process's. */
public interface AddressSpaceAccess {
    /** A thread of the process that lived at the last copy. */
    int thread();

    /** Returns how many bytes it could read from the start, or a negated error number: ESRCH if the program is gone. */
    long read(long address, long into, int length);

    /** Returns as {@link #read}. Another processor that sees the last word also sees all before it. */
    long write(long address, long from, int length);
}
