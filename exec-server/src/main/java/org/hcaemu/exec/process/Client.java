package org.hcaemu.exec.process;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Set;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.FileId;
import org.hcaemu.exec.os.Libc;

/** A process that has called the server. It dies when it exits or runs another program. */
public final class Client {
    private static final int PIDFD_OPEN = 434;
    private static final int PIDFD_GETFD = 438;

    final Set<Mapping> mappings = new LinkedHashSet<>();

    private final int pid;
    private final String name;
    private final AddressSpaceAccess memory;
    private final UnsafeBuffer bounce = Libc.allocate(Libc.PAGE);
    private boolean dead;

    public Client(int pid, String name, AddressSpaceAccess memory) {
        this.pid = pid;
        this.name = name;
        this.memory = memory;
    }

    int pid() {
        return pid;
    }

    public boolean isDead() {
        return dead;
    }

    /** Looks whether its memory is still there to be reached, and if not, takes it for dead. */
    boolean livesOn() {
        dead |= read(0, bounce, 0) < 0;
        return !dead;
    }

    /** As {@link AddressSpaceAccess#read}, into the start of a native buffer. */
    public long read(long address, UnsafeBuffer into, int length) {
        return noted(dead ? -Errno.ESRCH : memory.read(address, into.addressOffset(), length));
    }

    long write(long address, UnsafeBuffer from, int length) {
        return noted(dead ? -Errno.ESRCH : memory.write(address, from.addressOffset(), length));
    }

    /** A dying process loses its memory well before its socket. */
    private long noted(long result) {
        dead |= result == -Errno.ESRCH;
        return result;
    }

    /** Copies an argument of a call. */
    public byte[] copyIn(long address, int length) {
        byte[] bytes = new byte[length];
        for (int done = 0; done < length; done += Libc.PAGE) {
            int step = Math.min(Libc.PAGE, length - done);
            requireCopied(read(address + done, bounce, step), step, address);
            bounce.getBytes(0, bytes, done, step);
        }
        return bytes;
    }

    /** Copies a result of a call. */
    public void copyOut(long address, byte[] bytes) {
        for (int done = 0; done < bytes.length; done += Libc.PAGE) {
            int step = Math.min(Libc.PAGE, bytes.length - done);
            bounce.putBytes(0, bytes, done, step);
            requireCopied(write(address + done, bounce, step), step, address);
        }
    }

    private static void requireCopied(long copied, int wanted, long address) {
        if (copied == -Errno.EPERM || copied == -Errno.ENOSYS) {
            throw new AccessDenied();
        }
        if (copied != wanted) {
            throw new Errno(Errno.EFAULT, "the memory at 0x" + Long.toHexString(address) + " cannot be reached");
        }
    }

    /** The kernel does not let the server at a process's memory. */
    public static final class AccessDenied extends RuntimeException {}

    /** The process is about to unmap these addresses. */
    public void unmapping(long address, long length) {
        long end = BitUtil.align(address + length, (long) Libc.PAGE);
        if (address % Libc.PAGE == 0) { // else munmap will fail
            mappings.forEach(mapping -> mapping.lose(address, end));
        }
    }

    /** Fails with EFAULT where Linux could not pin these addresses. */
    public void requireMapped(long address, long length, boolean writable) {
        long next = address;
        try (BufferedReader maps =
                Files.newBufferedReader(Path.of("/proc/" + memory.thread() + "/maps"), StandardCharsets.ISO_8859_1)) {
            for (String line; (line = maps.readLine()) != null; ) {
                int dash = line.indexOf('-');
                int space = line.indexOf(' ');
                long end = Long.parseUnsignedLong(line, dash + 1, space, 16);
                if (end <= next) {
                    continue;
                }
                if (Long.parseUnsignedLong(line, 0, dash, 16) > next
                        || !line.startsWith(writable ? "rw" : "r", space + 1)) {
                    break;
                }
                next = end;
                if (next - address >= length) {
                    return;
                }
            }
        } catch (IOException e) {
            throw new Errno(Errno.EFAULT, "cannot read the process's mappings: " + e.getMessage());
        }
        throw new Errno(
                Errno.EFAULT, "0x" + Long.toHexString(next) + " is not mapped" + (writable ? " for writing" : ""));
    }

    /** The file behind one of its descriptors. */
    public FileId file(int descriptor) {
        return FileId.of(memory.thread(), descriptor);
    }

    /** A duplicate of one of its descriptors, which the caller closes. */
    public int duplicate(int descriptor) {
        file(descriptor);
        int process = (int) Libc.syscall(PIDFD_OPEN, pid, 0, 0);
        int duplicate = (int) Libc.syscall(PIDFD_GETFD, process, descriptor, 0);
        Libc.close(process);
        Errno.refuseIf(duplicate < 0, "taking a descriptor where pidfd_getfd is denied");
        return duplicate;
    }

    @Override
    public String toString() {
        return "process " + pid + " (" + name + ")";
    }
}
