package org.hcaemu.fabric;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.io.FileKind;
import org.hcaemu.io.PendingFile;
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

    // Wireshark reads InfiniBand only within ERF records, as ibdump writes it, and not under its own link type.
    private static final int LINK_TYPE_ERF = 197;
    private static final int ERF_HEADER = 16;
    private static final byte ERF_INFINIBAND = 21;
    private static final byte ERF_ANY_LENGTH = 4;

    private static final int FILE_HEADER = 24;
    private static final FileKind KIND =
            new FileKind("a capture", "[\\xd4M][\\xc3<]\\xb2\\xa1|\\xa1\\xb2[\\xc3<][\\xd4M]|\\n\\r\\r\\n");

    private final ByteBuffer header =
            ByteBuffer.allocate(FILE_HEADER + ERF_HEADER).order(ByteOrder.LITTLE_ENDIAN);
    private final Trace trace;
    private final boolean isStream;
    private final PendingFile file;
    private final OutputStream out;
    private Consumer<IOException> onFailure = cause -> {};
    private @Nullable IOException failure;
    private volatile boolean closing;
    private boolean closed;

    private PcapWriter(Trace trace, Path path) throws IOException {
        this.trace = trace;
        isStream = PendingFile.isStream(path);
        file = PendingFile.open(path, KIND);
        out = new BufferedOutputStream(file.out(), 1 << 16);
        header.putInt(MAGIC_MICROSECONDS).putShort(VERSION_MAJOR).putShort(VERSION_MINOR);
        header.putLong(0)
                .putInt(SNAPSHOT_LENGTH)
                .putInt(trace.link() == LinkLayer.ETHERNET ? LINK_TYPE_ETHERNET : LINK_TYPE_ERF);
        write(new byte[0], 0, true);
        if (failure != null) {
            throw failure;
        }
    }

    /**
     * Starts to capture the frames of all of a trace's sources, until this writer or the trace's testbed is closed.
     *
     * @throws IOException if the file can't be written, or exists and is neither empty nor a capture
     */
    public static PcapWriter capture(Trace trace, Path file) throws IOException {
        PcapWriter writer = new PcapWriter(trace, file);
        trace.subscribe(EnumSet.of(Topic.PACKET), writer);
        trace.closeAtEnd(writer);
        return writer;
    }

    /** Tells of a write that fails, at once. The capture ends there, and {@link #close} throws the same failure. */
    public synchronized void onFailure(Consumer<IOException> handler) {
        onFailure = handler;
    }

    @Override
    public synchronized void onEvent(long time, String source, Event event) {
        if (event instanceof FrameSent sent && !closing && failure == null) {
            byte[] frame = sent.frame().toArray();
            int kept = Math.min(frame.length, SNAPSHOT_LENGTH);
            Duration when = Duration.ofNanos(time);
            header.putInt((int) when.toSeconds()).putInt((int) TimeUnit.NANOSECONDS.toMicros(when.toNanosPart()));
            int wrapping = trace.link() == LinkLayer.ETHERNET ? 0 : ERF_HEADER;
            header.putInt(wrapping + kept).putInt(wrapping + frame.length);
            if (wrapping > 0) {
                putErfHeader(when, frame.length);
            }
            write(frame, kept, isStream);
        }
    }

    /** Its time is in seconds with 32 bits of fraction, and its three lengths and counts are big-endian. */
    private void putErfHeader(Duration when, int length) {
        long fraction = ((long) when.toNanosPart() << Integer.SIZE) / TimeUnit.SECONDS.toNanos(1);
        header.putInt((int) fraction)
                .putInt((int) when.toSeconds())
                .put(ERF_INFINIBAND)
                .put(ERF_ANY_LENGTH);
        header.putShort(Short.reverseBytes((short) (ERF_HEADER + length)))
                .putShort((short) 0)
                .putShort(Short.reverseBytes((short) length));
    }

    /** Writes the header that has been prepared, then a frame. */
    private void write(byte[] frame, int length, boolean flush) {
        try {
            out.write(header.array(), 0, header.position());
            out.write(frame, 0, length);
            if (flush) {
                out.flush();
            }
        } catch (IOException e) {
            if (!(isStream && closing)) {
                failure = e;
                CloseHelper.quietClose(file);
                onFailure.accept(e);
            }
        } catch (RuntimeException e) {
            // This is how JDK 17 ends a write whose file is closed under it.
            if (!closing) {
                throw e;
            }
        }
        header.clear();
    }

    /**
     * Ends the capture and gives the file its name. Any thread may call this, also more than once. It never waits for
     * a pipe's reader.
     *
     * @throws IOException if any write failed; a file that was there before is then left as it was
     */
    @Override
    public void close() throws IOException {
        closing = true;
        if (isStream) {
            // Outside the lock, which a thread holds while it waits for the reader.
            file.close();
        }
        complete();
    }

    private synchronized void complete() throws IOException {
        if (closed) {
            return;
        }
        closed = true;
        trace.unsubscribe(this);
        try (file) {
            if (failure != null) {
                throw failure;
            }
            if (!isStream) {
                out.flush();
                file.commit();
            }
        }
    }
}
