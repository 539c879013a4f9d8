package org.hcaemu.cli.io;

import java.io.IOException;
import java.nio.file.Path;
import org.hcaemu.io.FileKind;
import org.hcaemu.io.PendingFile;

/** A {@link PendingFile} that a user has asked for, so that whatever fails is {@link BadInput}. */
public final class OutputFile {
    private OutputFile() {}

    /** Refuses, before the work is done, a path that can't be written afterwards. */
    public static void check(Path file, FileKind kind) {
        try {
            PendingFile.check(file, kind);
        } catch (IOException e) {
            throw BadInput.of("cannot write " + file, e);
        }
    }

    public static void write(Path file, FileKind kind, PendingFile.Text text) {
        try {
            PendingFile.write(file, kind, text);
        } catch (IOException e) {
            throw BadInput.of("cannot write " + file, e);
        }
    }

    /** Whether two paths lead to one file, which need not exist yet. */
    public static boolean isSame(Path one, Path other) {
        return realPath(one).equals(realPath(other));
    }

    private static Path realPath(Path file) {
        try {
            return file.toRealPath();
        } catch (IOException absent) {
            Path folder = file.toAbsolutePath().getParent();
            return folder == null ? file : realPath(folder).resolve(file.getFileName());
        }
    }
}
