package org.hcaemu.exec.verbs;

import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.card.SharedUar;
import org.hcaemu.exec.card.Transport;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.exec.process.Mapping;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.qp.RequesterScatter;
import org.hcaemu.prm.qp.ResponderScatter;
import org.hcaemu.prm.wqe.DataSegment;

/** One {@code ibv_create_qp}. libmlx5 has laid out the rings: the receive queue's, then the send queue's. */
final class QpCreation {
    private static final int HANDLE = 0;
    private static final int XRCD = 1;
    private static final int PD = 2;
    private static final int SRQ = 3;
    private static final int SEND_CQ = 4;
    private static final int RECEIVE_CQ = 5;
    private static final int USER_HANDLE = 7;
    private static final int CAPACITY = 8;
    private static final int TYPE = 9;
    private static final int FLAGS = 10;
    private static final int SOURCE_QPN = 11;
    private static final int EVENT_FILE = 12;
    private static final int GRANTED = 13;
    private static final int NUMBER = 14;

    private static final int BLOCK_OWN_MULTICAST = 1 << 1;
    private static final int SIGNAL_ALL = 1 << 12;

    // mlx5's own flags.
    private static final int SCATTER_TO_CQE = 1 << 1;
    private static final int IS_TARGET = 1 << 4;
    private static final int IS_INITIATOR = 1 << 5;
    private static final int HAS_STREAMS = 1 << 11;
    private static final int SCATTER_THOUGH_UNSIGNALLED = 1 << 8;
    private static final int NAMES_UAR = 1 << 10;

    private static final int MIGRATED = 3;

    private final Request request;
    private final Transport transport;
    private final int flags;
    private final long buffer;
    private final long record;
    private final int sendBlocks;
    private final int receiveWqes;
    private final int logReceiveStride;
    private final int ownFlags;
    private final int userIndex;
    private final int uarNumber;
    private final long accessKey;
    private final int logStreams;
    private final int logFatalStreams;

    QpCreation(Request request) {
        this.request = request;
        transport = Transport.of(request.value(TYPE));
        flags = (int) request.value(FLAGS, 0);
        Errno.refuseIf(
                (flags & ~(BLOCK_OWN_MULTICAST | SIGNAL_ALL)) != 0 || request.has(SOURCE_QPN), "this flag of a QP");
        int most = 1 << request.card.capabilities().logMaxQpSz();
        StructReader own = request.driverInput();
        buffer = own.u64();
        record = own.u64();
        sendBlocks = Errno.within("the size of the send queue", own.u32(), 0, most);
        receiveWqes = Errno.within("the size of the receive queue", own.u32(), 0, most);
        logReceiveStride = own.u32();
        ownFlags = own.u32();
        userIndex = own.u32();
        uarNumber = own.u32();
        accessKey = own.u64();
        logStreams = own.skip(4).u8();
        logFatalStreams = own.u8();
        Errno.require(
                Integer.bitCount(ownFlags & (IS_TARGET | IS_INITIATOR)) == (transport == Transport.DCI ? 1 : 0),
                "a QP of the driver's own type, and no other, is either a DC initiator or a DC target");
        Errno.require(
                Integer.bitCount(sendBlocks) <= 1 && Integer.bitCount(receiveWqes) <= 1,
                "a queue's size is no power of two");
        Errno.refuseIf(
                (ownFlags
                                & ~(SCATTER_TO_CQE
                                        | SCATTER_THOUGH_UNSIGNALLED
                                        | NAMES_UAR
                                        | IS_TARGET
                                        | IS_INITIATOR
                                        | HAS_STREAMS))
                        != 0,
                "this flag of mlx5 for a QP");
    }

    void create() {
        StructReader in = new StructReader(request.bytes(CAPACITY));
        Qp.Capacity asked = new Qp.Capacity(in.u32(), in.u32(), in.u32(), in.u32(), in.u32());
        EventFile.Source events = EventFile.asyncSource(request, EVENT_FILE, request.value(USER_HANDLE));
        UserObject created = (ownFlags & IS_TARGET) != 0
                ? createDcTarget(events)
                : transport == Transport.XRC_RECV ? createTarget(events) : createWithRings(asked, events);
        request.add(HANDLE, created);
        request.put(GRANTED, asked.write(new StructWriter()));
        request.put(NUMBER, created.number());
        request.driverAnswer(new StructWriter());
    }

    private DctObject createDcTarget(EventFile.Source events) {
        CqObject cq = request.object(RECEIVE_CQ, CqObject.class);
        DctObject target = new DctObject(
                request, events, request.object(PD, PdObject.class), cq, request.object(SRQ, SrqObject.class));
        target.context()
                .dcAccessKey(accessKey)
                .userIndex(userIndex)
                .csRes((ownFlags & SCATTER_TO_CQE) != 0 && cq.hasLargeEntries() ? ResponderScatter.UP_TO_64B : 0);
        return target;
    }

    /** It outlives its maker if another process has opened it, so it belongs to the kernel. */
    private QpObject createTarget(EventFile.Source events) {
        XrcDomainObject domain = request.object(XRCD, XrcDomainObject.class);
        CreateQpIn in = new CreateQpIn().allocate();
        describe(in.qpc()).pd(domain.shared.pd).xrcd(domain.number()).noSq(true).rqType(ReceiveQueueType.SRQ);
        return new QpObject(
                request,
                new Qp(request, Card.KERNEL, in, transport, new Qp.Capacity(0, 0, 0, 0, 0), false),
                events,
                domain);
    }

    private QpObject createWithRings(Qp.Capacity asked, EventFile.Source events) {
        PdObject pd = request.object(PD, PdObject.class);
        CqObject sendCq = request.object(SEND_CQ, CqObject.class);
        CqObject receiveCq = transport == Transport.XRC_SEND ? sendCq : request.object(RECEIVE_CQ, CqObject.class);
        SrqObject srq = request.optional(SRQ, SrqObject.class);
        Errno.require(srq == null || !srq.isXrc(), "an XRC SRQ serves the targets of its domain alone");
        boolean receives =
                receiveWqes > 0 && srq == null && transport != Transport.XRC_SEND && transport != Transport.DCI;
        int logStride = receives
                ? Errno.within(
                        "the log of a receive WQE's size",
                        logReceiveStride,
                        Rings.LOG_UNIT,
                        Rings.logAbove(request.card.capabilities().maxWqeSzRq()))
                : 0;
        long length = (receives ? (long) receiveWqes << logStride : 0) + ((long) sendBlocks << Rings.LOG_BLOCK);
        SharedUar uar = UarObject.of(request.context, uarNumber);

        CreateQpIn in = withRings(length);
        QpContext context = describe(in.qpc())
                .pd(pd.number())
                .cqnSnd(sendCq.number())
                .cqnRcv(receiveCq.number())
                .uarPage(uar.number())
                .dbrAddr(Rings.mapRecord(request, record).busAddress())
                .noSq(sendBlocks == 0)
                .logSqSize(Rings.logAbove(sendBlocks))
                .rqType(srq != null ? ReceiveQueueType.SRQ : ReceiveQueueType.ZERO_SIZE)
                .srqnRmpnXrqn(srq != null ? srq.number() : 0);
        if (receives) {
            context.rqType(ReceiveQueueType.REGULAR)
                    .logRqSize(Rings.logAbove(receiveWqes))
                    .logRqStride(logStride - Rings.LOG_UNIT);
        }
        scatter(context.offloadType(srq != null && srq.devxKind() == DevxKind.XRQ ? 1 : 0), sendCq, receiveCq);
        if ((ownFlags & HAS_STREAMS) != 0) {
            context.logNumDciStreamChannels(logStreams).logNumDciErroredStreams(logFatalStreams);
        }
        Qp.Capacity capacity = new Qp.Capacity(
                asked.sendWr(),
                receives ? receiveWqes : 0,
                asked.sendSge(),
                (1 << logStride) / DataSegment.SIZE,
                asked.inlineData());
        Qp qp = new Qp(request, request.context.uid(), in, transport, capacity, (flags & SIGNAL_ALL) != 0);
        qp.doorbell = uar.watchSendQueue(qp.number, request.client, record);
        QpObject created = new QpObject(request, qp, events, null);
        created.uses(pd, sendCq, receiveCq, srq);
        return created;
    }

    private CreateQpIn withRings(long length) {
        if (length == 0) {
            return new CreateQpIn().allocate();
        }
        Mapping rings = Rings.map(request, buffer, length);
        CreateQpIn in = Rings.withPages(new CreateQpIn(), rings);
        in.qpc().pageOffset(Rings.pageOffset(rings));
        return in;
    }

    private QpContext describe(QpContext context) {
        return context.st(transport.serviceType())
                .pmState(MIGRATED)
                .userIndex(userIndex)
                .blockLbMc((flags & BLOCK_OWN_MULTICAST) != 0);
    }

    /** A response can go to the CQE only if there is sure to be one. */
    private void scatter(QpContext context, CqObject sendCq, CqObject receiveCq) {
        if ((ownFlags & SCATTER_TO_CQE) == 0) {
            return;
        }
        if (transport == Transport.RC || transport == Transport.UC) {
            context.csRes(receiveCq.hasLargeEntries() ? ResponderScatter.UP_TO_64B : ResponderScatter.UP_TO_32B);
        }
        if ((transport == Transport.RC || transport == Transport.DCI)
                && ((flags & SIGNAL_ALL) != 0 || (ownFlags & SCATTER_THOUGH_UNSIGNALLED) != 0)) {
            context.csReq(sendCq.hasLargeEntries() ? RequesterScatter.UP_TO_64B : RequesterScatter.UP_TO_32B);
        }
    }
}
