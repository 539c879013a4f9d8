package org.hcaemu.fabric;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.EnumSet;
import java.util.concurrent.TimeUnit;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.trace.TraceListener;
import org.jspecify.annotations.Nullable;

/**
 * Writes each frame that is sent to a classic pcap file, once, as it left its port and before any fault. A regular
 * file gets its name only when it is closed, so it is never seen half written. A named pipe is written as frames come.
 */
public final class PcapWriter implements TraceListener, Closeable {
    private static final int MAGIC_MICROSECONDS = 0xa1b2c3d4;
    private static final short VERSION_MAJOR = 2;
    private static final short VERSION_MINOR = 4;
    private static final int SNAPSHOT_LENGTH = 256 << 10;
    private static final int LINK_TYPE_ETHERNET = 1;
    private static final int FILE_HEADER = 24;

    private final ByteBuffer header = ByteBuffer.allocate(FILE_HEADER).order(ByteOrder.LITTLE_ENDIAN);
    private final Trace trace;
    private final Path target;
    private final Path draft;
    private final OutputStream out;
    private @Nullable IOException failure;
    private boolean closed;

    private PcapWriter(Trace trace, Path file) throws IOException {
        this.trace = trace;
        if (Files.isDirectory(file)) {
            throw new FileSystemException(file.toString(), null, "Is a directory");
        }
        target = Files.isRegularFile(file) ? file.toRealPath() : file;
        boolean stream = Files.exists(file) && !Files.isRegularFile(file);
        String suffix = "." + ProcessHandle.current().pid() + ".part";
        draft = stream ? target : target.resolveSibling(target.getFileName() + suffix);
        out = new BufferedOutputStream(Files.newOutputStream(draft), 1 << 16);
        header.putInt(MAGIC_MICROSECONDS).putShort(VERSION_MAJOR).putShort(VERSION_MINOR);
        header.putLong(0).putInt(SNAPSHOT_LENGTH).putInt(LINK_TYPE_ETHERNET);
        write(new byte[0], 0);
    }

    /** Starts to capture the frames of all of a trace's sources. */
    public static PcapWriter capture(Trace trace, Path file) throws IOException {
        PcapWriter writer = new PcapWriter(trace, file);
        trace.subscribe(EnumSet.of(Topic.PACKET), writer);
        return writer;
    }

    @Override
    public synchronized void onEvent(long time, String source, Event event) {
        if (event instanceof FrameSent sent && !closed && failure == null) {
            byte[] frame = sent.frame().toArray();
            int kept = Math.min(frame.length, SNAPSHOT_LENGTH);
            Duration when = Duration.ofNanos(time);
            header.putInt((int) when.toSeconds()).putInt((int) TimeUnit.NANOSECONDS.toMicros(when.toNanosPart()));
            header.putInt(kept).putInt(frame.length);
            write(frame, kept);
        }
    }

    /** Writes the header that has been prepared, then a frame. A failure waits for {@link #close}. */
    private void write(byte[] frame, int length) {
        try {
            out.write(header.array(), 0, header.position());
            out.write(frame, 0, length);
            if (isStream()) {
                out.flush();
            }
        } catch (IOException e) {
            failure = e;
        }
        header.clear();
    }

    private boolean isStream() {
        return draft.equals(target);
    }

    /**
     * Ends the capture and gives the file its name. Any thread may call this, also more than once.
     *
     * @throws IOException if any write failed; a file that was there before is then left as it was
     */
    @Override
    public synchronized void close() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        trace.unsubscribe(this);
        try {
            out.close();
            if (failure != null) {
                throw failure;
            }
            if (!isStream()) {
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
            }
        } finally {
            if (!isStream()) {
                Files.deleteIfExists(draft);
            }
        }
    }
}
