package org.hcaemu.host.ethernet;

import org.hcaemu.host.Checks;
import org.hcaemu.host.verbs.CounterSet;
import org.hcaemu.prm.ethernet.MiniCqeFormat;
import org.jspecify.annotations.Nullable;

/** What a new RQ is like. The setters chain. */
public final class RawReceiveOptions {
    static final int LOG_LEAST_STRIDE = 6;

    private static final int MOST_BUFFERS = 1 << 14;
    private static final int LARGEST_BUFFER = 1 << 21;
    private static final int MOST_PIECES = 16;

    int buffers = 64;
    int bufferSize = 2048;
    int pieces = 1;
    int strideSize;
    boolean twoByteShift;
    boolean linked;
    boolean stripVlan;
    boolean scatterFcs;
    boolean reservedLkey;
    boolean refill = true;
    int miniCqeFormat = -1;

    @Nullable
    RawReceivePool pool;

    @Nullable
    CounterSet counterSet;

    /** A cyclic ring with 64 buffers of 2 KiB, each posted again when its frame has been polled. */
    public RawReceiveOptions() {}

    /** So many WQEs, each for so many bytes. */
    public RawReceiveOptions buffers(int count, int bytes) {
        buffers = Checks.within("the number of buffers", count, 1, MOST_BUFFERS);
        bufferSize = Checks.within("a buffer's size", bytes, 1, LARGEST_BUFFER);
        return this;
    }

    /** Cuts each buffer into this many data segments. */
    public RawReceiveOptions pieces(int count) {
        pieces = Checks.within("the pieces of a buffer", count, 1, MOST_PIECES);
        return this;
    }

    /** Each WQE names the next, in place of following in the ring's order. */
    public RawReceiveOptions linked(boolean on) {
        linked = on;
        return this;
    }

    /** Each buffer takes many frames, in strides of 64 to 8192 bytes. It must hold 8 strides or more. */
    public RawReceiveOptions striding(int strideBytes) {
        strideSize = Checks.within("a stride", strideBytes, 1 << LOG_LEAST_STRIDE, 1 << 13);
        return this;
    }

    /** On a striding queue, frames start two bytes into their stride, which aligns their IP header. */
    public RawReceiveOptions twoByteShift(boolean on) {
        twoByteShift = on;
        return this;
    }

    /** Takes the buffers from an RMP, whatever the options above say. */
    public RawReceiveOptions pool(RawReceivePool shared) {
        pool = shared;
        return this;
    }

    /** A customer VLAN tag moves from the frame to the CQE. */
    public RawReceiveOptions stripVlan(boolean on) {
        stripVlan = on;
        return this;
    }

    /** Frames end with their FCS. */
    public RawReceiveOptions scatterFcs(boolean on) {
        scatterFcs = on;
        return this;
    }

    /** WQEs name the device's own addresses under the reserved lkey. */
    public RawReceiveOptions reservedLkey(boolean on) {
        reservedLkey = on;
        return this;
    }

    /** If off, only {@link RawReceiveQueue#post} posts buffers, and the queue starts with none. */
    public RawReceiveOptions refill(boolean on) {
        refill = on;
        return this;
    }

    /** The CQ compresses, with mini CQEs of a {@link MiniCqeFormat}. */
    public RawReceiveOptions compress(int format) {
        if (MiniCqeFormat.enumeration().find(format) == null) {
            throw new IllegalArgumentException("there is no mini CQE format " + format);
        }
        miniCqeFormat = format;
        return this;
    }

    /** The set whose {@code out_of_buffer} counts the frames that find no WQE. */
    public RawReceiveOptions counterSet(CounterSet set) {
        counterSet = set;
        return this;
    }
}
