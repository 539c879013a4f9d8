package org.hcaemu.exec.os;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;

/** What identifies a file, whichever process holds it and under whatever number. */
public record FileId(long device, long inode) {
    /** The mode by which the preloaded library tells the server's files from all others: sticky, and private. */
    private static final int MARK = 01600;

    /** The file behind a descriptor of a process. */
    public static FileId of(int pid, int descriptor) {
        return of("/proc/" + pid + "/fd/", descriptor);
    }

    /** Marks a descriptor of this process as one of the server's files. */
    static FileId mark(int descriptor) {
        Libc.checked(Libc.fchmod(descriptor, MARK), "mark a file");
        return of("/proc/self/fd/", descriptor);
    }

    private static FileId of(String folder, int descriptor) {
        try {
            Map<String, Object> found = Files.readAttributes(Path.of(folder + descriptor), "unix:dev,ino");
            return new FileId(
                    (Long) Objects.requireNonNull(found.get("dev")), (Long) Objects.requireNonNull(found.get("ino")));
        } catch (IOException e) {
            throw new Errno(Errno.EBADF, "descriptor " + descriptor + " is not open");
        }
    }
}
