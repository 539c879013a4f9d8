package org.hcaemu.exec.verbs;

import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.exec.process.Mapping;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.wqe.ArmXrcSrqIn;
import org.hcaemu.prm.wqe.ArmXrqIn;
import org.hcaemu.prm.wqe.CreateRmpIn;
import org.hcaemu.prm.wqe.CreateRmpOut;
import org.hcaemu.prm.wqe.CreateXrcSrqIn;
import org.hcaemu.prm.wqe.CreateXrcSrqOut;
import org.hcaemu.prm.wqe.CreateXrqIn;
import org.hcaemu.prm.wqe.CreateXrqOut;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.DestroyRmpIn;
import org.hcaemu.prm.wqe.ModifyRmpIn;
import org.hcaemu.prm.wqe.QueryRmpIn;
import org.hcaemu.prm.wqe.QueryRmpOut;
import org.hcaemu.prm.wqe.QueryXrcSrqIn;
import org.hcaemu.prm.wqe.QueryXrcSrqOut;
import org.hcaemu.prm.wqe.QueryXrqIn;
import org.hcaemu.prm.wqe.QueryXrqOut;
import org.hcaemu.prm.wqe.RmpState;
import org.hcaemu.prm.wqe.WorkQueue;
import org.hcaemu.prm.wqe.WqType;
import org.hcaemu.prm.wqe.XrqContext;
import org.hcaemu.trace.QueueKind;

/** A shared receive queue: an RMP, an XRC SRQ, or an XRQ that matches tags. */
final class SrqObject extends UserObject {
    private static final int MODIFY_SRQ = 33;
    private static final int QUERY_SRQ = 34;
    private static final int DESTROY_SRQ = 35;

    // The attributes of its creation.
    private static final int HANDLE = 0;
    private static final int PD = 1;
    private static final int XRCD = 2;
    private static final int CQ = 3;
    private static final int USER_HANDLE = 4;
    private static final int MAX_WR = 5;
    private static final int MAX_SGE = 6;
    private static final int LIMIT = 7;
    private static final int MAX_TAGS = 8;
    private static final int TYPE = 9;
    private static final int EVENT_FILE = 10;
    private static final int GRANTED_WR = 11;
    private static final int GRANTED_SGE = 12;
    private static final int NUMBER = 13;

    private static final int TYPE_XRC = 1;
    private static final int TYPE_TAGS = 2;
    private static final int CHANGE_LIMIT = 2;

    private final DevxKind kind;
    private final int logSize;
    private final int logStride;
    private final int number;
    private final EventFile.Source events;

    private SrqObject(Request request) {
        super(request);
        GeneralCapabilities general = card.capabilities();
        int type = Errno.within("srq_type", request.value(TYPE), 0, TYPE_TAGS);
        Errno.refuseIf(type == TYPE_TAGS && !general.tagMatching(), "tag matching on Ethernet");
        kind = type == TYPE_TAGS ? DevxKind.XRQ : type == TYPE_XRC ? DevxKind.XRC_SRQ : DevxKind.RMP;
        // One WQE is always on the list of free ones, and each starts with the link to the next.
        logSize = Rings.logAbove(
                Errno.within("max_wr", request.value(MAX_WR), 0, (1L << general.logMaxSrqSz()) - 1) + 1L);
        int pieces = Errno.within("max_sge", request.value(MAX_SGE), 0, mostPieces(general));
        logStride = Rings.LOG_UNIT + Rings.logAbove(Math.max(pieces, 1) + 1L);
        int limit = (int) request.value(LIMIT, 0);
        events = EventFile.asyncSource(request, EVENT_FILE, request.value(USER_HANDLE));
        PdObject pd = request.object(PD, PdObject.class);

        StructReader own = request.driverInput();
        Mapping ring = Rings.map(request, own.u64(), 1L << (logSize + logStride));
        long record = Rings.mapRecord(request, own.u64()).busAddress();
        Errno.refuseIf(own.u32() != 0, "the signing of WQEs");
        if (isXrc()) {
            XrcDomainObject domain = request.object(XRCD, XrcDomainObject.class);
            CqObject cq = request.object(CQ, CqObject.class);
            CreateXrcSrqIn in = Rings.withPages(new CreateXrcSrqIn(), ring);
            in.xrcSrqContextEntry()
                    .logXrcSrqSize(logSize)
                    .logRqStride(logStride - Rings.LOG_UNIT)
                    .pageOffset(Rings.pageOffset(ring))
                    .xrcd(domain.number())
                    .cqn(cq.number())
                    .userIndex(own.skip(4).u32())
                    .pd(pd.number())
                    .lwm(limit)
                    .dbrAddr(record);
            number = request.run(CreateXrcSrqIn.OPCODE, in, new CreateXrcSrqOut())
                    .xrcSrqn();
            uses(domain, cq);
        } else if (kind == DevxKind.XRQ) {
            CqObject cq = request.object(CQ, CqObject.class);
            int tags = Errno.within(
                    "max_num_tags", request.value(MAX_TAGS), 1, (1L << general.logTagMatchingListSz()) - 1);
            CreateXrqIn in = Rings.withPages(new CreateXrqIn(), ring);
            XrqContext xrq = in.xrqContext()
                    .topology(1)
                    .offload(1)
                    .cqn(cq.number())
                    .userIndex(own.skip(4).u32());
            xrq.tagMatchingTopologyContext().logMatchingListSz(Rings.logAbove(tags + 1L));
            describe(xrq.wq(), ring).pd(pd.number()).lwm(limit).dbrAddr(record);
            number = request.run(CreateXrqIn.OPCODE, in, new CreateXrqOut()).xrqn();
            uses(cq);
        } else {
            CreateRmpIn in = Rings.withPages(new CreateRmpIn(), ring);
            describe(in.ctx().state(RmpState.RDY).wq(), ring)
                    .pd(pd.number())
                    .lwm(limit)
                    .dbrAddr(record);
            number = request.run(CreateRmpIn.OPCODE, in, new CreateRmpOut()).rmpn();
        }
        uses(pd);
        card.queues().add(toString(), request.client, events::raise);
    }

    private WorkQueue describe(WorkQueue wq, Mapping ring) {
        return wq.wqType(WqType.LINKED_LIST)
                .logWqSz(logSize)
                .logWqStride(logStride)
                .pageOffset(Rings.pageOffset(ring));
    }

    static int mostPieces(GeneralCapabilities general) {
        return general.maxWqeSzRq() / DataSegment.SIZE - 1;
    }

    static void addTo(Methods methods) {
        methods.method(Methods.SRQ, 0, "ibv_create_srq", request -> {
            SrqObject srq = new SrqObject(request);
            request.add(HANDLE, srq);
            request.put(GRANTED_WR, srq.capacity());
            request.put(GRANTED_SGE, request.value(MAX_SGE));
            request.put(NUMBER, srq.number);
            request.driverAnswer(new StructWriter().u32(srq.number));
        });
        methods.command(MODIFY_SRQ, "ibv_modify_srq", request -> {
            StructReader in = request.command();
            SrqObject srq = request.context.objects.get(in.u32(), SrqObject.class);
            int changes = in.u32();
            Errno.require((changes & ~CHANGE_LIMIT) == 0, "only the limit of an SRQ can change");
            if (changes != 0) {
                srq.arm(Errno.within("srq_limit", in.skip(4).u32(), 0, srq.capacity()));
            }
        });
        methods.command(QUERY_SRQ, "ibv_query_srq", request -> {
            SrqObject srq =
                    request.context.objects.get(request.commandWithAnswer().u32(), SrqObject.class);
            int pieces = (1 << (srq.logStride - Rings.LOG_UNIT)) - 1;
            request.answer(new StructWriter().u32(srq.capacity()).u32(pieces).u32(srq.limit(request)));
        });
        methods.command(DESTROY_SRQ, "ibv_destroy_srq", request -> {
            SrqObject srq =
                    request.context.objects.destroy(request.commandWithAnswer().u32(), SrqObject.class);
            request.answer(new StructWriter().u32(srq.events.close()));
        });
    }

    boolean isXrc() {
        return kind == DevxKind.XRC_SRQ;
    }

    private int capacity() {
        return (1 << logSize) - 1;
    }

    private void arm(int limit) {
        if (kind == DevxKind.XRQ) {
            run(ArmXrqIn.OPCODE, new ArmXrqIn().allocate().xrqn(number).lwm(limit));
        } else if (isXrc()) {
            run(ArmXrcSrqIn.OPCODE, new ArmXrcSrqIn().allocate().xrcSrqn(number).lwm(limit));
        } else {
            ModifyRmpIn in = new ModifyRmpIn()
                    .allocate()
                    .rmpn(number)
                    .rmpState(RmpState.RDY)
                    .modifyLwm(true);
            in.ctx().state(RmpState.RDY).wq().lwm(limit);
            run(ModifyRmpIn.OPCODE, in);
        }
    }

    private int limit(Request request) {
        if (kind == DevxKind.XRQ) {
            return request.run(QueryXrqIn.OPCODE, new QueryXrqIn().allocate().xrqn(number), new QueryXrqOut())
                    .xrqContext()
                    .wq()
                    .lwm();
        }
        return isXrc()
                ? request.run(
                                QueryXrcSrqIn.OPCODE,
                                new QueryXrcSrqIn().allocate().xrcSrqn(number),
                                new QueryXrcSrqOut())
                        .xrcSrqContextEntry()
                        .lwm()
                : request.run(QueryRmpIn.OPCODE, new QueryRmpIn().allocate().rmpn(number), new QueryRmpOut())
                        .rmpContext()
                        .wq()
                        .lwm();
    }

    @Override
    DevxKind devxKind() {
        return kind;
    }

    @Override
    int number() {
        return number;
    }

    @Override
    void destroy() {
        // The three commands have the number in the same place.
        run(kind.destroy, new DestroyRmpIn().allocate().rmpn(number));
    }

    @Override
    void released() {
        card.queues().remove(toString());
    }

    @Override
    public String toString() {
        return QueueKind.SHARED_RECEIVE.label(number);
    }
}
