package org.hcaemu.host.authorization;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.prm.service.KeyBitmap;
import org.hcaemu.prm.service.KeyFile;
import org.hcaemu.prm.service.KeyFileTag;
import org.jspecify.annotations.Nullable;

/**
 * A key file as one process has it open. The operating system's locks belong to a process, and closing any descriptor
 * of the file drops them all, so a process opens each file once, and its threads take turns on the class.
 *
 * <p>A lock on byte 0 guards the contents. A process that has tag n open holds a shared lock on byte n + 1, so an entry
 * that nobody locks is free, whatever it says. The system drops the locks of a process that dies.
 */
final class MappedKeyFile {
    private static final int MAJOR_VERSION = 1;
    private static final int MINOR_VERSION = 0;
    private static final int TAGS = KeyFile.TAG_INDEX_COUNT;
    private static final Map<Object, MappedKeyFile> OPEN = new HashMap<>();

    @FunctionalInterface
    interface Action<T> {
        T run() throws IOException;
    }

    private final Path path;
    private final Object identity;
    private final FileChannel channel;
    private final MutableDirectBuffer contents;
    private final @Nullable FileLock[] tagLocks = new FileLock[TAGS];
    private final int[] tagUsers = new int[TAGS];
    private int users;

    private MappedKeyFile(Path path, Object identity, FileChannel channel) throws IOException {
        this.path = path;
        this.identity = identity;
        this.channel = channel;
        check();
        contents = new UnsafeBuffer(channel.map(FileChannel.MapMode.READ_WRITE, 0, KeyFile.SIZE));
    }

    /** Opens a file, after creating it if there is none. Each call needs one of {@link #release}. */
    static synchronized MappedKeyFile open(Path path) {
        try {
            if (Files.notExists(path, LinkOption.NOFOLLOW_LINKS)) {
                create(path);
            } else if (Files.notExists(path)) {
                throw new KeyFileException(path, "it is a link to a file that does not exist");
            }
            BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class);
            if (!attributes.isRegularFile()) {
                throw new KeyFileException(path, "it is not a regular file");
            }
            Object identity = attributes.fileKey() == null ? path.toRealPath() : attributes.fileKey();
            MappedKeyFile file = OPEN.get(identity);
            if (file == null) {
                file = map(path, identity);
                OPEN.put(identity, file);
            }
            file.users++;
            return file;
        } catch (IOException e) {
            throw new KeyFileException(path, e);
        }
    }

    void release() {
        synchronized (MappedKeyFile.class) {
            if (--users > 0) {
                return;
            }
            OPEN.remove(identity);
            try {
                channel.close();
            } catch (IOException e) {
                throw new KeyFileException(path, e);
            }
        }
    }

    /** Runs an action while no other process or thread looks at the contents. */
    <T> T locked(Action<T> action) {
        synchronized (MappedKeyFile.class) {
            // A channel closes itself under an interrupted thread, and that would drop all locks of the process.
            boolean interrupted = Thread.interrupted();
            try (FileLock lock = channel.lock(0, 1, false)) {
                // It may have been overwritten since, and touching a mapped page past its end would crash.
                checkSize();
                check();
                return action.run();
            } catch (IOException e) {
                throw new KeyFileException(path, e);
            } finally {
                if (interrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
    }

    KeyBitmap bitmap(int index) {
        return new KeyFile().wrap(contents, 0).bitmap(index);
    }

    /** Finds or makes the tag's entry, and keeps it until {@link #closeTag}. Returns its index. */
    int openTag(int protectionKey, KeyLimits limits) {
        return locked(() -> {
            int index = entryFor(protectionKey, limits);
            if (tagUsers[index] == 0) {
                tagLocks[index] = channel.lock(index + 1L, 1, true);
            }
            tagUsers[index]++;
            return index;
        });
    }

    void closeTag(int index) {
        synchronized (MappedKeyFile.class) {
            try {
                if (--tagUsers[index] == 0) {
                    Objects.requireNonNull(tagLocks[index]).release();
                }
            } catch (IOException e) {
                throw new KeyFileException(path, e);
            }
        }
    }

    private int entryFor(int protectionKey, KeyLimits limits) throws IOException {
        KeyFile file = new KeyFile().wrap(contents, 0);
        int free = -1;
        for (int index = TAGS - 1; index >= 0; index--) {
            KeyFileTag tag = file.tagIndex(index);
            if (!isInUse(index)) {
                free = index;
            } else if (tag.protectionKey() == protectionKey) {
                if (tag.userLimit() != limits.user() || tag.providerLimit() != limits.provider()) {
                    throw new KeyFileException(
                            path,
                            "tag 0x%x is open with %d user and %d provider keys, not %d and %d"
                                    .formatted(
                                            protectionKey,
                                            tag.userLimit(),
                                            tag.providerLimit(),
                                            limits.user(),
                                            limits.provider()));
                }
                return index;
            }
        }
        if (free < 0) {
            throw new ExhaustedException(
                    ExhaustedException.Resource.TAGS,
                    TAGS,
                    "at most " + TAGS + " tags use scalable registration on a node, and " + path + " has them");
        }
        file.bitmap(free).clear();
        file.tagIndex(free)
                .protectionKey(protectionKey)
                .userLimit(limits.user())
                .providerLimit(limits.provider());
        return free;
    }

    private boolean isInUse(int index) throws IOException {
        if (tagUsers[index] > 0) {
            return true;
        }
        try (FileLock probe = channel.tryLock(index + 1L, 1, false)) {
            return probe == null;
        }
    }

    private static MappedKeyFile map(Path path, Object identity) throws IOException {
        FileChannel channel = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE);
        try {
            return new MappedKeyFile(path, identity, channel);
        } catch (IOException | KeyFileException e) {
            channel.close();
            throw e;
        }
    }

    /** The file appears whole or not at all, so a short one is never another process's work in progress. */
    private static void create(Path path) throws IOException {
        KeyFile empty = new KeyFile()
                .allocate()
                .majorVersion(MAJOR_VERSION)
                .minorVersion(MINOR_VERSION)
                .tagCount(TAGS)
                .keysPerTag(KeyLimits.MAX_KEYS);
        Path draft = path.resolveSibling(".hcaemu-" + UUID.randomUUID());
        try {
            Files.write(draft, empty.buffer().byteArray(), StandardOpenOption.CREATE_NEW);
            Files.createLink(path, draft);
        } catch (FileAlreadyExistsException e) {
            // Another process was first, and its file is as good.
            return;
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private void check() throws IOException {
        ByteBuffer start = ByteBuffer.allocate(KeyFile.TAG_INDEX_OFFSET);
        int length = channel.read(start, 0);
        KeyFile header = new KeyFile().wrap(new UnsafeBuffer(start.array()), 0);
        if (length >= Integer.BYTES
                && (header.majorVersion() != MAJOR_VERSION || header.minorVersion() != MINOR_VERSION)) {
            throw new KeyFileException(
                    path,
                    "its version is %d.%d, and only %d.%d is known"
                            .formatted(header.majorVersion(), header.minorVersion(), MAJOR_VERSION, MINOR_VERSION));
        }
        checkSize();
        if (header.tagCount() != TAGS || header.keysPerTag() != KeyLimits.MAX_KEYS) {
            throw new KeyFileException(
                    path,
                    "it has %d tags of %d keys, not %d of %d"
                            .formatted(header.tagCount(), header.keysPerTag(), TAGS, KeyLimits.MAX_KEYS));
        }
    }

    private void checkSize() throws IOException {
        long size = channel.size();
        if (size != KeyFile.SIZE) {
            String fault = size < KeyFile.SIZE ? "truncated" : "too long";
            throw new KeyFileException(path, "it is " + fault + ": " + size + " bytes, not " + KeyFile.SIZE);
        }
    }
}
