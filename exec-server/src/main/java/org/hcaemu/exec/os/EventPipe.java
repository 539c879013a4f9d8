package org.hcaemu.exec.os;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/**
 * Records that a program reads from a pipe, with no hook in between. As in the kernel, one that has not been read can
 * be taken back: the server then reads the pipe itself, and writes the others again.
 */
public final class EventPipe {
    private static final int FIONREAD = 0x541b;
    private static final int CAPACITY = 64 << 10;

    private final Reactor reactor;
    private final int recordSize;
    private final Runnable onReleased;
    private final FileId id;
    private final Deque<byte[]> backlog = new ArrayDeque<>();
    private final int reader;
    private int writer;

    /**
     * Makes a pipe.
     *
     * @param recordSize the size of each record; or 0 if they differ, and then a read returns one at a time
     * @param onReleased called when no process holds the reading end any more
     */
    public EventPipe(Reactor reactor, int recordSize, Runnable onReleased) {
        this.reactor = reactor;
        this.recordSize = recordSize;
        this.onReleased = onReleased;
        int[] ends = new int[2];
        Libc.checked(Libc.pipe2(ends, Libc.O_CLOEXEC), "make a pipe");
        reader = ends[0];
        writer = ends[1];
        Libc.fcntl(writer, Libc.F_SETFL, Libc.O_NONBLOCK | (recordSize == 0 ? Libc.O_DIRECT : 0));
        id = FileId.mark(writer);
        reactor.watch(writer, 0, this::onReady);
    }

    public FileId id() {
        return id;
    }

    /** The reading end. The caller hands it to a process, and closes it. */
    public int reader() {
        return reader;
    }

    public void add(byte[] record) {
        if (writer >= 0 && (!backlog.isEmpty() || Libc.write(writer, record, record.length) < 0)) {
            backlog.add(record);
            if (backlog.size() == 1) {
                reactor.watch(writer, Reactor.WRITABLE, this::onReady);
            }
        }
    }

    /** How many records of the fixed size have not been read. */
    public int unread() {
        if (writer < 0) {
            return 0;
        }
        int[] bytes = new int[1];
        Libc.ioctl(writer, FIONREAD, bytes);
        return bytes[0] / recordSize + backlog.size();
    }

    /** Takes back the unread records of the fixed size that match, and returns how many there were. */
    public int withdraw(Predicate<byte[]> unwanted) {
        if (unread() == 0) {
            return 0;
        }
        List<byte[]> records = drain();
        records.addAll(backlog);
        backlog.clear();
        int before = records.size();
        records.removeIf(unwanted);
        records.forEach(this::add);
        return before - records.size();
    }

    private List<byte[]> drain() {
        int own = Libc.open("/proc/self/fd/" + writer, Libc.O_RDONLY | Libc.O_NONBLOCK | Libc.O_CLOEXEC);
        Libc.checked(own, "read its own pipe");
        List<byte[]> records = new ArrayList<>();
        byte[] bytes = new byte[Math.min(CAPACITY, Math.max(1, unread()) * recordSize)];
        for (long length; (length = Libc.read(own, bytes, bytes.length)) > 0; ) {
            for (int at = 0; at < length; at += recordSize) {
                records.add(Arrays.copyOfRange(bytes, at, at + recordSize));
            }
        }
        Libc.close(own);
        return records;
    }

    private void onReady(int happened) {
        if ((happened & ~Reactor.WRITABLE) != 0) {
            close();
            return;
        }
        while (!backlog.isEmpty() && Libc.write(writer, backlog.getFirst(), backlog.getFirst().length) >= 0) {
            backlog.removeFirst();
        }
        if (backlog.isEmpty()) {
            reactor.watch(writer, 0, this::onReady);
        }
    }

    private void close() {
        reactor.close(writer);
        writer = -1;
        backlog.clear();
        onReleased.run();
    }
}
