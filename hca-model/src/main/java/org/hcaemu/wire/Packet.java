package org.hcaemu.wire;

import org.agrona.concurrent.UnsafeBuffer;

/**
 * A packet of the transport, on either link layer. Its sender reuses it, with its route and payload, as soon as
 * the call that sent it returns. Fields of
 * extension headers that the opcode does not have hold anything.
 */
public final class Packet {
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

    /** Takes all but the payload from another packet. The route is copied into this one's own. */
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
