package org.hcaemu.host.verbs;

import java.util.function.Consumer;
import org.agrona.BitUtil;
import org.hcaemu.host.DoorbellStyle;
import org.hcaemu.host.memory.QueueMemory;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.qp.QpContext;
import org.jspecify.annotations.Nullable;

/** What a new QP is like. The setters chain. */
public final class QpOptions {
    private static final int DEFAULT_DEPTH = 64;

    final QpType type;
    final CompletionQueue sendCq;
    CompletionQueue receiveCq;
    int sendDepth = DEFAULT_DEPTH;
    int receiveDepth = DEFAULT_DEPTH;
    int maxRecvSge = 1;
    boolean sqSigAll = true;
    boolean scatterToCqe;
    boolean fullHandshake;
    int streams = 1;
    int fatalStreams = 1;
    boolean memcpy;

    boolean pipelining;
    int userIndex;
    int pool = QueueMemory.NO_POOL;
    DoorbellStyle doorbell = DoorbellStyle.ONE_64_BIT_WRITE;

    @Nullable
    SharedReceiveQueue srq;

    @Nullable
    XrcDomain xrcDomain;

    @Nullable
    CounterSet counters;

    Consumer<QpContext> edit = context -> {};

    /** A QP whose two queues have 64 entries each and share a CQ, and whose every WQE is signalled. */
    public QpOptions(QpType type, CompletionQueue cq) {
        this.type = type;
        sendCq = cq;
        receiveCq = cq;
    }

    public QpOptions receiveCq(CompletionQueue cq) {
        receiveCq = cq;
        return this;
    }

    /**
     * The 64-byte blocks (WQEBBs) of the send queue, rounded up to a power of two. On RC, a request with up to two
     * pieces, or 28 inline bytes, takes one.
     */
    public QpOptions sendDepth(int wqebbs) {
        sendDepth = wqebbs;
        return this;
    }

    /** The WQEs of the receive queue, rounded up to a power of two; 0 for no receive queue. */
    public QpOptions receiveDepth(int wqes) {
        receiveDepth = wqes;
        return this;
    }

    /** The most pieces in a receive. A number below 1 becomes 1. */
    public QpOptions maxRecvSge(int pieces) {
        maxRecvSge = Math.max(1, pieces);
        return this;
    }

    /** Whether every WQE gets a completion, or only those that are {@link SendRequest#signalled}. */
    public QpOptions sqSigAll(boolean on) {
        sqSigAll = on;
        return this;
    }

    /** Lets the device put a message of up to half a CQ entry into the CQE. Polling then copies it to its place. */
    public QpOptions scatterToCqe(boolean on) {
        scatterToCqe = on;
        return this;
    }

    /** Lets the QP run {@link WorkQueues#memcpy}. */
    public QpOptions memcpy(boolean on) {
        memcpy = on;
        return this;
    }

    /**
     * Lets a signature error of a send request drain the send queue before its next {@link SendRequest#fenced} request,
     * so that {@link QueuePair#cancel} can call off a response that was posted in advance.
     */
    public QpOptions signaturePipelining(boolean on) {
        pipelining = on;
        return this;
    }

    /** A number of 24 bits that the QP's completions carry. */
    public QpOptions userIndex(int index) {
        userIndex = index;
        return this;
    }

    /** Takes receives from an SRQ, in place of a queue of its own. */
    public QpOptions srq(SharedReceiveQueue shared) {
        srq = shared;
        return this;
    }

    /** The domain of an {@link QpType#XRC_RECEIVE} QP. */
    public QpOptions xrcDomain(XrcDomain domain) {
        xrcDomain = domain;
        return this;
    }

    /** Makes a {@link QpType#DCI} wait for each connection to be acknowledged before it sends a request. */
    public QpOptions fullHandshake(boolean on) {
        fullHandshake = on;
        return this;
    }

    /**
     * Gives a {@link QpType#DCI} streams that fail apart. The QP fails once {@code fatal} of them have. Both are
     * powers of two.
     */
    public QpOptions streams(int count, int fatal) {
        if (!BitUtil.isPowerOfTwo(count) || !BitUtil.isPowerOfTwo(fatal) || fatal > count) {
            throw new IllegalArgumentException(
                    "the streams, and those whose failure is fatal, are powers of two of which the second is "
                            + "no larger, not "
                            + count + " and " + fatal);
        }
        streams = count;
        fatalStreams = fatal;
        return this;
    }

    public QpOptions counters(CounterSet set) {
        counters = set;
        return this;
    }

    public QpOptions doorbell(DoorbellStyle style) {
        doorbell = style;
        return this;
    }

    /** Cuts the rings from a pool of {@link QueueMemory}. */
    public QpOptions pool(int number) {
        pool = number;
        return this;
    }

    /** Changes anything in the context just before CREATE_QP. */
    @Internal
    public QpOptions edit(Consumer<QpContext> change) {
        edit = change;
        return this;
    }
}
