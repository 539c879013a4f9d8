package org.hcaemu.cli.io;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Writes a file whole or not at all. */
public final class OutputFile {
    /** What goes into the file. */
    @FunctionalInterface
    public interface Content {
        void writeTo(Writer out) throws IOException;
    }

    private OutputFile() {}

    /** Refuses, before the work is done, a path that can't be written afterwards. */
    public static void check(Path file) {
        Path folder = file.toAbsolutePath().getParent();
        if (folder == null || Files.isDirectory(file)) {
            throw new BadInput("cannot write " + file + ": it is a folder");
        }
        if (!Files.isDirectory(folder)) {
            throw new BadInput("cannot write " + file + ": there is no folder " + folder);
        }
        if (!Files.isWritable(Files.exists(file) ? file : folder)) {
            throw new BadInput("cannot write " + file + ": permission denied");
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

    /** Writes UTF-8 beside the file and renames it into place. A device or a pipe is written directly. */
    public static void write(Path file, Content content) {
        check(file);
        try {
            if (Files.exists(file) && !Files.isRegularFile(file)) {
                fill(file, content);
                return;
            }
            Path target = Files.exists(file) ? file.toRealPath() : file;
            Path draft =
                    target.resolveSibling(".hcaemu-" + ProcessHandle.current().pid() + ".part");
            try {
                fill(draft, content);
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw BadInput.of("cannot write " + file, e);
        }
    }

    private static void fill(Path file, Content content) throws IOException {
        try (Writer out =
                new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(file), StandardCharsets.UTF_8))) {
            content.writeTo(out);
        }
    }
}
