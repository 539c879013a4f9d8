package org.hcaemu.exec.os;

import org.agrona.concurrent.UnsafeBuffer;

/** A file in memory that processes map. The server can tell when the last of them has let go of it. */
public final class SharedFile implements AutoCloseable {
    private static final int MFD_CLOEXEC = 1;
    private static final int LOCK_AT_ONCE = 6;

    private final int descriptor;
    private final FileId id;

    /** A file of zeros, in which only the pages that are used take room. */
    public SharedFile(String name, long length) {
        descriptor = Libc.checked(Libc.memfdCreate(name, MFD_CLOEXEC), "make a file in memory");
        Libc.checked(Libc.ftruncate(descriptor, length), "size a file in memory");
        id = FileId.mark(descriptor);
    }

    public FileId id() {
        return id;
    }

    /** Opens the file for a process, with a lock that lasts until the last duplicate and mapping of it are gone. */
    public int open() {
        int opened =
                Libc.checked(Libc.open("/proc/self/fd/" + descriptor, Libc.O_RDWR | Libc.O_CLOEXEC), "open a file");
        Libc.flock(opened, LOCK_AT_ONCE);
        return opened;
    }

    public boolean isHeld() {
        return Libc.flock(descriptor, LOCK_AT_ONCE) != 0;
    }

    /** Maps a page into this process. */
    public UnsafeBuffer map(long offset) {
        return map(offset, Libc.PAGE);
    }

    /** Maps whole pages. */
    public UnsafeBuffer map(long offset, int length) {
        long address = Libc.mmap(0, length, Libc.PROT_READ | Libc.PROT_WRITE, Libc.MAP_SHARED, descriptor, offset);
        Libc.checked(address == Libc.MAP_FAILED ? -1 : 0, "map a page");
        return new UnsafeBuffer(address, length);
    }

    public static void unmap(UnsafeBuffer page) {
        Libc.munmap(page.addressOffset(), page.capacity());
        page.wrap(0L, 0);
    }

    @Override
    public void close() {
        Libc.close(descriptor);
    }
}
