package org.hcaemu.kit.rules;

import java.util.List;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Expect;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.PagedArea;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigPaging;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSrq;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.VendorSyndrome;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.PageFaultType;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.wire.Packet;

@Chapter(
        id = "ODP",
        title = "On-demand paging",
        needs = {"rc", "pg"})
public final class PagingRules {
    private static final int PAGE = 1 << PagedArea.LOG_PAGE;
    private static final String HANDLER = "the handlers of page faults in Linux's `odp.c`";

    private PagingRules() {}

    /** A connection that retries after an RNR NAK soon, and for ever. */
    private static QpContext patient(QpContext context) {
        return context.rnrRetry(7).minRnrNak(8);
    }

    /** The offset in a region at which one of its later pages starts. */
    private static int startOf(RigRegion region, int page) {
        return (int) ((long) page * PAGE - region.address % PAGE);
    }

    @Holds(
            number = 1,
            says = "A send WQE stops at an absent page, with an event that names it and skips no absent byte."
                    + " It goes on only when resumed, and faults again if the page is still absent.",
            evidence = HANDLER)
    static void gather(Rig rig, Choices any) {
        RigPaging paging = new RigPaging(rig);
        RigQp qp = rig.pair();
        RigRegion source = paging.region();
        RigRegion sink = rig.region();
        while (any.step()) {
            int present = any.from(0, 2);
            paging.map(source, present, any.flag());
            Extent from = source.at(0, RigRegion.LONGEST);
            Extent to = sink.any(from.length());
            int counter = qp.sq.run(RawWqe.write(from, to));
            Eqe fault = paging.expectFault(PageFaultType.SEND_OR_WRITE, qp.number, counter);
            Expect.within(
                    "bytes_committed",
                    0,
                    Math.max(0, startOf(source, present)),
                    fault.wqeFault().bytesCommitted());
            if (any.flag()) {
                paging.resume(fault, false);
                fault = paging.expectFault(PageFaultType.SEND_OR_WRITE, qp.number, counter);
            }
            paging.mapAll(source);
            qp.cq.expectEmpty();
            paging.resume(fault, false);
            qp.completes(counter);
            to.receives(from.bytes());
            rig.checkMemory();
        }
    }

    @Holds(
            number = 2,
            says = "The response to a READ or an atomic waits for a page that lacks `wr_en`, and the atomic runs once.",
            evidence = HANDLER + "; its prefetch maps pages for reading alone",
            needs = "atomic")
    static void response(Rig rig, Choices any) {
        RigPaging paging = new RigPaging(rig);
        RigQp qp = rig.pair();
        RigRegion sink = paging.region();
        RigRegion far = rig.region();
        while (any.step()) {
            paging.map(sink, any.of(0, sink.area.pages.length), false);
            boolean reads = any.flag();
            Extent from = reads
                    ? far.any(any.from(1, RigRegion.LONGEST))
                    : far.aligned(Long.BYTES).holding(new byte[Long.BYTES]);
            Extent to = sink.any(from.length());
            int counter = qp.sq.run(reads ? RawWqe.read(from, to) : RawWqe.fetchAdd(from, -1, to));
            Eqe fault = paging.expectFault(PageFaultType.READ_OR_ATOMIC, qp.number, counter);
            qp.cq.expectEmpty();
            paging.mapAll(sink);
            paging.resume(fault, false);
            qp.completes(counter);
            to.receives(from.bytes());
            if (!reads) {
                from.receives(Flyweights.qwords(-1));
            }
            rig.checkMemory();
        }
    }

    @Holds(
            number = 3,
            says = "A peer's WRITE to an absent page raises one event with its key and range,"
                    + " and gets RNR NAKs until the fault is resumed.",
            evidence = HANDLER + "; the NAK is from published measurements, not checked here")
    static void remoteWrite(Rig rig, Choices any) {
        RigPaging paging = new RigPaging(rig);
        WirePeer peer = rig.peer();
        byte[] bytes = any.bytes(any.from(1, peer.qp.mtu()));
        Extent to = paging.region().any(bytes.length);
        Packet request = peer.message(to, false, bytes).get(0);
        int notReady = AethSyndrome.RNR_NAK | peer.qp.context.minRnrNak();
        peer.send(request);
        peer.expectAnswer(notReady, request.psn);
        Eqe fault = paging.expectFault(PageFaultType.REMOTE_WRITE);
        Expect.same("r_key", to.key(), fault.rdmaFault().rKey());
        Expect.same("rdma_va", to.address(), fault.rdmaFault().rdmaVa());
        Expect.same("rdma_op_len", bytes.length, fault.rdmaFault().rdmaOpLen());
        paging.mapAll(to.region());
        peer.send(request);
        peer.expectAnswer(notReady, request.psn);
        Expect.same("the count of further faults", 0, paging.faults.drain().size());
        rig.checkMemory();
        paging.resume(fault, false);
        peer.send(request);
        to.receives(bytes);
    }

    @Holds(
            number = 4,
            says = "A READ, a WRITE or a SEND that meets an absent page at the responder, also in mid-message,"
                    + " is whole after the resume. A QP's own queue keeps its WQE.",
            evidence = HANDLER)
    static void midMessage(Rig rig, Choices any) {
        RigPaging paging = new RigPaging(rig);
        RigQp qp = rig.pair(PagingRules::patient);
        RigRegion far = paging.region();
        RigRegion near = rig.region();
        while (any.step()) {
            paging.map(far, any.from(0, 2), true);
            Extent paged = far.at(0, RigRegion.LONGEST);
            Extent pinned = near.any(paged.length()).holding(any.bytes(paged.length()));
            int type = any.of(PageFaultType.REMOTE_READ, PageFaultType.REMOTE_WRITE, PageFaultType.RECEIVE);
            int receive = type == PageFaultType.RECEIVE ? qp.partner.rq.post(paged) : -1;
            int counter = qp.sq.run(
                    switch (type) {
                        case PageFaultType.REMOTE_READ -> RawWqe.read(paged, pinned);
                        case PageFaultType.REMOTE_WRITE -> RawWqe.write(pinned, paged);
                        default -> RawWqe.send(pinned);
                    });
            Eqe fault = receive < 0 ? paging.expectFault(type) : paging.expectFault(type, qp.partner.number, receive);
            paging.mapAll(far);
            qp.cq.expectEmpty();
            paging.resume(fault, false);
            rig.settle();
            qp.completes(counter);
            if (receive >= 0) {
                qp.partner.receives(CqeOpcode.RESP_SEND, receive, paged.length());
            }
            if (type == PageFaultType.REMOTE_READ) {
                pinned.receives(paged.bytes());
            } else {
                paged.receives(pinned.bytes());
            }
            rig.checkMemory();
        }
    }

    @Holds(
            number = 5,
            needs = "log_max_rmp",
            says = "An SRQ gives back a WQE whose first page is absent, with syndromes 0x22 and 0x93."
                    + " The message takes the next one after the resume.",
            evidence = "libmlx5 and UCX post such a WQE again")
    static void sharedReceive(Rig rig, Choices any) {
        RigPaging paging = new RigPaging(rig);
        RigSrq srq = RigSrq.rmp(rig, context -> {});
        RigQp qp = rig.pair(rig.qp(PagingRules::patient), rig.qp(context -> srq.serve(patient(context))));
        Extent from = rig.region().any(any.from(1, RigRegion.LONGEST));
        Extent to = rig.region().any(from.length());
        int absent = srq.rq.post(paging.region().any(from.length()));
        int present = srq.rq.post(to);
        int counter = qp.sq.run(RawWqe.send(from));
        Eqe fault = paging.expectFault(PageFaultType.SHARED_RECEIVE, srq.number, absent);
        Expect.same(
                "the vendor syndrome",
                VendorSyndrome.PAGE_FAULT,
                qp.partner.receiveFails(absent, CqeSyndrome.REMOTE_ABORTED_ERR).vendorErrSynd());
        paging.resume(fault, false);
        rig.settle();
        qp.partner.receives(CqeOpcode.RESP_SEND, present, from.length());
        qp.completes(counter);
        to.receives(from.bytes());
    }

    @Holds(
            number = 6,
            says = "A resume with `error` fails the operation, even if the page is there by then.",
            evidence = HANDLER)
    static void error(Rig rig, Choices any) {
        RigPaging paging = new RigPaging(rig);
        RigQp qp = rig.pair(PagingRules::patient);
        Extent paged = paging.region().any(any.from(1, qp.mtu()));
        Extent pinned = rig.region().any(paged.length());
        int type = any.of(
                PageFaultType.SEND_OR_WRITE,
                PageFaultType.READ_OR_ATOMIC,
                PageFaultType.REMOTE_READ,
                PageFaultType.REMOTE_WRITE,
                PageFaultType.RECEIVE);
        qp.partner.rq.post(paged);
        int counter = qp.sq.run(
                switch (type) {
                    case PageFaultType.SEND_OR_WRITE -> RawWqe.write(paged, pinned);
                    case PageFaultType.READ_OR_ATOMIC -> RawWqe.read(pinned, paged);
                    case PageFaultType.REMOTE_READ -> RawWqe.read(paged, pinned);
                    case PageFaultType.REMOTE_WRITE -> RawWqe.write(pinned, paged);
                    default -> RawWqe.send(pinned);
                });
        Eqe fault = paging.expectFault(type);
        paging.mapAll(paged.region());
        paging.resume(fault, true);
        qp.next(CqeOpcode.REQ_ERR, counter);
    }

    @Holds(
            number = 7,
            needs = {"null_mkey", "max_indirection"},
            says = "The null key within another key faults, and the event names the outer key.",
            evidence = "Linux fills an implicit key with it")
    static void nullKey(Rig rig, Choices any) {
        RigPaging paging = new RigPaging(rig);
        Extent from = rig.region().any(any.from(1, 64));
        Extent to = AccessRules.join(rig, List.of(from.as(rig.specialKeys().nullMkey(), 0)), 0, MkeyAccessMode.KLMS, 0);
        rig.pair(PagingRules::patient).sq.run(RawWqe.write(from, to));
        Expect.same(
                "r_key",
                to.key(),
                paging.expectFault(PageFaultType.REMOTE_WRITE).rdmaFault().rKey());
    }

    @Holds(
            number = 8,
            says = "The MTTs of a CREATE_MKEY without `pg_access` are present, whatever their rights.",
            evidence = "`reg_create` in Linux gives them no rights when it leaves `pg_access` off")
    static void withoutPageAccess(Rig rig, Choices any) {
        RigRegion region = new RigRegion(rig, RigRegion.USUAL_BYTES);
        region.key = RigRegion.createKey(rig, region.context, region.area.pageList());
        int length = any.from(1, region.length / 2);
        rig.pair().succeeds(RawWqe.write(region.at(0, length), region.at(length, length)));
        region.at(length, length).receives(region.at(0, length).bytes());
    }

    @Holds(
            number = 9,
            says = "A resume that comes after its QP was reset or destroyed succeeds, and does nothing.",
            evidence = "Linux serves faults from a work queue, and logs a resume that fails")
    static void lateResume(Rig rig, Choices any) {
        RigPaging paging = new RigPaging(rig);
        RigQp qp = rig.pair();
        int counter =
                qp.sq.run(RawWqe.write(paging.region().any(8), rig.region().any(8)));
        Eqe fault = paging.expectFault(PageFaultType.SEND_OR_WRITE, qp.number, counter);
        if (any.flag()) {
            qp.toReset();
        } else {
            qp.destroy();
        }
        paging.resume(fault, any.flag());
        qp.cq.expectEmpty();
    }
}
