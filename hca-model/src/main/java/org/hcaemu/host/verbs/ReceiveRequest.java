package org.hcaemu.host.verbs;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.driver.RqProducer;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.wqe.DataSegment;
import org.jspecify.annotations.Nullable;

/** A receive WQE in the making. One without pieces takes an empty message, or an RDMA WRITE with immediate. */
public final class ReceiveRequest {
    private static final int NOT_STARTED = -1;

    private final VerbsObject queue;
    private final RqProducer ring;
    private final UnsafeBuffer wqe;
    private final DataSegment data = new DataSegment();
    private int size = NOT_STARTED;
    private long id;
    private boolean unchecked;

    /** A call on it has thrown, so its caller may have given it up. */
    private boolean faltered;

    private boolean replaced;
    private @Nullable ReceiveRequest twin;

    ReceiveRequest(VerbsObject queue, RqProducer ring) {
        this.queue = queue;
        this.ring = ring;
        wqe = new UnsafeBuffer(new byte[ring.ring().stride()]);
    }

    /** Adds a piece of a region to where the message goes. */
    public ReceiveRequest into(Region region, long offset, int length) {
        requireStarted();
        faltered = true;
        region.requireOnDeviceOf(queue);
        return piece(region.address() + offset, length, region.lkey());
    }

    /** Adds a piece by its address and key. An empty one is left out, as to the device 0 bytes means 2 GiB. */
    public ReceiveRequest piece(long address, int length, int lkey) {
        requireStarted();
        if (length == 0) {
            faltered = false;
            return this;
        }
        faltered = true;
        if (size == wqe.capacity()) {
            throw new IllegalArgumentException("a receive of " + queue + " has room for "
                    + (size - ring.scatterListOffset()) / DataSegment.SIZE + " pieces");
        }
        data.wrap(wqe, size).byteCount(length).lkey(lkey).addr(address);
        size += DataSegment.SIZE;
        faltered = false;
        return this;
    }

    /** What the completion's {@link WorkCompletion#id} will be; 0 by default. */
    public ReceiveRequest id(long requestId) {
        id = requestId;
        return this;
    }

    /** Skips the driver's check of room in the ring, as a faulty driver would. */
    @Internal
    public ReceiveRequest unchecked() {
        unchecked = true;
        return this;
    }

    /**
     * Writes the WQE and the doorbell record.
     *
     * @throws ExhaustedException if the queue is full
     */
    public void post() {
        enqueue();
        ring.storeRecord();
    }

    /** Writes the WQE alone. The next {@link #post} announces it. */
    public void enqueue() {
        requireStarted();
        faltered = true;
        queue.requireOpen();
        if (ring.room() <= 0 && !unchecked) {
            throw new ExhaustedException(
                    ExhaustedException.Resource.RECEIVE_QUEUE,
                    ring.capacity(),
                    "all " + ring.capacity() + " receives of " + queue + " are posted");
        }
        if (size < wqe.capacity()) {
            data.wrap(wqe, size).clear().lkey(RqProducer.END_OF_LIST);
        }
        ring.write(wqe, id);
        size = NOT_STARTED;
    }

    /** The object for the next receive, as {@link SendRequest#successor} chooses it. */
    ReceiveRequest successor() {
        if (size == NOT_STARTED) {
            if (twin == null) {
                twin = new ReceiveRequest(queue, ring);
                twin.twin = this;
            }
            return twin;
        }
        if (!faltered) {
            throw new IllegalStateException("a receive of " + queue + " has been started and not posted: end it with"
                    + " post() or enqueue(), or call discardUnposted(), before starting another");
        }
        replaced = true;
        return new ReceiveRequest(queue, ring);
    }

    void discard() {
        faltered = true;
        replaced = size != NOT_STARTED;
    }

    ReceiveRequest start() {
        faltered = false;
        size = ring.scatterListOffset();
        id = 0;
        unchecked = false;
        return this;
    }

    private void requireStarted() {
        if (size == NOT_STARTED || replaced) {
            throw new IllegalStateException("the receive was " + (replaced ? "given up" : "already posted"));
        }
    }
}
