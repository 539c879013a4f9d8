package org.hcaemu.host.verbs;

import java.util.Objects;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.Checks;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.prm.wqe.AtomicSegment;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.FenceMode;
import org.hcaemu.prm.wqe.InlineSegment;
import org.hcaemu.prm.wqe.MaskedAtomicSegment;
import org.hcaemu.prm.wqe.MaskedAtomicSize;
import org.hcaemu.prm.wqe.MmoMetadataSegment;
import org.hcaemu.prm.wqe.MmoOperation;
import org.hcaemu.prm.wqe.RemoteAddressSegment;
import org.hcaemu.prm.wqe.RendezvousHeader;
import org.hcaemu.prm.wqe.TagHeader;
import org.hcaemu.prm.wqe.TagMessage;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.prm.wqe.XrcSegment;
import org.jspecify.annotations.Nullable;

/** A send WQE in the making. Ranges and keys are the device's to check: a bad one gives an error completion. */
public final class SendRequest {
    /** The most that the six bits of {@code ds} can count. */
    static final int MAX_WQE_SIZE = 63 * SqProducer.SEGMENT;

    private static final int NOT_STARTED = -1;

    private final WorkQueues qp;
    private final SqProducer ring;
    private final int headerSize;
    private final UnsafeBuffer wqe = new UnsafeBuffer(new byte[MAX_WQE_SIZE]);
    private final ControlSegment control = new ControlSegment().wrap(wqe, 0);
    private final RemoteAddressSegment remote = new RemoteAddressSegment();
    private final AtomicSegment atomic = new AtomicSegment().wrap(wqe, 0);
    private final DataSegment data = new DataSegment().wrap(wqe, 0);
    private final InlineSegment inline = new InlineSegment();
    private final AddressVector vector = new AddressVector().wrap(wqe, ControlSegment.SIZE);
    private final XrcSegment xrc = new XrcSegment().wrap(wqe, ControlSegment.SIZE);

    private @Nullable SendRequest twin;
    private int opcode = NOT_STARTED;
    private int size;
    private int immediate;
    private int stream;
    private long id;
    private boolean signalled;
    private boolean solicited;
    private boolean fenced;
    private boolean needsAddress;
    private boolean followsUmr;

    /** A call on it is under way or has thrown, so its caller may have given it up. */
    private boolean faltered;

    private boolean replaced;

    // The control segment stays from one request to the next, so a run of like ones changes only its index.
    private int lastPlainOpcode = NOT_STARTED;
    private int lastSize;
    private boolean lastSignalled;

    SendRequest(WorkQueues qp) {
        this.qp = qp;
        ring = qp.sendRing();
        headerSize = qp.type().headerSize();
        remote.wrap(wqe, headerSize);
    }

    /** Adds a piece of a region to what is sent. */
    public SendRequest from(Region region, long offset, int length) {
        begin();
        if (!sendsData()) {
            throw new IllegalStateException(name() + " sends no data, so it takes no from()"
                    + (fetchesData() ? "; into() says where its result goes" : ""));
        }
        return piece(region, offset, length);
    }

    /** Adds a piece of a region to where an RDMA READ or an atomic puts its result. */
    public SendRequest into(Region region, long offset, int length) {
        begin();
        if (!fetchesData()) {
            throw new IllegalStateException(name() + " brings no data back, so it takes no into()"
                    + (sendsData() ? "; from() says what it sends" : ""));
        }
        return piece(region, offset, length);
    }

    /** Adds a piece by its address and key. An empty one is left out, as to the device 0 bytes means 2 GiB. */
    public SendRequest piece(long address, int length, int lkey) {
        begin();
        if (length != 0) {
            data.wrap(wqe, append(DataSegment.SIZE))
                    .inline(false)
                    .byteCount(length)
                    .lkey(lkey)
                    .addr(address);
        }
        return done();
    }

    private SendRequest piece(Region region, long offset, int length) {
        region.requireOnDeviceOf(qp);
        return piece(region.address() + offset, length, region.lkey());
    }

    /** Adds bytes to what is sent, in the WQE itself, so that they need no key. */
    public SendRequest inline(byte[] bytes) {
        begin();
        wqe.putBytes(inlineRoom(bytes.length), bytes);
        return done();
    }

    /** As {@link #inline(byte[])}, from a part of a buffer. */
    public SendRequest inline(DirectBuffer bytes, int index, int length) {
        begin();
        Objects.checkFromIndexSize(index, length, bytes.capacity());
        wqe.putBytes(inlineRoom(length), bytes, index, length);
        return done();
    }

    /** Starts a SEND with the header by which a {@link TagQueue} matches it. The data comes next. */
    public SendRequest tagged(long tag) {
        return tagHeader(TagMessage.EAGER, tag, 0);
    }

    /** Makes a SEND ask a {@link TagQueue} to read data of this host. A FIN of 32 bytes comes back when it has. */
    public SendRequest rendezvous(long tag, RemoteRegion data) {
        tagHeader(TagMessage.RENDEZVOUS, tag, RendezvousHeader.SIZE);
        new RendezvousHeader()
                .wrap(wqe, headerSize + InlineSegment.SIZE + TagHeader.SIZE)
                .va(data.address())
                .rkey(data.rkey())
                .length(data.length());
        return this;
    }

    private SendRequest tagHeader(int kind, long tag, int more) {
        begin();
        if ((opcode != WqeOpcode.SEND && opcode != WqeOpcode.SEND_IMM) || size != headerSize) {
            throw new IllegalStateException("only a SEND has a tag, which comes before its data");
        }
        new TagHeader().wrap(wqe, inlineRoom(TagHeader.SIZE + more)).kind(kind).tag(tag);
        return done();
    }

    /** What the completion's {@link WorkCompletion#id} will be; 0 by default. */
    public SendRequest id(long requestId) {
        id = requestId;
        return this;
    }

    /** Gives a SEND or an RDMA WRITE a value that the peer's completion shows. */
    public SendRequest immediate(int value) {
        begin();
        if (opcode != WqeOpcode.SEND && opcode != WqeOpcode.RDMA_WRITE) {
            throw new IllegalStateException("only a plain SEND or RDMA WRITE takes an immediate value");
        }
        opcode = opcode == WqeOpcode.SEND ? WqeOpcode.SEND_IMM : WqeOpcode.RDMA_WRITE_IMM;
        immediate = value;
        return done();
    }

    /** Makes a SEND invalidate one of the peer's keys. */
    public SendRequest invalidating(int rkey) {
        begin();
        if (opcode != WqeOpcode.SEND) {
            throw new IllegalStateException("only a plain SEND can invalidate a key");
        }
        opcode = WqeOpcode.SEND_INVAL;
        immediate = rkey;
        return done();
    }

    /** Asks for a completion on a QP that does not signal every WQE. */
    public SendRequest signalled() {
        signalled = true;
        return this;
    }

    /** Asks for an event at a peer whose CQ is armed for solicited ones. */
    public SendRequest solicited() {
        solicited = true;
        return this;
    }

    /** Makes the request wait for the RDMA READs and atomics before it. */
    public SendRequest fenced() {
        fenced = true;
        return this;
    }

    /** Puts a request of a DCI into one of its streams; 0 by default. */
    public SendRequest stream(int number) {
        begin();
        stream = Checks.within("stream", number, 0, qp.streams - 1);
        return done();
    }

    /** Addresses a datagram, or a request of a DCI. */
    public SendRequest to(AddressHandle destination) {
        address(destination.type);
        vector.copy(destination.vector);
        return done();
    }

    /** Addresses a datagram to another QP or with another Q_Key than the handle was made with. */
    public SendRequest to(AddressHandle destination, int qpn, int qkey) {
        to(destination).address(QpType.UD);
        vector.dqpDctNumber(qpn).qkey(qkey);
        return done();
    }

    /** Addresses an XRC request to one of the peer's SRQs, whose PD is also that of its RDMA keys. */
    public SendRequest toSrq(int srqNumber) {
        address(QpType.XRC_SEND);
        xrc.clear().xrcSrqn(srqNumber);
        return done();
    }

    /**
     * Writes the WQE and rings the doorbell. The device runs it when some host next waits.
     *
     * @throws ExhaustedException if the send queue is full
     */
    public void post() {
        enqueue();
        qp.ringDoorbell();
    }

    /** Writes the WQE alone. The next {@link #post} or {@link WorkQueues#ringDoorbell} announces it. */
    public void enqueue() {
        begin();
        check();
        boolean plain = !fenced && !followsUmr && !solicited && immediate == 0 && stream == 0;
        if (!plain || opcode != lastPlainOpcode || size != lastSize || signalled != lastSignalled) {
            writeControl();
            lastPlainOpcode = plain ? opcode : NOT_STARTED;
            lastSize = size;
            lastSignalled = signalled;
        }
        control.wqeIndex(ring.head());
        ring.write(wqe, 0, size, id);
        followsUmr = changesKey();
        opcode = NOT_STARTED;
    }

    /** Writes a WQE of the caller's making. No request is in the making. */
    void enqueue(byte[] bytes, long requestId) {
        if (bytes.length == 0
                || bytes.length % SqProducer.SEGMENT != 0
                || bytes.length > MAX_WQE_SIZE + SqProducer.SEGMENT) {
            throw new IllegalArgumentException(
                    "a WQE has from 1 to 64 segments of 16 bytes, and not " + bytes.length + " bytes");
        }
        size = bytes.length;
        needsAddress = false;
        check();
        ring.write(new UnsafeBuffer(bytes), 0, size, requestId);
    }

    /** The bytes of operands that follow the remote address in a WQE of this opcode. */
    static int operandSize(int opcode) {
        return switch (opcode) {
            case WqeOpcode.ATOMIC_CS, WqeOpcode.ATOMIC_FA, WqeOpcode.ATOMIC_MASKED_FA -> AtomicSegment.SIZE;
            case WqeOpcode.ATOMIC_MASKED_CS -> MaskedAtomicSegment.SIZE;
            default -> 0;
        };
    }

    /**
     * The object for the next request. Two take turns, so that a call on the last request can't reach the next. One
     * that was given up is never reused, as its holder may yet post it.
     */
    SendRequest successor() {
        if (opcode == NOT_STARTED) {
            SendRequest next = twin != null ? twin : size == 0 ? this : newTwin();
            next.followsUmr = followsUmr;
            return next;
        }
        if (!faltered) {
            throw new IllegalStateException(name() + " on " + qp + " has been started and not posted: end it with"
                    + " post() or enqueue(), or call discardUnposted(), before starting another request");
        }
        replaced = true;
        SendRequest next = new SendRequest(qp);
        next.followsUmr = followsUmr;
        return next;
    }

    private SendRequest newTwin() {
        twin = new SendRequest(qp);
        twin.twin = this;
        return twin;
    }

    void discard() {
        faltered = true;
        replaced = opcode != NOT_STARTED;
    }

    SendRequest start(int newOpcode) {
        startLocal(newOpcode);
        size = headerSize;
        needsAddress = headerSize > ControlSegment.SIZE;
        return this;
    }

    /** Starts a request that sends no packet, and so has no address on any transport. */
    SendRequest startLocal(int newOpcode) {
        faltered = false;
        opcode = newOpcode;
        size = ControlSegment.SIZE;
        immediate = 0;
        stream = 0;
        id = 0;
        signalled = qp.sqSigAll;
        solicited = false;
        fenced = false;
        needsAddress = false;
        return this;
    }

    /** Starts a zeroed UMR, to be {@link #done}. The key will change, so the request must be sure to be posted. */
    MutableDirectBuffer startUmr(int key, int wqeSize) {
        return startKeyChange(WqeOpcode.UMR, key, wqeSize);
    }

    /** Refuses, before the first of them is written, WQEs of so many bytes in all that can't be posted. */
    void requireRoom(int bytes) {
        size = bytes;
        needsAddress = false;
        check();
    }

    /** Enqueues a WQE whose completion a later one stands for. */
    void enqueueSilently() {
        signalled = false;
        enqueue();
    }

    /** As {@link #startUmr}, also for a SET_PSV or an operation on a list of tags. */
    MutableDirectBuffer startKeyChange(int newOpcode, int key, int wqeSize) {
        startLocal(newOpcode);
        immediate = key;
        size = wqeSize;
        begin();
        check();
        wqe.setMemory(ControlSegment.SIZE, wqeSize - ControlSegment.SIZE, (byte) 0);
        return wqe;
    }

    /** Starts an MMO, whose source and destination follow as pieces. */
    SendRequest startCopy(Region status) {
        startLocal(WqeOpcode.MMO);
        data.wrap(wqe, append(MmoMetadataSegment.SIZE))
                .clear()
                .lkey(status.lkey())
                .addr(status.address());
        return this;
    }

    SendRequest remote(long address, int rkey) {
        remote.clear().raddr(address).rkey(rkey);
        size += RemoteAddressSegment.SIZE;
        return this;
    }

    SendRequest operands(long swapOrAdd, long compare) {
        atomic.wrap(wqe, append(AtomicSegment.SIZE)).swapAdd(swapOrAdd).compare(compare);
        return this;
    }

    /** Starts a call that may throw. */
    private void begin() {
        if (opcode == NOT_STARTED || replaced) {
            throw new IllegalStateException("the request was " + (replaced ? "given up" : "already posted"));
        }
        faltered = true;
    }

    /** Ends a call that might have thrown. */
    SendRequest done() {
        faltered = false;
        return this;
    }

    private String name() {
        return "the " + WqeOpcode.nameOf(opcode);
    }

    private boolean fetchesData() {
        return opcode == WqeOpcode.RDMA_READ || operandSize(opcode) > 0;
    }

    private boolean changesKey() {
        return opcode == WqeOpcode.UMR || opcode == WqeOpcode.SET_PSV;
    }

    private boolean sendsData() {
        return !fetchesData() && opcode != WqeOpcode.MMO && opcode != WqeOpcode.NOP && !changesKey();
    }

    private void writeControl() {
        boolean masked = opcode == WqeOpcode.ATOMIC_MASKED_CS || opcode == WqeOpcode.ATOMIC_MASKED_FA;
        control.clear()
                .opmod(masked ? MaskedAtomicSize.BYTES_8 : opcode == WqeOpcode.MMO ? MmoOperation.DMA : 0)
                .opcode(opcode)
                .qpn(qp.number())
                .ds(size / SqProducer.SEGMENT)
                .dciStreamChannelId(stream)
                .fm(fenceMode())
                .ce(signalled ? CompletionMode.ALWAYS : CompletionMode.ON_ERROR)
                .se(solicited)
                .imm(immediate);
    }

    /** Whatever follows a UMR waits for it, since it may use the key. */
    private int fenceMode() {
        if (followsUmr) {
            return fenced ? FenceMode.SMALL_AND_FENCE : FenceMode.INITIATOR_SMALL;
        }
        return fenced ? FenceMode.FENCE : FenceMode.NONE;
    }

    private void address(QpType type) {
        begin();
        if (qp.type() != type || opcode == WqeOpcode.MMO || opcode == WqeOpcode.NOP || changesKey()) {
            throw new IllegalStateException("this address is for the packets of a " + type + " QP");
        }
        needsAddress = false;
    }

    private int inlineRoom(int length) {
        if (!sendsData()) {
            throw new IllegalStateException(name() + " has no inline data");
        }
        if (length == 0) {
            return 0;
        }
        int padded = BitUtil.align(InlineSegment.SIZE + Math.min(length, MAX_WQE_SIZE), SqProducer.SEGMENT);
        int at = append(padded);
        wqe.setMemory(at, padded, (byte) 0);
        inline.wrap(wqe, at).inline(true).byteCount(length);
        return at + InlineSegment.SIZE;
    }

    private int append(int bytes) {
        int at = size;
        if (at + bytes > MAX_WQE_SIZE) {
            throw new IllegalArgumentException(
                    "the pieces and inline bytes do not fit a WQE of " + MAX_WQE_SIZE + " bytes");
        }
        size += bytes;
        return at;
    }

    private void check() {
        qp.requireOpen();
        if (needsAddress) {
            throw new IllegalStateException("a request on a " + qp.type() + " QP needs a destination");
        }
        if (!qp.unchecked && (qp.knownState < QpState.RTS || SqProducer.wqebbsFor(size) > ring.room())) {
            throw refusal();
        }
    }

    private RuntimeException refusal() {
        if (qp.knownState < QpState.RTS) {
            return new IllegalStateException(
                    qp + " is in state " + QpState.enumeration().nameOf(qp.knownState) + ", and not ready to send");
        }
        int limit = ring.ring().size();
        return new ExhaustedException(
                ExhaustedException.Resource.SEND_QUEUE,
                limit,
                "the send queue of %s has %d of its %d WQEBBs free, and the request needs %d"
                        .formatted(qp, Math.max(0, ring.room()), limit, SqProducer.wqebbsFor(size)));
    }
}
