package org.hcaemu.host.verbs;

import java.util.List;
import java.util.function.ToIntBiFunction;
import org.hcaemu.host.Checks;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.driver.LinkedRqProducer;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.driver.RqProducer;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.QueueMemory;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.wqe.ArmXrcSrqIn;
import org.hcaemu.prm.wqe.CreateRmpIn;
import org.hcaemu.prm.wqe.CreateRmpOut;
import org.hcaemu.prm.wqe.CreateXrcSrqIn;
import org.hcaemu.prm.wqe.CreateXrcSrqOut;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.DestroyRmpIn;
import org.hcaemu.prm.wqe.DestroyXrcSrqIn;
import org.hcaemu.prm.wqe.ModifyRmpIn;
import org.hcaemu.prm.wqe.NextSegment;
import org.hcaemu.prm.wqe.QueryRmpIn;
import org.hcaemu.prm.wqe.QueryRmpOut;
import org.hcaemu.prm.wqe.QueryXrcSrqIn;
import org.hcaemu.prm.wqe.QueryXrcSrqOut;
import org.hcaemu.prm.wqe.RmpState;
import org.hcaemu.prm.wqe.WorkQueue;
import org.hcaemu.prm.wqe.WqType;
import org.jspecify.annotations.Nullable;

/**
 * Receives that many QPs take from. To the device it is an RMP, or an XRC SRQ.
 *
 * <p>As with verbs, a QP that is reset or closed in mid-message keeps the receive that it has taken for good. Move it
 * {@linkplain QueuePair#toError to the error state} first, which flushes that receive.
 */
public sealed class SharedReceiveQueue extends VerbsObject permits TagQueue {
    record Xrc(XrcDomain domain, CompletionQueue cq) {}

    /** A queue with this user index puts its own number into its CQEs. */
    private static final int NO_USER_INDEX = 0xffffff;

    private final ProtectionDomain domain;
    private final @Nullable Xrc xrc;
    private final RqProducer receives;
    private ReceiveRequest request;
    private final int number;

    SharedReceiveQueue(ProtectionDomain domain, int depth, int maxSge, @Nullable Xrc xrc, Rollback rollback) {
        this(
                domain,
                depth,
                maxSge,
                xrc,
                rollback,
                (ring, record) -> xrc == null ? createRmp(domain, ring, record) : createXrc(domain, xrc, ring, record));
    }

    /** The function sends the command that creates it, and returns its number. */
    SharedReceiveQueue(
            ProtectionDomain domain,
            int depth,
            int maxSge,
            @Nullable Xrc xrc,
            Rollback rollback,
            ToIntBiFunction<Ring, DoorbellRecord> create) {
        super(domain.scope);
        this.domain = domain;
        this.xrc = xrc;
        used(domain, xrc).forEach(object -> object.requireUsableIn(scope));
        Ring ring = newRing(scope.driver, depth, Math.max(1, maxSge));
        rollback.add(ring.buffer());
        DoorbellRecord record = rollback.add(scope.driver.doorbellPages().allocate());
        number = create.applyAsInt(ring, record);

        receives = new LinkedRqProducer(ring, record);
        request = new ReceiveRequest(this, receives);
        if (xrc != null) {
            scope.xrcSrqs.put(number, this);
        }
        used(domain, xrc).forEach(VerbsObject::hold);
        opened();
    }

    public int number() {
        return number;
    }

    /** Starts a receive. */
    public ReceiveRequest receive() {
        requireOpen();
        request = request.successor();
        return request.start();
    }

    /** Gives up a receive that was started, and neither posted nor enqueued. */
    public void discardUnposted() {
        request.discard();
    }

    /** The receives that can still be posted. */
    public int receiveRoom() {
        return receives.room();
    }

    /** Asks for one {@link AsyncEvent.Kind#SRQ_LIMIT_REACHED} when fewer receives than this are left. */
    public void armLimit(int limit) {
        requireOpen();
        arm(Checks.within("an SRQ's limit", limit, 0, receives.capacity()));
    }

    void arm(int limit) {
        if (xrc != null) {
            // op_mod 1 says that the number is an XRC SRQ's.
            commands()
                    .execute(new ArmXrcSrqIn()
                            .allocate()
                            .opcode(ArmXrcSrqIn.OPCODE)
                            .opMod(1)
                            .xrcSrqn(number)
                            .lwm(limit));
            return;
        }
        ModifyRmpIn in = new ModifyRmpIn().allocate().opcode(ModifyRmpIn.OPCODE).rmpn(number);
        in.rmpState(RmpState.RDY).modifyLwm(true).ctx().state(RmpState.RDY).wq().lwm(limit);
        commands().execute(in);
    }

    /** Asks the device for the limit, which is 0 once its event has been raised. */
    public int limit() {
        requireOpen();
        if (xrc != null) {
            QueryXrcSrqIn in =
                    new QueryXrcSrqIn().allocate().opcode(QueryXrcSrqIn.OPCODE).xrcSrqn(number);
            return commands()
                    .execute(in, new QueryXrcSrqOut())
                    .xrcSrqContextEntry()
                    .lwm();
        }
        QueryRmpIn in = new QueryRmpIn().allocate().opcode(QueryRmpIn.OPCODE).rmpn(number);
        return commands().execute(in, new QueryRmpOut()).rmpContext().wq().lwm();
    }

    @Internal
    public RqProducer receiveRing() {
        return receives;
    }

    @Override
    public String toString() {
        return named("SRQ", number);
    }

    boolean isXrc() {
        return xrc != null;
    }

    @Override
    final void destroy() {
        destroyQueue();
        used(domain, xrc).forEach(VerbsObject::letGo);
        receives.record().close();
        receives.ring().buffer().close();
    }

    void destroyQueue() {
        if (xrc == null) {
            commands()
                    .execute(new DestroyRmpIn()
                            .allocate()
                            .opcode(DestroyRmpIn.OPCODE)
                            .rmpn(number));
        } else {
            commands()
                    .execute(new DestroyXrcSrqIn()
                            .allocate()
                            .opcode(DestroyXrcSrqIn.OPCODE)
                            .xrcSrqn(number));
            scope.xrcSrqs.remove(number);
        }
    }

    private static List<VerbsObject> used(ProtectionDomain domain, @Nullable Xrc xrc) {
        return xrc == null ? List.of(domain) : List.of(domain, xrc.domain(), xrc.cq());
    }

    private static Ring newRing(Driver driver, int depth, int maxSge) {
        GeneralCapabilities capabilities = driver.capabilities();
        Checks.within("an SRQ's depth", depth, 1, (1 << capabilities.logMaxSrqSz()) - 1);
        Checks.within("maxSge", maxSge, 1, (capabilities.maxWqeSzRq() - NextSegment.SIZE) / DataSegment.SIZE);
        int logSize = Ring.logOf(depth + 1);
        int logStride = Ring.logOf(NextSegment.SIZE + maxSge * DataSegment.SIZE);
        return new Ring(
                driver.queueMemory().allocate(QueueMemory.NO_POOL, 1L << (logSize + logStride)), 0, logSize, logStride);
    }

    private static int createRmp(ProtectionDomain domain, Ring ring, DoorbellRecord record) {
        CreateRmpIn in = PageLists.withPages(new CreateRmpIn(), ring.buffer()).opcode(CreateRmpIn.OPCODE);
        describe(in.ctx().state(RmpState.RDY).wq(), domain, ring, record);
        return domain.commands().execute(in, new CreateRmpOut()).rmpn();
    }

    static void describe(WorkQueue wq, ProtectionDomain domain, Ring ring, DoorbellRecord record) {
        wq.wqType(WqType.LINKED_LIST)
                .pd(domain.number())
                .dbrAddr(record.deviceAddress())
                .logWqSz(ring.logSize())
                .logWqStride(ring.logStride());
    }

    private static int createXrc(ProtectionDomain domain, Xrc xrc, Ring ring, DoorbellRecord record) {
        CreateXrcSrqIn in =
                PageLists.withPages(new CreateXrcSrqIn(), ring.buffer()).opcode(CreateXrcSrqIn.OPCODE);
        in.xrcSrqContextEntry()
                .logXrcSrqSize(ring.logSize())
                .logRqStride(ring.logStride() - Ring.logOf(DataSegment.SIZE))
                .xrcd(xrc.domain().number())
                .cqn(xrc.cq().number())
                .userIndexEqualXrcSrqn(true)
                .userIndex(NO_USER_INDEX)
                .pd(domain.number())
                .dbrAddr(record.deviceAddress());
        return domain.commands().execute(in, new CreateXrcSrqOut()).xrcSrqn();
    }
}
