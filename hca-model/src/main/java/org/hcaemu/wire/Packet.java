package org.hcaemu.wire;

import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;

/**
 * A packet of the transport, on either link layer. Its sender reuses it, with its route and payload, as soon as the
 * call that sent it returns. Fields of extension headers that the opcode does not have hold anything.
 */
public final class Packet {
    /** The most packets of a train. */
    public static final int LONGEST_TRAIN = 32;

    public Route route = new Route();

    /** The IPv4 header's identification. */
    public int ipId;

    // BTH. The pad count follows from the payload's length.
    public int opcode;
    public boolean solicited;
    public boolean migrated;
    public boolean fecn;
    public boolean becn;
    public boolean ackRequest;
    public int pkey;
    public int destinationQp;
    public int psn;

    // RETH and AtomicETH.
    public long virtualAddress;
    public int rkey;
    public long dmaLength;
    public long swapOrAdd;
    public long compare;

    // AETH and AtomicAckETH.
    public int syndrome;
    public int msn;
    public long original;

    /** ImmDt, or the key of an IETH. */
    public int immediate;

    // DETH, XRCETH and the header of DC.
    public int connection;
    public int qkey;
    public int sourceQp;
    public int xrcSrq;

    /** A view of exactly the payload, without pad. */
    public final UnsafeBuffer payload = new UnsafeBuffer(0L, 0);

    /**
     * The packets that follow this one as a train. They are from the middle of one message, and differ from it only in
     * their PSNs and IP identifications, which count on, and in their payloads, which are as long. Only a sink that
     * {@linkplain WireSink#longestTrain asks for trains} gets one.
     */
    public int followers;

    /** Whether the last of the followers asks for an acknowledgement. No other packet of a train does. */
    public boolean lastAsks;

    /** While there are followers: this packet's payload and theirs, in one piece. */
    public final UnsafeBuffer cargo = new UnsafeBuffer(0L, 0);

    /** This packet and its followers. */
    public int count() {
        return 1 + followers;
    }

    /** Becomes the same train as another, with views of the same bytes. */
    public Packet copyTrain(Packet other) {
        copyHeaders(other);
        payload.wrap(other.payload);
        cargo.wrap(other.cargo);
        followers = other.followers;
        lastAsks = other.lastAsks;
        return this;
    }

    /** Becomes the follower that comes so many packets later. */
    public void skip(int packets) {
        int size = payload.capacity();
        followers -= packets;
        cargo.wrap(cargo, packets * size, (followers + 1) * size);
        payload.wrap(cargo, 0, size);
        psn = Wrapping.to24(psn + packets);
        ipId = Wrapping.to16(ipId + packets);
        ackRequest = followers == 0 && lastAsks;
    }

    /** Hands over this packet and each of its followers, one by one. */
    public void split(Consumer<Packet> each) {
        if (followers == 0) {
            each.accept(this);
            return;
        }
        Packet train = new Packet().copyTrain(this);
        Packet single = new Packet();
        for (int i = 0; i <= followers; i++) {
            train.skip(Math.min(i, 1));
            single.copyTrain(train).followers = 0;
            each.accept(single);
        }
    }

    /** Takes all but the payload and the followers from another packet. The route is copied into this one's own. */
    public void copyHeaders(Packet other) {
        route.copyFrom(other.route);
        ipId = other.ipId;
        opcode = other.opcode;
        solicited = other.solicited;
        migrated = other.migrated;
        fecn = other.fecn;
        becn = other.becn;
        ackRequest = other.ackRequest;
        pkey = other.pkey;
        destinationQp = other.destinationQp;
        psn = other.psn;
        virtualAddress = other.virtualAddress;
        rkey = other.rkey;
        dmaLength = other.dmaLength;
        swapOrAdd = other.swapOrAdd;
        compare = other.compare;
        syndrome = other.syndrome;
        msn = other.msn;
        original = other.original;
        immediate = other.immediate;
        connection = other.connection;
        qkey = other.qkey;
        sourceQp = other.sourceQp;
        xrcSrq = other.xrcSrq;
    }
}
