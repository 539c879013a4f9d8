package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.within;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.kit.rules.Chapter;
import org.hcaemu.kit.rules.CqRules;
import org.hcaemu.kit.rules.Holds;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.CreateCqIn;
import org.hcaemu.prm.cq.CreateCqOut;
import org.hcaemu.prm.cq.QueryCqIn;
import org.hcaemu.prm.cq.QueryCqOut;
import org.hcaemu.prm.mkey.CreateUmemIn;
import org.hcaemu.prm.mkey.CreateUmemOut;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.qp.DestroyQpIn;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.wire.Packet;

@Chapter(id = "MWORK", title = "The cost of work")
final class ModelWorkRules {
    /** A step runs this many tasks. When QPs are interleaved, each sends one packet or flushes one WQE. */
    private static final int TASKS = 16;

    private ModelWorkRules() {}

    @Holds(
            number = 1,
            once = true,
            says = "A packet that lies in one piece is not copied, a WQE is read once, and a message of no bytes "
                    + "reads nothing.",
            evidence = Chosen.EVIDENCE)
    static void payloadInPlace(Rig rig, Choices any) {
        Observed device = Observed.of(rig);
        WirePeer peer = rig.peer(context -> context.mtu(PathMtu.BYTES_256));
        RigRegion region = new RigRegion(rig, 2048, 0, 0).register(context -> {});
        device.forgetReads();
        peer.qp.sq.run(Chosen.empty().data(List.of(region.at(1000, 256), region.at(0, 512))));
        same(
                "the reads in place",
                List.of(region.physical(1000), region.physical(0), region.physical(256)),
                device.views);
        same(
                "the copies",
                List.of(peer.qp.context.dbrAddr() + QpDoorbellRecord.SEND_COUNTER_OFFSET, peer.qp.sq.address(0)),
                device.copies);
        peer.takeNew(3);

        device.forgetReads();
        peer.send(peer.request(BthOperation.READ_REQUEST, region.at(0, 0), new byte[0]));
        peer.expectResponse(peer.psn - 1, new byte[0]);
        same("the reads", 0, device.views.size() + device.copies.size());
    }

    @Holds(
            number = 2,
            once = true,
            says = "A CQ's doorbell record is read only when its ring seems full.",
            evidence = Chosen.EVIDENCE)
    static void consumerCounter(Rig rig, Choices any) {
        RigQp qp = rig.looped(rig.cq(context -> context.logCqSize(2)), Chosen.PLAIN);
        for (int i = 0; i < 10; i++) {
            qp.succeeds(RawWqe.nop());
            same(
                    "the reads of the record",
                    i / 4,
                    Collections.frequency(Observed.of(rig).copies, qp.cq.context.dbrAddr()));
        }
    }

    @Holds(
            number = 3,
            once = true,
            cold = true,
            says = "A step sends a bounded number of requests or responses, or flushes as many receives.",
            evidence = Chosen.EVIDENCE)
    static void boundedSteps(Rig cold, Choices any) {
        Rig rig = Observed.awkward(any, AwkwardMode.INTERLEAVED_QPS);
        Observed device = Observed.of(rig);
        WirePeer peer = rig.peer(context -> context.mtu(PathMtu.BYTES_256));
        device.stepAfter(() -> IntStream.range(0, TASKS + 1).forEach(i -> peer.qp.sq.run(Chosen.empty())));
        peer.takeNew(TASKS);
        rig.settle();
        peer.takeNew(1);

        Extent bytes = rig.region().at(0, TASKS * 256);
        Packet read = peer.request(BthOperation.READ_REQUEST, bytes, new byte[0]);
        device.stepAfter(() -> peer.send(List.of(read, peer.request(BthOperation.WRITE_ONLY, new byte[0]))));
        peer.expectResponse(read.psn, bytes.bytes());
        rig.settle();
        peer.expectAnswer(AethSyndrome.ACK, peer.psn - 1);

        RigQp failed = rig.looped(Chosen.PLAIN);
        failed.toError();
        int found = device.stepAfter(() -> IntStream.range(0, TASKS + 1).forEach(i -> failed.rq.post(List.of())));
        same("the work of finding the receives", 1, found);
        device.stepAfter(() -> {});
        device.hold(() -> {
            IntStream.range(0, TASKS).forEach(i -> failed.receiveFails(i, CqeSyndrome.WR_FLUSH_ERR));
            failed.cq.expectEmpty();
        });
    }

    @Holds(
            number = 4,
            once = true,
            says = "An acknowledgement that frees nothing to send is no work, and neither a QP that ends nor a "
                    + "burst of CQEs leaves a timer.",
            evidence = Chosen.EVIDENCE)
    static void nothingLeft(Rig rig, Choices any) {
        WirePeer peer = rig.peer(context -> context.primaryAddressPath().ackTimeout(14));
        peer.qp.sq.run(Chosen.empty());
        peer.qp.sq.run(Chosen.empty());
        int psn = peer.takeNew(2).get(0).psn;
        same("the work after an ACK", 0, Observed.of(rig).stepAfter(() -> peer.acknowledge(psn)));
        peer.qp.destroy();
        Observed.of(rig).expectNoTimer();

        Rig slow = Observed.rig(
                any, AdapterConfig.defaults().withAwkward(Set.of(AwkwardMode.COALESCED_ACKS, AwkwardMode.LATE_FETCH)));
        WirePeer ending = slow.peer();
        Observed.of(slow).hold(() -> {
            ending.inject(ending.request(BthOperation.WRITE_ONLY, new byte[0]));
            ending.qp.sq.run(Chosen.empty());
            Chosen.submit(slow, new DestroyQpIn().allocate().qpn(ending.qp.number));
        });
        slow.device.pass(0);
        Observed.of(slow).expectNoTimer();

        Rig bursty = Observed.awkward(any, AwkwardMode.BURSTY_CQES);
        RigQp qp = bursty.looped(Chosen.PLAIN);
        Observed.of(bursty).stepAfter(() -> CqRules.nops(qp, 32));
        Observed.of(bursty).expectNoTimer();
    }

    @Holds(
            number = 5,
            once = true,
            says = "A UMR that rewrites the end of a long list does not copy the list.",
            evidence = Chosen.EVIDENCE)
    static void rewrittenList(Rig rig, Choices any) {
        int octwords = 1 << 16;
        MkeyContext context = RigRegion.allRights(rig, new MkeyContext().allocate())
                .accessMode1_0(MkeyAccessMode.MTT)
                .umrEn(true)
                .free(true)
                .translationsOctwordSize(octwords);
        int key = RigRegion.createKey(rig, context, new byte[0]);
        RawWqe umr = RawWqe.umr(key, 0, context, new byte[RawWqe.BLOCK], control -> control.translationOffsetEn(true)
                .xltOffset(octwords - 4));
        RigQp qp = rig.looped(Chosen.PLAIN);
        qp.succeeds(umr);
        within("the bytes allocated", 0, octwords * RawWqe.UNIT / 2, allocatedBy(() -> qp.succeeds(umr)));
    }

    @Holds(
            number = 6,
            once = true,
            says = "QUERY_CQ does no work for the pages that its output has no room for.",
            evidence = Chosen.EVIDENCE)
    static void shortQuery(Rig rig, Choices any) {
        int pages = 1 << 15;
        CreateUmemIn umem = new CreateUmemIn().allocate();
        umem.umem().numOfMtt(pages);
        CreateCqIn in = new CreateCqIn()
                .allocate()
                .cqUmemValid(true)
                .cqUmemId(rig.firmware
                        .run(umem, new byte[pages * Long.BYTES], new CreateUmemOut())
                        .umemId());
        in.cqContext().uarPage(rig.uar).cEqnOrApuElement(rig.completions.number);
        QueryCqIn query = new QueryCqIn()
                .allocate()
                .cqn(rig.firmware.run(in, new CreateCqOut()).cqn());
        within(
                "the bytes allocated",
                0,
                pages * Long.BYTES / 2,
                allocatedBy(() -> rig.firmware.run(query, new QueryCqOut())));
    }

    private static long allocatedBy(Runnable work) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = threads.getCurrentThreadAllocatedBytes();
        work.run();
        return threads.getCurrentThreadAllocatedBytes() - before;
    }
}
