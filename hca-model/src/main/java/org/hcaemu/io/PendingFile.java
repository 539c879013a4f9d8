package org.hcaemu.io;

import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * An output that is written beside its place and renamed into it, so that it is never seen half written. It replaces
 * only an empty file or one of its own kind, whose mode it keeps. A pipe or a device is written directly.
 */
public final class PendingFile implements Closeable {
    /** As many as Linux follows. */
    private static final int MAX_LINKS = 40;

    /** The text that goes into a file. */
    @FunctionalInterface
    public interface Text {
        void writeTo(Writer out) throws IOException;
    }

    private final Path target;
    private final @Nullable Path draft;
    private final OutputStream out;

    private PendingFile(Path target, @Nullable Path draft) throws IOException {
        this.target = target;
        this.draft = draft;
        out = Files.newOutputStream(draft == null ? target : draft);
    }

    /** Whether a path leads to a pipe or a device, whose writer may have to wait for a reader. */
    public static boolean isStream(Path file) {
        return Files.exists(file) && !Files.isRegularFile(file) && !Files.isDirectory(file);
    }

    /** Refuses, before the work is done, a path that can't be written afterwards. */
    public static void check(Path file, FileKind kind) throws IOException {
        if (Files.isDirectory(file)) {
            throw new FileSystemException(file.toString(), null, "it is a folder");
        }
        if (Files.exists(file) && !Files.isWritable(file)) {
            throw new AccessDeniedException(file.toString());
        }
        if (isStream(file)) {
            return;
        }
        Path folder = Objects.requireNonNull(behindLinks(file).toAbsolutePath().getParent());
        if (!Files.isDirectory(folder)) {
            throw new FileSystemException(file.toString(), null, "there is no folder " + folder);
        }
        if (!Files.isWritable(folder)) {
            throw new AccessDeniedException(file.toString());
        }
        if (Files.exists(file) && !kind.mayReplace(file)) {
            throw new FileSystemException(
                    file.toString(),
                    null,
                    "it exists and is not " + kind.name() + "; remove it, or choose another name");
        }
    }

    /** The file that a link names, which need not exist yet. */
    private static Path behindLinks(Path file) throws IOException {
        Path target = file;
        for (int links = 0; Files.isSymbolicLink(target); links++) {
            if (links == MAX_LINKS) {
                throw new FileSystemException(file.toString(), null, "its links go round in a circle");
            }
            target = target.resolveSibling(Files.readSymbolicLink(target));
        }
        return target;
    }

    public static PendingFile open(Path file, FileKind kind) throws IOException {
        check(file, kind);
        if (isStream(file)) {
            return new PendingFile(file, null);
        }
        Path target = behindLinks(file);
        String unique = Long.toHexString(ThreadLocalRandom.current().nextLong());
        Path draft = Files.createFile(target.resolveSibling(".hcaemu-" + unique + ".part"));
        try {
            copyAccess(target, draft);
            return new PendingFile(target, draft);
        } catch (IOException e) {
            Files.deleteIfExists(draft);
            throw e;
        }
    }

    private static void copyAccess(Path from, Path to) throws IOException {
        PosixFileAttributeView copy = Files.getFileAttributeView(to, PosixFileAttributeView.class);
        if (copy == null || !Files.exists(from)) {
            return;
        }
        PosixFileAttributes old = Files.readAttributes(from, PosixFileAttributes.class);
        Set<PosixFilePermission> mode = old.permissions();
        try {
            copy.setGroup(old.group());
            copy.setOwner(old.owner());
        } catch (FileSystemException notPermitted) {
            if (!copy.readAttributes().group().equals(old.group())) {
                mode.removeIf(permission -> permission.name().startsWith("GROUP"));
            }
        }
        if (!copy.readAttributes().permissions().equals(mode)) {
            copy.setPermissions(mode);
        }
    }

    /** Writes a whole file in UTF-8. */
    public static void write(Path file, FileKind kind, Text text) throws IOException {
        try (PendingFile pending = open(file, kind)) {
            Writer out = new BufferedWriter(new OutputStreamWriter(pending.out, StandardCharsets.UTF_8));
            text.writeTo(out);
            out.flush();
            pending.commit();
        }
    }

    /** It has no buffer. */
    public OutputStream out() {
        return out;
    }

    /** Gives the file its name. */
    public void commit() throws IOException {
        out.close();
        if (draft != null) {
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    /** Discards what was not committed. A thread that waits for a pipe's reader gets an exception. */
    @Override
    public void close() throws IOException {
        try {
            out.close();
        } finally {
            if (draft != null) {
                Files.deleteIfExists(draft);
            }
        }
    }
}
