package org.hcaemu.host.ethernet;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.host.Checks;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.wqe.EthernetSegment;

/**
 * One send WQE, which is always signalled. The setters chain, and {@link #post} or {@link #enqueue} ends it. Its queue
 * uses the object again once another request has ended.
 */
public final class FrameRequest {
    private static final int MOST_INLINE = 512;

    final List<byte[]> frames = new ArrayList<>();
    final EthernetSegment segment = new EthernetSegment().allocate();
    boolean multiPacket;
    int inlineHeader;
    boolean inlineData;
    Consumer<MutableDirectBuffer> edit = wqe -> {};

    private final RawSendQueue queue;

    FrameRequest(RawSendQueue queue) {
        this.queue = queue;
    }

    /** Starts again, with no frame and no offload. */
    FrameRequest start(boolean ofManyFrames) {
        frames.clear();
        segment.clear();
        multiPacket = ofManyFrames;
        inlineHeader = 0;
        inlineData = false;
        edit = wqe -> {};
        return this;
    }

    /** The device computes the IPv4 header's checksum, and that of TCP or UDP. */
    public FrameRequest checksums(boolean ip, boolean transport) {
        segment.l3Cs(ip).l4Cs(transport);
        return this;
    }

    /** The device inserts a customer tag with these 16 bits. That takes the place of an inline header. */
    public FrameRequest insertVlan(int tci) {
        segment.insertVlan(true).vlanTci(tci);
        return this;
    }

    /** Puts the frame's first bytes in the Ethernet segment. */
    public FrameRequest inlineHeader(int bytes) {
        if (multiPacket) {
            throw new IllegalStateException("a multi-packet WQE has no inline header");
        }
        inlineHeader = Checks.within("the inline header", bytes, 0, Math.min(MOST_INLINE, frames.get(0).length));
        return this;
    }

    /** Puts the data in the WQE, which has room for about 1000 bytes. */
    public FrameRequest inlineData() {
        inlineData = true;
        return this;
    }

    /** LSO: the device repeats the headers before each {@code mss} bytes of the rest, and computes the checksums. */
    public FrameRequest segment(int headerBytes, int mss) {
        segment.mss(Checks.within("the MSS", mss, 1, Character.MAX_VALUE));
        return inlineHeader(headerBytes).checksums(true, true);
    }

    /** Changes anything in the WQE just before it is written. */
    @Internal
    public FrameRequest edit(Consumer<MutableDirectBuffer> change) {
        edit = change;
        return this;
    }

    /** Writes the WQE without a doorbell. The next one that is posted announces it too. */
    public RawSendQueue enqueue() {
        if (segment.insertVlan() && inlineHeader > 0) {
            throw new IllegalStateException("a WQE can't both insert a VLAN tag and have an inline header");
        }
        queue.write(this);
        return queue;
    }

    /** Writes the WQE, and rings the doorbell. */
    public RawSendQueue post() {
        return enqueue().ringDoorbell();
    }
}
