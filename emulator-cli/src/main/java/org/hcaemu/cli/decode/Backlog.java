package org.hcaemu.cli.decode;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** Keeps what is found in the order of its first lines, while later lines may still belong to it. */
final class Backlog {
    /** How many lines of others may come between two lines of one dump. */
    static final int PATIENCE = 10_000;

    private static final int MOST_ENTRIES = 20_000;
    private static final long MOST_CHARACTERS = 8 << 20;

    /** Something that later lines may add to. */
    interface Entry {
        boolean isOpen();

        long lastLine();

        /** Takes no more, and reports what it has. */
        void finish(Findings findings) throws IOException;
    }

    private record Waiting(Entry entry, long position, long line) {}

    private final Deque<Waiting> entries = new ArrayDeque<>();
    private final Findings findings;
    private long position;

    Backlog(Findings findings) {
        this.findings = findings;
    }

    void add(Entry entry) {
        entries.add(new Waiting(entry, position, entry.lastLine()));
    }

    /** Counts characters that entries have taken, so that the oldest entry gives way before they fill the heap. */
    void grew(int characters) {
        position += characters;
    }

    /** The line before which all has been reported, once this one has been read. */
    long horizon(long line) {
        Waiting head = entries.peek();
        return head == null ? line : head.line();
    }

    /** Reports whatever is complete, or has waited too long. */
    void drain(long line) throws IOException {
        for (Waiting head = entries.peek(); head != null; head = entries.peek()) {
            boolean crowded = entries.size() > MOST_ENTRIES || position - head.position() > MOST_CHARACTERS;
            if (head.entry().isOpen() && line - head.entry().lastLine() <= PATIENCE && !crowded) {
                return;
            }
            entries.remove().entry().finish(findings);
        }
    }
}
