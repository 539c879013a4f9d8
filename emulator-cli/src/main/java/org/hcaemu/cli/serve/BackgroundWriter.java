package org.hcaemu.cli.serve;

import java.io.IOException;
import java.io.Writer;

/** Hands text to a thread, so that a slow reader never holds up a device. Lines past a limit are dropped. */
public final class BackgroundWriter extends Writer {
    /** Characters of output that may wait for a slow reader. */
    private static final int BACKLOG = 32 << 20;

    private static final long CLOSE_MILLIS = 5000;

    // Not this writer itself, which a PrintWriter holds while close() waits for the thread.
    private final Object monitor = new Object();

    private final Writer destination;
    private final int limit;
    private final Thread thread = new Thread(this::drain, "hcaemu-output");
    private final StringBuilder line = new StringBuilder();
    private StringBuilder waiting = new StringBuilder();
    private long dropped;
    private boolean closed;

    public BackgroundWriter(Writer destination) {
        this(destination, BACKLOG);
    }

    /** A writer behind which up to {@code limit} characters may wait. */
    BackgroundWriter(Writer destination, int limit) {
        this.destination = destination;
        this.limit = limit;
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void write(char[] text, int offset, int length) {
        synchronized (monitor) {
            line.append(text, offset, length);
            if (length == 0 || text[offset + length - 1] != '\n') {
                return;
            }
            if (dropped > 0 || waiting.length() + line.length() > limit) {
                dropped += line.chars().filter(c -> c == '\n').count();
            } else {
                waiting.append(line);
            }
            line.setLength(0);
            monitor.notifyAll();
        }
    }

    /** Each line is on its way as soon as it is whole. */
    @Override
    public void flush() {}

    private void drain() {
        try {
            for (String text = take(); !text.isEmpty(); text = take()) {
                destination.write(text);
                destination.flush();
            }
        } catch (IOException | RuntimeException | InterruptedException readerGone) {
            // The guests matter more than the log: they run on, and what waits stays within the limit.
            return;
        }
    }

    private String take() throws InterruptedException {
        synchronized (monitor) {
            while (waiting.isEmpty() && dropped == 0 && !closed) {
                monitor.wait();
            }
            if (dropped > 0) {
                waiting.append("hcaemu: dropped " + dropped + " lines that were not read in time\n");
                dropped = 0;
            }
            String text = waiting.toString();
            waiting = new StringBuilder();
            return text;
        }
    }

    /** Waits a few seconds at most for the rest to be written. */
    @Override
    public void close() {
        synchronized (monitor) {
            closed = true;
            monitor.notifyAll();
        }
        try {
            thread.join(CLOSE_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
