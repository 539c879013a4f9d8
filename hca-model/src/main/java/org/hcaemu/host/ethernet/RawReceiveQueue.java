package org.hcaemu.host.ethernet;

import org.hcaemu.host.Rollback;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.driver.RqProducer;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.ethernet.CreateRqIn;
import org.hcaemu.prm.ethernet.CreateRqOut;
import org.hcaemu.prm.ethernet.DestroyRqIn;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.ethernet.ModifyRqIn;
import org.hcaemu.prm.ethernet.QueryRqIn;
import org.hcaemu.prm.ethernet.QueryRqOut;
import org.hcaemu.prm.ethernet.RqChange;
import org.hcaemu.prm.ethernet.RqContext;
import org.hcaemu.prm.ethernet.RqMemoryType;
import org.hcaemu.trace.FrameDropped;

/** An RQ. Frames reach it through a {@link Tir} that a flow entry forwards to. */
public final class RawReceiveQueue extends RawQueue {
    private static final int LARGEST_CQ = 1 << 20;

    private final CompletionQueue cq;
    private final CqeExpander completions;
    private final ReceiveBuffers buffers;
    private final boolean shared;

    RawReceiveQueue(Nic nic, RawReceiveOptions options, Rollback rollback) {
        super(nic, NicObject.Kind.RQ);
        if (options.counterSet != null) {
            options.counterSet.requireUsableOn(nic.device);
        }
        RawReceivePool pool = options.pool;
        shared = pool != null;
        int rmpn = pool == null ? 0 : pool.numberIn(nic);
        buffers = pool == null ? new ReceiveBuffers(nic, options, rollback) : pool.buffers;
        int format = options.miniCqeFormat;
        int entries = (int) Math.min(LARGEST_CQ, (long) buffers.count * buffers.strides());
        cq = nic.device.createCq(new CqOptions(entries)
                .edit(context -> context.cqeCompEn(format >= 0).miniCqeResFormat(Math.max(format, 0))));
        rollback.add(cq);
        completions = new CqeExpander(cq.completionRing(), format, buffers.isStriding());
        CreateRqIn in =
                PageLists.withPages(new CreateRqIn(), buffers.ring().ring().buffer());
        RqContext context = in.opcode(CreateRqIn.OPCODE)
                .ctx()
                .rlky(options.reservedLkey)
                .vsd(!options.stripVlan)
                .scatterFcs(options.scatterFcs)
                .flushInErrorEn(true)
                .cqn(cq.number())
                .counterSetId(options.counterSet == null ? 0 : options.counterSet.number())
                .memRqType(shared ? RqMemoryType.RMP : RqMemoryType.INLINE)
                .rmpn(rmpn);
        if (!shared) {
            buffers.describe(context.wq(), nic);
        }
        opened(nic.run(in, new CreateRqOut()).rqn());
        rollback.handTo(this);
        buffers.fill();
        move(EthernetQueueState.RST, EthernetQueueState.RDY);
    }

    /** Waits for the next frame, which must be good, and returns its bytes. */
    public byte[] receive() {
        return await(taken).check().bytes();
    }

    /** Posts buffers to a queue that does not refill by itself. */
    public RawReceiveQueue post(int count) {
        requireOpen();
        buffers.post(count);
        return this;
    }

    /** Turns the stripping of VLAN tags on or off. */
    public RawReceiveQueue stripVlan(boolean on) {
        ModifyRqIn in = modify(EthernetQueueState.RDY, EthernetQueueState.RDY).modifyBitmask(RqChange.VSD);
        in.ctx().vsd(!on);
        nic.run(in);
        return this;
    }

    /** The filler CQEs of a striding queue are passed over. */
    @Override
    public boolean poll(FrameCompletion into) {
        requireOpen();

        for (Cqe cqe = completions.next(); cqe != null; cqe = completions.next()) {
            if (buffers.take(cqe, completions.lastWasCompressed(), into)) {
                return nic.device.spin().polled(true);
            }
        }
        return nic.device.spin().polled(false);
    }

    @Internal
    @Override
    public String explainStall() {
        FrameDropped drop = nic.device.lastDrop();
        boolean empty = buffers.ring().head() == buffers.ring().tail();
        return (empty ? this + " has no buffer posted" : "no frame has reached " + this)
                + (drop == null ? "" : "; the adapter's last " + drop.summary());
    }

    @Override
    public CompletionQueue cq() {
        return cq;
    }

    @Override
    public int state() {
        QueryRqIn in = new QueryRqIn().allocate().opcode(QueryRqIn.OPCODE).rqn(numberIn(nic));
        return nic.run(in, new QueryRqOut()).rqContext().state();
    }

    @Internal
    public RqProducer receiveRing() {
        return buffers.ring();
    }

    @Override
    void move(int from, int to) {
        nic.run(modify(from, to));
    }

    private ModifyRqIn modify(int from, int to) {
        ModifyRqIn in = new ModifyRqIn()
                .allocate()
                .opcode(ModifyRqIn.OPCODE)
                .rqn(numberIn(nic))
                .rqState(from);
        in.ctx().state(to);
        return in;
    }

    /** Taking the CQEs that are left gives their buffers back to a pool. */
    @Override
    void forgetWork() {
        for (Cqe cqe = completions.next(); cqe != null; cqe = completions.next()) {
            buffers.take(cqe, false, taken);
        }
        if (!shared) {
            buffers.restart();
        }
    }

    @Override
    void destroy() {
        nic.run(new DestroyRqIn().allocate().opcode(DestroyRqIn.OPCODE).rqn(number()));
        if (shared) {
            forgetWork();
        } else {
            buffers.close();
        }
        cq.close();
    }
}
