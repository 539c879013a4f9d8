package org.hcaemu.host.ethernet;

import java.util.List;
import org.agrona.BitUtil;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.Checks;
import org.hcaemu.host.DoorbellStyle;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.driver.CqConsumer;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.ethernet.CreateSqIn;
import org.hcaemu.prm.ethernet.CreateSqOut;
import org.hcaemu.prm.ethernet.CreateTisIn;
import org.hcaemu.prm.ethernet.CreateTisOut;
import org.hcaemu.prm.ethernet.DestroySqIn;
import org.hcaemu.prm.ethernet.DestroyTisIn;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.ethernet.ModifySqIn;
import org.hcaemu.prm.ethernet.QuerySqIn;
import org.hcaemu.prm.ethernet.QuerySqOut;
import org.hcaemu.prm.ethernet.SqChange;
import org.hcaemu.prm.ethernet.SqContext;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.EthernetSegment;
import org.hcaemu.prm.wqe.InlineSegment;
import org.hcaemu.prm.wqe.WqType;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.jspecify.annotations.Nullable;

/** An SQ with its TIS. It copies frames to a circular buffer of 1 MiB, where they stay until their WQE is polled. */
public final class RawSendQueue extends RawQueue {
    private static final int BUFFER_BYTES = 1 << 20;

    /** So much fits an empty buffer, wherever the last WQE ended. */
    private static final int MOST_BYTES = BUFFER_BYTES / 2;

    private static final int MOST_SEGMENTS = 63;
    private static final int INLINE_HEADER = ControlSegment.SIZE + EthernetSegment.INLINE_HEADER_OFFSET;

    private final CompletionQueue cq;
    private final FrameMemory memory;
    private final SqProducer ring;
    private final DoorbellStyle doorbell;
    private final int tis;
    private final SendRate rate;
    private final ExpandableArrayBuffer wqe = new ExpandableArrayBuffer();
    private final ControlSegment control = new ControlSegment().wrap(wqe, 0);
    private final EthernetSegment ethernet = new EthernetSegment().wrap(wqe, ControlSegment.SIZE);
    private final InlineSegment inline = new InlineSegment();
    private final DataSegment pointer = new DataSegment();
    private final UnsafeBuffer source = new UnsafeBuffer();

    /** The request that ended last, which its holder may still post again, and the one before, which is reused. */
    private @Nullable FrameRequest last;

    private @Nullable FrameRequest spare;

    private long bytesWritten;
    private long bytesFreed;

    RawSendQueue(Nic nic, RawSendOptions options, Rollback rollback) {
        super(nic, NicObject.Kind.SQ);
        doorbell = options.doorbell;
        rate = new SendRate(nic);
        CreateTisIn createTis = new CreateTisIn().allocate().opcode(CreateTisIn.OPCODE);
        createTis.ctx().transportDomain(nic.domainNumber(options.domain));
        cq = rollback.add(nic.device.createCq(options.cq == null ? new CqOptions(options.depth) : options.cq));
        tis = nic.run(createTis, new CreateTisOut()).tisn();
        rollback.add(this::destroyTis);
        memory = new FrameMemory(nic, BUFFER_BYTES, options.reservedLkey, rollback);
        Driver driver = nic.driver();
        ring = new SqProducer(
                newRing(nic, options.depth, SqProducer.LOG_WQEBB, rollback),
                rollback.add(driver.doorbellPages().allocate()),
                driver.uar());
        CreateSqIn in =
                PageLists.withPages(new CreateSqIn(), ring.ring().buffer()).opcode(CreateSqIn.OPCODE);
        SqContext context = in.ctx()
                .rlky(options.reservedLkey)
                .flushInErrorEn(true)
                .minWqeInlineMode(options.minInlineMode)
                .cqn(cq.number())
                .tisLstSz(1)
                .tisNum0(tis);
        describe(context.wq(), nic, ring.ring(), ring.record())
                .wqType(WqType.CYCLIC)
                .uarPage(driver.uar().number());
        opened(nic.run(in, new CreateSqOut()).sqn());
        rollback.handTo(this);
        move(EthernetQueueState.RST, EthernetQueueState.RDY);
    }

    /** Sends a frame as it is, and takes its completion and those of the WQEs before it, which must all be good. */
    public void send(byte[] frame) {
        frame(frame).post();
        while (ring.tail() != ring.head()) {
            await(taken).check();
        }
    }

    /** Starts a WQE for one frame, without its FCS. */
    public FrameRequest frame(byte[] frame) {
        FrameRequest request = request(false);
        request.frames.add(frame);
        return request;
    }

    /** Starts a multi-packet WQE, of at most 61 frames that share their offloads. */
    public FrameRequest frames(List<byte[]> frames) {
        FrameRequest request = request(true);
        for (int i = 0; i < frames.size(); i++) {
            request.frames.add(frames.get(i));
        }
        return request;
    }

    private FrameRequest request(boolean multiPacket) {
        FrameRequest request = spare == null ? new FrameRequest(this) : spare;
        spare = null;
        return request.start(multiPacket);
    }

    /** Holds the queue to a rate, which counts frames with their FCS. A {@link #restart} keeps it. */
    public void pace(long kilobitsPerSecond) {
        pace(kilobitsPerSecond, 0);
    }

    /** The same, but after a pause up to {@code burstBytes} may leave back to back. */
    public void pace(long kilobitsPerSecond, int burstBytes) {
        requireOpen();
        rate.set(kilobitsPerSecond, burstBytes);
        nameRate();
    }

    public void stopPacing() {
        requireOpen();
        rate.clear();
        nameRate();
    }

    /** A queue that is not ready gets its rate when it next becomes so. */
    private void nameRate() {
        if (state() == EthernetQueueState.RDY) {
            move(EthernetQueueState.RDY, EthernetQueueState.RDY);
        }
    }

    /** Announces the WQEs that were queued. */
    public RawSendQueue ringDoorbell() {
        requireOpen();
        if (ring.hasUnannounced()) {
            ring.storeRecord();
            ring.ringDoorbell(doorbell);
        }
        return this;
    }

    @Override
    public boolean poll(FrameCompletion into) {
        requireOpen();
        CqConsumer completions = cq.completionRing();
        if (!nic.device.spin().polled(completions.next())) {
            return false;
        }
        completions.updateCi();
        bytesFreed = ring.complete(completions.cqe().wqeCounter());
        into.reset(completions.cqe(), false);
        return true;
    }

    @Internal
    @Override
    public String explainStall() {
        if (ring.hasUnannounced()) {
            return this + " has a WQE for which no doorbell was rung";
        }
        return this + (ring.head() == ring.tail() ? " has nothing outstanding" : " has WQEs that have got no CQE");
    }

    @Override
    public CompletionQueue cq() {
        return cq;
    }

    @Override
    public int state() {
        QuerySqIn in = new QuerySqIn().allocate().opcode(QuerySqIn.OPCODE).sqn(numberIn(nic));
        return nic.run(in, new QuerySqOut()).sqContext().state();
    }

    @Internal
    public SqProducer sendRing() {
        return ring;
    }

    void write(FrameRequest request) {
        requireOpen();
        long bytes = 0;
        for (int i = 0; i < request.frames.size(); i++) {
            bytes += request.frames.get(i).length;
        }
        if (bytes > MOST_BYTES) {
            throw new IllegalArgumentException("a WQE carries at most " + MOST_BYTES + " bytes, not " + bytes);
        }
        int size = writeHeader(request);
        long end = bytesWritten;
        for (int i = 0; i < request.frames.size(); i++) {
            byte[] frame = request.frames.get(i);
            source.wrap(frame, request.inlineHeader, frame.length - request.inlineHeader);
            if (request.inlineData) {
                size += writeInline(size);
            } else if (source.capacity() > 0) {
                end = store(end, pointer.wrap(wqe, size));
                size += DataSegment.SIZE;
            }
        }
        int segments = Checks.within("a WQE's size in units of 16 bytes", size / SqProducer.SEGMENT, 1, MOST_SEGMENTS);
        requireRoom(ring.room() >= SqProducer.wqebbsFor(size), ring.ring().size(), "WQEBBs");
        int plain = ethernet.mss() == 0 ? WqeOpcode.SEND : WqeOpcode.LSO;
        control.opcode(request.multiPacket ? WqeOpcode.ENHANCED_MPSW : plain)
                .wqeIndex(ring.head())
                .qpn(number())
                .ds(segments)
                .ce(CompletionMode.ALWAYS);

        request.edit.accept(wqe);
        ring.write(wqe, 0, size, end);
        bytesWritten = end;
        if (!request.equals(last)) {
            spare = last;
            last = request;
        }
    }

    /** Returns the WQE's size so far. */
    private int writeHeader(FrameRequest request) {
        int size = BitUtil.align(INLINE_HEADER + request.inlineHeader, SqProducer.SEGMENT);
        wqe.setMemory(0, size, (byte) 0);
        ethernet.copy(request.segment);
        if (request.inlineHeader > 0) {
            ethernet.inlineHeaderSize(request.inlineHeader);
            wqe.putBytes(INLINE_HEADER, request.frames.get(0), 0, request.inlineHeader);
        }
        return size;
    }

    /** Puts the source in the WQE, and returns the room that it takes. */
    private int writeInline(int offset) {
        int length = Checks.within(
                "an inline frame's length", source.capacity(), 0, (MOST_SEGMENTS - 1) * SqProducer.SEGMENT);
        int size = BitUtil.align(InlineSegment.SIZE + length, SqProducer.SEGMENT);
        wqe.setMemory(offset, size, (byte) 0);
        inline.wrap(wqe, offset).inline(true).byteCount(length);
        wqe.putBytes(offset + InlineSegment.SIZE, source, 0, length);
        return size;
    }

    /** Copies the source to the buffer in one piece, at or after a position that never wraps, and returns its end. */
    private long store(long position, DataSegment segment) {
        int length = source.capacity();
        long start = position % BUFFER_BYTES + length > BUFFER_BYTES ? BitUtil.align(position, BUFFER_BYTES) : position;
        requireRoom(start + length - bytesFreed <= BUFFER_BYTES, BUFFER_BYTES, "bytes of buffer");
        memory.buffer.put(start % BUFFER_BYTES, source, 0, length);
        memory.describe(segment, start % BUFFER_BYTES, length);
        return start + length;
    }

    private void requireRoom(boolean room, int limit, String unit) {
        if (!room) {
            throw new ExhaustedException(
                    ExhaustedException.Resource.SEND_QUEUE,
                    limit,
                    "too few of the %d %s of %s are free; taking its completions frees them"
                            .formatted(limit, unit, this));
        }
    }

    @Override
    void move(int from, int to) {
        ModifySqIn in = new ModifySqIn()
                .allocate()
                .opcode(ModifySqIn.OPCODE)
                .sqn(number())
                .sqState(from);
        in.ctx().state(to);
        if (to == EthernetQueueState.RDY && (from == to || rate.index() != 0)) {
            in.modifyBitmask(SqChange.RATE_LIMIT).ctx().packetPacingRateLimitIndex(rate.index());
        }
        nic.run(in);
    }

    @Override
    void forgetWork() {
        cq.completionRing().discard(number(), cqe -> {});
        ring.restartAt(0);
        ring.storeRecord();
        bytesFreed = bytesWritten;
    }

    @Override
    void destroy() {
        nic.run(new DestroySqIn().allocate().opcode(DestroySqIn.OPCODE).sqn(number()));
        rate.clear();
        destroyTis();
        cq.close();
        memory.close();
        ring.record().close();
        ring.ring().buffer().close();
    }

    private void destroyTis() {
        nic.run(new DestroyTisIn().allocate().opcode(DestroyTisIn.OPCODE).tisn(tis));
    }
}
