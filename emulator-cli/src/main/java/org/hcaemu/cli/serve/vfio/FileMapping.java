package org.hcaemu.cli.serve.vfio;

import java.io.File;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Libc;

/**
 * A range of a file, mapped into this process. Linux maps a file of huge pages only in whole ones, while QEMU cuts
 * guest RAM at any small page, so the mapping may be wider than the range.
 *
 * @param address where the range starts, within the mapping from {@code base} on
 */
record FileMapping(long address, long base, long length) {
    private static final int HUGETLBFS_MAGIC = 0x958458f6;
    private static final int STATFS_SIZE = 120;
    private static final int BLOCK_SIZE_AT = 8;

    static FileMapping of(int descriptor, long offset, long size, int protection) throws Refusal {
        // Touching a page past the end of its file is a bus error.
        File file = new File("/proc/self/fd/" + descriptor);
        Refusal.unless(
                offset >= 0 && (!file.isFile() || size <= file.length() - offset),
                "the range passes the end of its file");
        long granule = granuleOf(descriptor);
        long before = offset % granule;
        long length = (before + size + granule - 1) / granule * granule;
        // Whether huge pages are reserved is for the guest's own mapping to decide.
        long base = Libc.mmap(0, length, protection, Libc.MAP_SHARED | Libc.MAP_NORESERVE, descriptor, offset - before);
        if (base == Libc.MAP_FAILED) {
            int errno = Libc.errno();
            throw new Refusal(errno, "cannot map the range: " + Libc.strerror(errno));
        }
        return new FileMapping(base + before, base, length);
    }

    /** The size of the file's huge pages, or 1 if it has none. */
    private static long granuleOf(int descriptor) {
        UnsafeBuffer statfs = Libc.allocate(STATFS_SIZE);
        boolean huge =
                Libc.fstatfs(descriptor, statfs.addressOffset()) == 0 && (int) statfs.getLong(0) == HUGETLBFS_MAGIC;
        return huge ? statfs.getLong(BLOCK_SIZE_AT) : 1;
    }

    void unmap() {
        Libc.munmap(base, length);
    }
}
