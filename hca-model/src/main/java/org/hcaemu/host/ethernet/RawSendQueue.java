package org.hcaemu.host.ethernet;

import java.util.Arrays;
import java.util.List;
import org.agrona.BitUtil;
import org.agrona.ExpandableArrayBuffer;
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
    private long bytesWritten;
    private long bytesFreed;

    RawSendQueue(Nic nic, RawSendOptions options, Rollback rollback) {
        super(nic, NicObject.Kind.SQ);
        doorbell = options.doorbell;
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
            await().check();
        }
    }

    /** Starts a WQE for one frame, without its FCS. */
    public FrameRequest frame(byte[] frame) {
        return new FrameRequest(this, List.of(frame), false);
    }

    /** Starts a multi-packet WQE, of at most 61 frames that share their offloads. */
    public FrameRequest frames(List<byte[]> frames) {
        return new FrameRequest(this, List.copyOf(frames), true);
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
    public @Nullable FrameCompletion poll() {
        requireOpen();
        CqConsumer completions = cq.completionRing();
        if (!nic.device.spin().polled(completions.next())) {
            return null;
        }
        completions.updateCi();
        bytesFreed = ring.complete(completions.cqe().wqeCounter());
        return new FrameCompletion(completions.cqe(), new byte[0], false);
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
        long bytes = request.frames.stream().mapToLong(frame -> frame.length).sum();
        if (bytes > MOST_BYTES) {
            throw new IllegalArgumentException("a WQE carries at most " + MOST_BYTES + " bytes, not " + bytes);
        }
        ExpandableArrayBuffer wqe = new ExpandableArrayBuffer();
        EthernetSegment segment =
                new EthernetSegment().wrap(wqe, ControlSegment.SIZE).copy(request.segment);
        if (request.inlineHeader > 0) {
            segment.inlineHeaderSize(request.inlineHeader);
            wqe.putBytes(INLINE_HEADER, request.frames.get(0), 0, request.inlineHeader);
        }
        int size = BitUtil.align(INLINE_HEADER + request.inlineHeader, SqProducer.SEGMENT);
        long end = bytesWritten;
        for (byte[] frame : request.frames) {
            byte[] data = Arrays.copyOfRange(frame, request.inlineHeader, frame.length);
            if (request.inlineData) {
                Checks.within("an inline frame's length", data.length, 0, (MOST_SEGMENTS - 1) * SqProducer.SEGMENT);
                new InlineSegment()
                        .wrap(wqe, size)
                        .clear()
                        .inline(true)
                        .byteCount(data.length)
                        .data(data);
                size += BitUtil.align(InlineSegment.SIZE + data.length, SqProducer.SEGMENT);
            } else if (data.length > 0) {
                end = store(data, end, new DataSegment().wrap(wqe, size));
                size += DataSegment.SIZE;
            }
        }
        int segments = Checks.within("a WQE's size in units of 16 bytes", size / SqProducer.SEGMENT, 1, MOST_SEGMENTS);
        requireRoom(ring.room() >= SqProducer.wqebbsFor(size), ring.ring().size(), "WQEBBs");
        int plain = segment.mss() == 0 ? WqeOpcode.SEND : WqeOpcode.LSO;
        new ControlSegment()
                .wrap(wqe, 0)
                .opcode(request.multiPacket ? WqeOpcode.ENHANCED_MPSW : plain)
                .wqeIndex(ring.head())
                .qpn(number())
                .ds(segments)
                .ce(CompletionMode.ALWAYS);
        wqe.checkLimit(size);
        request.edit.accept(wqe);
        ring.write(wqe, 0, size, end);
        bytesWritten = end;
    }

    /** Copies data to the buffer in one piece, at or after a position that never wraps, and returns its end. */
    private long store(byte[] data, long position, DataSegment segment) {
        long start =
                position % BUFFER_BYTES + data.length > BUFFER_BYTES ? BitUtil.align(position, BUFFER_BYTES) : position;
        requireRoom(start + data.length - bytesFreed <= BUFFER_BYTES, BUFFER_BYTES, "bytes of buffer");
        memory.buffer.put(start % BUFFER_BYTES, data);
        memory.describe(segment, start % BUFFER_BYTES, data.length);
        return start + data.length;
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
