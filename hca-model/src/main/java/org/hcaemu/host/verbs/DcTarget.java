package org.hcaemu.host.verbs;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.prm.qp.ArmDctIn;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.qp.CreateDctIn;
import org.hcaemu.prm.qp.CreateDctOut;
import org.hcaemu.prm.qp.DctContext;
import org.hcaemu.prm.qp.DestroyDctIn;
import org.hcaemu.prm.qp.DrainDctIn;
import org.hcaemu.prm.qp.QueryDctIn;
import org.hcaemu.prm.qp.QueryDctOut;

/** A DC target (DCT). It is ready at once, serves any number of initiators, and outlives their errors. */
public final class DcTarget extends VerbsObject {
    final SharedReceiveQueue srq;

    private final CompletionQueue cq;
    private final List<VerbsObject> used;
    private final DcEndpoint endpoint;
    private boolean drained;

    DcTarget(ProtectionDomain domain, DcTargetOptions options) {
        super(domain.scope);
        srq = options.srq;
        cq = options.cq;
        used = Stream.<VerbsObject>of(domain, srq, cq, options.counters)
                .filter(Objects::nonNull)
                .toList();
        used.forEach(object -> object.requireUsableIn(scope));
        if (srq.isXrc()) {
            throw new IllegalArgumentException("a DC target takes a plain SRQ, and " + srq + " is of an XRC domain");
        }
        GidTable gids = domain.device().gids();
        int source = options.connection.sourceIndex(gids);
        Gid gid = gids.get(source).gid();
        CreateDctIn in = new CreateDctIn().allocate().opcode(CreateDctIn.OPCODE);
        describe(in.dctContextEntry().pd(domain.number()).myAddrIndex(source), options);
        scope.neighbour.carryPathMtu(options.connection.mtuBytes());
        int number = commands().execute(in, new CreateDctOut()).dctn();
        endpoint = new DcEndpoint(number, options.accessKey, gid, gids.linkAddress());
        scope.dcTargets.put(number, this);
        used.forEach(VerbsObject::hold);
        opened();
    }

    /** Its number, which is in its completions where a QP's would be. */
    public int number() {
        return endpoint.dctn();
    }

    public DcEndpoint endpoint() {
        return endpoint;
    }

    /** Asks for one {@link AsyncEvent.Kind#DCT_KEY_VIOLATION} when an initiator presents another key. */
    public void armKeyViolation() {
        requireOpen();
        commands().execute(new ArmDctIn().allocate().opcode(ArmDctIn.OPCODE).dctNumber(number()));
    }

    /** Ends its connections and takes no more. {@link AsyncEvent.Kind#DCT_DRAINED} follows. Closing drains it too. */
    public void drain() {
        requireOpen();
        if (!drained) {
            commands()
                    .execute(new DrainDctIn()
                            .allocate()
                            .opcode(DrainDctIn.OPCODE)
                            .dctn(number()));
            drained = true;
        }
    }

    /** Reads the context from the device. */
    public DctContext query() {
        requireOpen();
        QueryDctIn in = new QueryDctIn().allocate().opcode(QueryDctIn.OPCODE).dctn(number());
        return commands().execute(in, new QueryDctOut()).dctContextEntry();
    }

    @Override
    public String toString() {
        return named("DCT", number());
    }

    boolean completesOn(CompletionSource source) {
        return cq == source;
    }

    @Override
    void destroy() {
        drain();
        commands()
                .execute(new DestroyDctIn()
                        .allocate()
                        .opcode(DestroyDctIn.OPCODE)
                        .dctn(number()));
        cq.discard(number(), srq.receiveRing());
        scope.dcTargets.remove(number());
        used.forEach(VerbsObject::letGo);
    }

    private static void describe(DctContext context, DcTargetOptions options) {
        ConnectionOptions path = options.connection;
        context.cqn(options.cq.number())
                .srqnXrqn(options.srq.number())
                .counterSetId(options.counters == null ? 0 : options.counters.number())
                .dcAccessKey(options.accessKey)
                .freeAr(options.fullHandshake)
                .port(Driver.PORT)
                .pkeyIndex(path.pkeyIndex)
                .mtu(path.mtu)
                .minRnrNak(path.minRnrTimer)
                .rre(path.access.contains(Access.REMOTE_READ))
                .rwe(path.access.contains(Access.REMOTE_WRITE))
                .rae(path.access.contains(Access.REMOTE_ATOMIC))
                .atomicMode(context.rae() ? AtomicMode.UP_TO_8B : AtomicMode.NONE)
                .hopLimit(path.hopLimit)
                .tclass(path.trafficClass)
                .flowLabel(path.flowLabel)
                .ethPrio(path.priority);
        options.edit.accept(context);
    }
}
