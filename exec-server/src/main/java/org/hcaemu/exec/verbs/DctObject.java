package org.hcaemu.exec.verbs;

import org.hcaemu.exec.card.QpMask;
import org.hcaemu.exec.card.Rights;
import org.hcaemu.exec.card.Route;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.qp.CreateDctIn;
import org.hcaemu.prm.qp.CreateDctOut;
import org.hcaemu.prm.qp.DctContext;
import org.hcaemu.prm.qp.DestroyDctIn;
import org.hcaemu.prm.qp.DrainDctIn;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.trace.QueueKind;

/** A DC target. To a program it is a QP, but the adapter has it only from the step to RTR on. */
final class DctObject extends QpHandle {
    private static final int TO_INIT = QpMask.STATE | QpMask.ACCESS_FLAGS | QpMask.PKEY_INDEX | QpMask.PORT;
    private static final int TO_RTR = QpMask.STATE | QpMask.MIN_RNR_TIMER | QpMask.AV | QpMask.PATH_MTU;
    private static final int ANSWER_LENGTH = 8;
    private static final int PRIORITIES = 8;

    private final CreateDctIn creation = new CreateDctIn().allocate();
    private VerbsState state = VerbsState.RESET;
    private int number;

    DctObject(Request request, EventFile.Source events, PdObject pd, CqObject cq, SrqObject srq) {
        super(request, events);
        context().pd(pd.number()).cqn(cq.number()).srqnXrqn(srq.number());
        uses(pd, cq, srq);
    }

    DctContext context() {
        return creation.dctContextEntry();
    }

    @Override
    void change(Request request, StructReader in, StructReader destination) {
        int mask = in.u32();
        int rights = in.skip(16).u32();
        int partition = in.u16();
        VerbsState to = VerbsState.numbered(in.skip(2).u8());
        int mtu = in.skip(1).u8();
        int minRnrTimer = in.skip(4).u8();
        if (state == VerbsState.RESET && to == VerbsState.INIT) {
            Errno.require(mask == TO_INIT, "for a DCT to INIT, the mask is " + QpMask.describe(TO_INIT));
            context()
                    .port(Errno.within("port_num", in.u8(), Driver.PORT, Driver.PORT))
                    .pkeyIndex(Errno.within("pkey_index", partition, 0, card.partitionCount() - 1))
                    .rre((rights & Rights.REMOTE_READ) != 0)
                    .rwe((rights & Rights.REMOTE_WRITE) != 0)
                    .rae((rights & Rights.REMOTE_ATOMIC) != 0)
                    .atomicMode(context().rae() ? AtomicMode.UP_TO_8B : AtomicMode.NONE);
        } else {
            Errno.require(
                    state == VerbsState.INIT && to == VerbsState.RTR,
                    "a DCT has no transition from " + state + " to " + to);
            Errno.require(mask == TO_RTR, "for a DCT to RTR, the mask is " + QpMask.describe(TO_RTR));
            Route route = Route.readQpDest(destination, card);
            context()
                    .mtu(Errno.within("path_mtu", mtu, PathMtu.BYTES_256, PathMtu.BYTES_4096))
                    .minRnrNak(minRnrTimer)
                    .myAddrIndex(route.sourceIndex())
                    .hopLimit(route.hopLimit())
                    .tclass(route.trafficClass())
                    .flowLabel(route.flowLabel())
                    .ethPrio(card.isInfiniband() ? 0 : route.serviceLevel() % PRIORITIES);
            number = request.run(CreateDctIn.OPCODE, creation, new CreateDctOut())
                    .dctn();
            card.queues().add(toString(), request.client, events::raise);
            request.driverAnswer(new StructWriter().u32(ANSWER_LENGTH).u32(number));
        }
        state = to;
    }

    @Override
    StructWriter query() {
        DctContext now = context();
        StructWriter out = new Route(
                        new Gid(0, 0),
                        now.myAddrIndex(),
                        now.flowLabel(),
                        now.hopLimit(),
                        now.tclass(),
                        0,
                        0,
                        true,
                        0,
                        0)
                .writeQpDest(new StructWriter());
        out.padTo(2 * QpChange.DESTINATION).zeros(36).u32(Rights.remote(now.rwe(), now.rre(), now.rae()));
        out.u16(now.pkeyIndex()).u16(0).u8(state.number).u8(state.number).u8(now.mtu());
        return out.zeros(4).u8(now.minRnrNak()).u8(now.port());
    }

    @Override
    DevxKind devxKind() {
        return DevxKind.DCT;
    }

    @Override
    int number() {
        return number;
    }

    /** The adapter drains a target at once, so there is no event to wait for. */
    @Override
    void destroy() {
        if (state == VerbsState.RTR) {
            run(DrainDctIn.OPCODE, new DrainDctIn().allocate().dctn(number));
            run(DestroyDctIn.OPCODE, new DestroyDctIn().allocate().dctn(number));
            card.queues().remove(toString());
        }
    }

    @Override
    public String toString() {
        return QueueKind.SEND.label(number);
    }
}
