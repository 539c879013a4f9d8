package org.hcaemu.host.verbs;

import java.util.function.Consumer;
import org.hcaemu.host.memory.QueueMemory;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.Cqe128;

/** What a new CQ is like. The setters chain. */
public final class CqOptions {
    final int entries;
    int entrySize = Cqe.SIZE;
    boolean ignoreOverrun;
    boolean collapsed;
    int moderationCount;
    int moderationMicros;
    int pool = QueueMemory.NO_POOL;
    Consumer<CqContext> edit = context -> {};

    /** A CQ with this many entries, rounded up to a power of two. */
    public CqOptions(int entries) {
        this.entries = entries;
    }

    /** 64 bytes, the default, or 128. */
    public CqOptions entrySize(int bytes) {
        if (bytes != Cqe.SIZE && bytes != Cqe128.SIZE) {
            throw new IllegalArgumentException("a CQ's entries have 64 or 128 bytes, not " + bytes);
        }
        entrySize = bytes;
        return this;
    }

    /** With {@code oi}, the device overwrites entries that have not been polled, and the CQ never fails. */
    public CqOptions ignoreOverrun(boolean on) {
        ignoreOverrun = on;
        return this;
    }

    /** With {@code cc}, every CQE goes to entry 0, and polling sees only the latest. It implies {@code oi}. */
    public CqOptions collapsed(boolean on) {
        collapsed = on;
        return this;
    }

    /** An event waits until {@code count} CQEs have come, or {@code micros} have passed. */
    public CqOptions moderation(int count, int micros) {
        moderationCount = count;
        moderationMicros = micros;
        return this;
    }

    /** Cuts the ring from a pool of {@link QueueMemory}. */
    public CqOptions pool(int number) {
        pool = number;
        return this;
    }

    /** Changes anything in the context just before CREATE_CQ. */
    @Internal
    public CqOptions edit(Consumer<CqContext> change) {
        edit = change;
        return this;
    }
}
