package org.hcaemu.host.verbs;

import java.util.Objects;
import java.util.Set;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.host.Checks;
import org.hcaemu.host.DoorbellStyle;
import org.hcaemu.host.driver.RqProducer;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.jspecify.annotations.Nullable;

/**
 * The posting side of a QP. Each verb starts a request, whose further calls chain and end in {@code post()}. A QP
 * reuses one object for its send requests and one for its receives, so a request must end before the next starts.
 */
public abstract class WorkQueues extends VerbsObject {
    /** The other end of a connection. */
    record Peer(long address, int qpn) {}

    final CompletionSource sendCq;
    final CompletionSource receiveCq;
    final DoorbellRecord record;
    final boolean sqSigAll;

    /** One of {@link QpState}: where the last command left the QP. The device may since have failed it. */
    int knownState;

    /** Those of a DCI; 1 for any other QP. */
    int streams = 1;
    /** Whether {@link #withoutChecks} is running. */
    boolean unchecked;

    @Nullable
    Peer peer;

    /** The buffer that each copy names for its status, once the QP has been enabled for copies. */
    @Nullable
    Region copyStatus;

    private final int number;
    private final QpType type;
    private final @Nullable SqProducer sendRing;
    private final @Nullable RqProducer receiveRing;
    private DoorbellStyle doorbell = DoorbellStyle.ONE_64_BIT_WRITE;
    private @Nullable SendRequest sendRequest;
    private @Nullable ReceiveRequest receiveRequest;

    WorkQueues(QpRings rings, CompletionSource sendCq, CompletionSource receiveCq, boolean sqSigAll) {
        super(sendCq.scope);
        number = rings.number();
        type = rings.type();
        record = rings.record();
        sendRing = rings.send() == null ? null : new SqProducer(rings.send(), record, rings.uar());
        receiveRing = rings.receive() == null ? null : new RqProducer(rings.receive(), record);
        this.sendCq = sendCq;
        this.receiveCq = receiveCq;
        this.sqSigAll = sqSigAll;
        scope.qps.add(number, this);
        sendCq.join(number, true);
        receiveCq.join(number, false);
    }

    public final int number() {
        return number;
    }

    public final QpType type() {
        return type;
    }

    /** Starts a receive. */
    public final ReceiveRequest receive() {
        if (receiveRequest == null) {
            receiveRequest = new ReceiveRequest(this, receiveRing());
        }
        requireOpen();
        if (knownState == QpState.RST && !unchecked) {
            throw new IllegalStateException(this + " takes no receives in the reset state");
        }
        receiveRequest = receiveRequest.successor();
        return receiveRequest.start();
    }

    public final SendRequest send() {
        return request().start(WqeOpcode.SEND);
    }

    /** Starts an RDMA WRITE to an offset in the peer's region. */
    public final SendRequest write(RemoteRegion to, long offset) {
        return write(to.address() + offset, to.rkey());
    }

    public final SendRequest write(long address, int rkey) {
        return request().start(WqeOpcode.RDMA_WRITE).remote(address, rkey);
    }

    /** Starts an RDMA READ from an offset in the peer's region. */
    public final SendRequest read(RemoteRegion from, long offset) {
        return read(from.address() + offset, from.rkey());
    }

    public final SendRequest read(long address, int rkey) {
        return request().start(WqeOpcode.RDMA_READ).remote(address, rkey);
    }

    /** Starts an atomic on eight aligned bytes. Like the others, it needs eight bytes to put the old value into. */
    public final SendRequest compareAndSwap(RemoteRegion in, long offset, long expected, long value) {
        return atomic(WqeOpcode.ATOMIC_CS, in, offset).operands(value, expected);
    }

    public final SendRequest fetchAndAdd(RemoteRegion in, long offset, long addend) {
        return atomic(WqeOpcode.ATOMIC_FA, in, offset).operands(addend, 0);
    }

    /** If the bits of {@code compareMask} are as expected, sets those of {@code swapMask}. */
    public final SendRequest maskedCompareAndSwap(
            RemoteRegion in, long offset, long expected, long compareMask, long value, long swapMask) {
        return atomic(WqeOpcode.ATOMIC_MASKED_CS, in, offset)
                .operands(value, expected)
                .operands(swapMask, compareMask);
    }

    /** Adds with no carry out of the bits that are set in {@code boundaries}, which are the tops of the fields. */
    public final SendRequest maskedFetchAndAdd(RemoteRegion in, long offset, long addend, long boundaries) {
        return atomic(WqeOpcode.ATOMIC_MASKED_FA, in, offset).operands(addend, boundaries);
    }

    /** Starts a copy of 1 byte to 2 MiB within this host, which needs {@link QpOptions#memcpy}. It sends no packet. */
    public final SendRequest memcpy(Region from, long fromOffset, Region to, long toOffset, int length) {
        from.requireOnDeviceOf(this);
        to.requireOnDeviceOf(this);
        return memcpy(from.address() + fromOffset, from.lkey(), to.address() + toOffset, to.lkey(), length);
    }

    public final SendRequest memcpy(long from, int fromKey, long to, int toKey, int length) {
        if (copyStatus == null) {
            throw new IllegalStateException(this + " runs no copies: create it with the option memcpy, and connect it");
        }
        Checks.within(
                "a copy's length", length, 1, 1 << scope.driver.capabilities().logDmaMmoMaxSize());
        return request().startCopy(copyStatus).piece(from, length, fromKey).piece(to, length, toKey);
    }

    public final SendRequest nop() {
        return request().startLocal(WqeOpcode.NOP);
    }

    /**
     * Starts a fast registration. The region has its new key and range at once, for the requests that follow. Start the
     * next one of the same region only after this one has completed.
     */
    public final SendRequest register(
            FastRegion region, HostBuffer buffer, long offset, long length, Set<Access> access) {
        requireUsable(region);
        return UmrRequests.register(request(), region, scope.registrable(buffer.slice(offset, length)), access);
    }

    /** Starts the bind of a window to part of a region, at the region's addresses. It has its new key at once. */
    public final SendRequest bind(MemoryWindow window, Region region, long offset, long length, Set<Access> access) {
        requireUsable(window);
        region.requireOnDeviceOf(this);
        return UmrRequests.bind(request(), number, window, new IndirectRegion.Part(region, offset, length), access);
    }

    /**
     * Starts to put a signature region over whole blocks of memory. The region has its new key and length at once. It
     * takes six WQEBBs, of which five are enqueued at once, and gives one completion.
     */
    public final SendRequest configure(SignatureRegion region, IndirectRegion.Part memory, SignatureOptions options) {
        requireUsable(region);
        return region.configure(request(), memory, options);
    }

    /** Starts the local invalidation of a fast or a signature region, or the unbinding of a window. */
    public final SendRequest invalidate(Region region) {
        region.requireOnDeviceOf(this);
        return UmrRequests.invalidate(request(), region);
    }

    /** Tells the device of the requests that were {@link SendRequest#enqueue enqueued}, if there are any. */
    public final void ringDoorbell() {
        requireOpen();
        SqProducer ring = sendRing();
        if (ring.hasUnannounced()) {
            ring.storeRecord();
            ring.ringDoorbell(doorbell);
        }
    }

    /** Gives up the requests that were started, and neither posted nor enqueued. */
    public final void discardUnposted() {
        if (sendRequest != null) {
            sendRequest.discard();
        }
        if (receiveRequest != null) {
            receiveRequest.discard();
        }
    }

    /** The counter of the send queue's next WQEBB, which is the {@code wqe_index} of the WQE that starts there. */
    public final int sendCounter() {
        return sendRing().head();
    }

    /**
     * Posts a send WQE's bytes just as they are, and rings the doorbell. A right one has this QP's {@link #number} and
     * its {@link #sendCounter}; a wrong one gets the device's error completion.
     */
    public final void postWqe(byte[] wqe, long id) {
        request().enqueue(wqe, id);
        ringDoorbell();
    }

    /** Sets how doorbells are rung from now on. */
    public final void doorbellStyle(DoorbellStyle style) {
        doorbell = style;
    }

    /** The free WQEBBs of the send queue. Polling a completion frees its WQE and the unsignalled ones before it. */
    public final int sendRoom() {
        return sendRing().room();
    }

    /** The receives that can still be posted. */
    public final int receiveRoom() {
        return receiveRing().room();
    }

    /** Runs posts without the checks of the QP's state and of room in its send queue, as a faulty driver would. */
    @Internal
    public final void withoutChecks(Runnable posts) {
        unchecked = true;
        try {
            posts.run();
        } finally {
            unchecked = false;
        }
    }

    @Internal
    public final SqProducer sendRing() {
        if (sendRing == null) {
            throw new IllegalStateException(this + " has no send queue");
        }
        return sendRing;
    }

    @Internal
    public final RqProducer receiveRing() {
        if (receiveRing == null) {
            throw new IllegalStateException(this + " has no receive queue of its own");
        }
        return receiveRing;
    }

    @Internal
    public final boolean hasSendRing() {
        return sendRing != null;
    }

    @Internal
    public final boolean hasReceiveRing() {
        return receiveRing != null;
    }

    @Override
    public final String toString() {
        return named("QP", number);
    }

    @Nullable
    RqProducer sharedReceiveRing() {
        return null;
    }

    /** Whether a receive's CQE with this number is not its own, but was left by an earlier XRC receiver. */
    boolean disowns(Cqe cqe) {
        return false;
    }

    @Nullable
    TagQueue tagQueue() {
        return null;
    }

    final @Nullable RqProducer anyReceiveRing() {
        return receiveRing != null ? receiveRing : sharedReceiveRing();
    }

    /** Makes the target of one of a DCI's WQEs its peer, for the explanations that follow. */
    final void focusOn(int wqeCounter) {
        if (type == QpType.DCI) {
            UnsafeBuffer wqebb = new UnsafeBuffer(new byte[SqProducer.WQEBB]);
            sendRing().ring().readEntry(wqeCounter, wqebb);
            AddressVector vector = new AddressVector().wrap(wqebb, ControlSegment.SIZE);
            peer = new Peer(
                    scope.driver.link() == LinkLayer.ETHERNET ? vector.rmac() : vector.rlid(), vector.dqpDctNumber());
        }
    }

    /** Makes both queues empty at the counters of the doorbell record. */
    final void restart(QpDoorbellRecord counters) {
        if (sendRing != null) {
            sendRing.restartAt(counters.sendCounter());
        }
        if (receiveRing != null) {
            receiveRing.restartAt(counters.receiveCounter());
        }
    }

    /** The completions of an XRC receiver are its SRQs', and outlive it. */
    final void discardCompletions() {
        if (type == QpType.XRC_RECEIVE) {
            return;
        }
        sendCq.discard(number, sharedReceiveRing());
        if (receiveCq != sendCq) {
            receiveCq.discard(number, sharedReceiveRing());
        }
        TagQueue tags = tagQueue();
        if (tags != null) {
            tags.forget(number);
        }
    }

    /** Undoes the constructor. */
    final void unlink() {
        discardCompletions();
        sendCq.leave(number, true);
        receiveCq.leave(number, false);
        scope.qps.remove(number);
        record.close();
    }

    private void requireUsable(Region region) {
        region.requireOpen();
        region.requireOnDeviceOf(this);
    }

    private SendRequest atomic(int opcode, RemoteRegion in, long offset) {
        return request().start(opcode).remote(in.address() + offset, in.rkey());
    }

    /** The request that {@link #request} gave last. */
    final SendRequest started() {
        return Objects.requireNonNull(sendRequest);
    }

    final SendRequest request() {
        if (sendRequest == null) {
            sendRequest = new SendRequest(this);
        }
        sendRequest = sendRequest.successor();
        return sendRequest;
    }
}
