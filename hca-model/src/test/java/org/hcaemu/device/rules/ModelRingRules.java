package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCommand;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigEq;
import org.hcaemu.kit.rig.RigEthernet;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.kit.rules.Chapter;
import org.hcaemu.kit.rules.CqRules;
import org.hcaemu.kit.rules.EqRules;
import org.hcaemu.kit.rules.Holds;
import org.hcaemu.prm.cq.CqArmDoorbell;
import org.hcaemu.prm.cq.CqArmState;
import org.hcaemu.prm.cq.CqPeriodMode;
import org.hcaemu.prm.cq.CqStatus;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.Cqe128;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSize;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.MiniCqe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.RequesterScatter;
import org.hcaemu.prm.qp.ResponderScatter;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.EthernetSegment;
import org.hcaemu.prm.wqe.MaskedAtomicSize;
import org.hcaemu.prm.wqe.UarPage;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.EqUpdated;
import org.hcaemu.trace.EqeWritten;
import org.hcaemu.trace.InterruptRaised;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.RingFailed;
import org.hcaemu.trace.Topic;

@Chapter(id = "MRING", title = "Rings")
final class ModelRingRules {
    private ModelRingRules() {}

    @Holds(
            number = 1,
            once = true,
            says = "A CQ holds as many CQEs as it has entries; its failure ends the QPs that use it, then or"
                    + " later, each with an event.",
            evidence = Chosen.EVIDENCE)
    static void cqFailure(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        RigCq cq = rig.cq(context -> context.logCqSize(2));
        RigQp qp = rig.looped(cq, Chosen.PLAIN);
        RigQp receiver = rig.looped(context -> context.cqnRcv(cq.number));
        RigQp sender = rig.looped(context -> context.cqnSnd(cq.number));
        rig.looped(context -> context.cqnRcv(cq.number)).toReset();
        rig.looped(context -> context.cqnSnd(cq.number)).toReset();
        CqRules.nops(qp, 4).forEach(qp::completes);
        CqRules.nops(qp, 4);
        Chosen.shows(cq.query(), "status=0 consumer_counter=4");
        cq.arm(true);
        CqRules.nops(qp, 2);
        cq.expectEvent(rig.completions, false);
        device.expect(new RingFailed(QueueKind.CQ, cq.number, true, 8, 4));
        rig.events.expect(EventType.WQ_CATAS_ERROR, qp.number, receiver.number, sender.number);
        Chosen.shows(rig.counters.take(), "cq_overflow=3");
        RigQp late = new RigQp(rig, cq, Chosen.PLAIN).toInit();
        rig.events.expect(EventType.WQ_CATAS_ERROR, late.number);
        for (int size = CqeSize.BYTES_64; size <= CqeSize.BYTES_128_PADDED; size += 2) {
            int cqeSize = size;
            RigQp lost = rig.looped(rig.cq(context -> context.cqeSz(cqeSize)), Chosen.PLAIN);
            device.unmap(lost.cq.area.address(0));
            lost.cq.arm(false);
            lost.sq.run(RawWqe.nop());
            lost.cq.expectEvent(rig.completions, false);
            Chosen.shows(lost.cq.query(), "status=0xa producer_counter=0");
            device.expect(new RingFailed(QueueKind.CQ, lost.cq.number, false, 0, 0));
            Chosen.shows(rig.events.drain().get(0), "event_type=4 cq_error.syndrome=2");
        }
    }

    @Holds(
            number = 2,
            once = true,
            says = "Each CQE is signed; the first half of a large one is zeros if padded, and else untouched"
                    + " but for a message.",
            evidence = Chosen.EVIDENCE)
    static void cqeBytes(Rig rig, Choices any) {
        RigRegion region = rig.region();
        for (int size = CqeSize.BYTES_128; size <= CqeSize.BYTES_128_PADDED; size++) {
            int cqeSize = size;
            RigQp qp = rig.looped(
                    rig.cq(context -> context.cqeSz(cqeSize)),
                    context -> context.csRes(ResponderScatter.UP_TO_64B).csReq(RequesterScatter.UP_TO_64B));
            for (int length : new int[] {64, 33, 32, 65, 0}) {
                for (boolean read : List.of(false, true)) {
                    Extent both = region.at(0, length);
                    byte[] half = any.bytes(Cqe.SIZE);
                    qp.cq.area.write(qp.cq.consumer * Cqe128.SIZE, half);
                    qp.rq.post(region.at(0, 99));
                    qp.sq.run(read ? RawWqe.read(both, both) : RawWqe.send(both).signalled(false));
                    Cqe cqe = qp.cq.next(read ? CqeOpcode.REQ : CqeOpcode.RESP_SEND);
                    same("cqe_format", length == 32 ? 1 : length == 33 || length == 64 ? 2 : 0, cqe.cqeFormat());
                    same(
                            "the first half",
                            cqe.cqeFormat() == 2
                                    ? Arrays.copyOf(both.bytes(), 64)
                                    : size == CqeSize.BYTES_128 ? half : new byte[64],
                            Flyweights.bytes(cqe.buffer(), 0, 64));
                    same("the signature's number", qp.cq.consumer - 1, RigCommand.check(cqe, 0));
                }
            }
        }
        RigQp small = rig.looped(
                rig.cq(context -> context.cqeSz(CqeSize.BYTES_128)),
                context -> context.csRes(ResponderScatter.UP_TO_32B).csReq(RequesterScatter.UP_TO_32B));
        for (int length : new int[] {32, 33}) {
            same(
                    "cqe_format",
                    33 - length,
                    small.succeeds(RawWqe.read(region.at(0, length), region.at(0, length)))
                            .cqeFormat());
            small.rq.post(region.at(0, 99));
            small.sq.run(RawWqe.send(region.at(0, length)).signalled(false));
            same("cqe_format", 33 - length, small.cq.next(CqeOpcode.RESP_SEND).cqeFormat());
        }
        region.at(200, 8).receives(region.at(0, 8).bytes());
        small.sq.run(RawWqe.read(region.at(0, 8), region.at(200, 8)).signalled(false));
        small.cq.expectEmpty();
    }

    @Holds(
            number = 3,
            once = true,
            says = "A CQ may start armed, a WQE may force an event, and QUERY_CQ shows the arming state.",
            evidence = Chosen.EVIDENCE)
    static void notification(Rig rig, Choices any) {
        RigQp qp = rig.looped(rig.cq(context -> context.st(CqArmState.NOTIFICATION_REQUEST_ARMED)), Chosen.PLAIN);
        RigCq cq = qp.cq;
        qp.succeeds(RawWqe.nop());
        cq.expectEvent(rig.completions, true);
        qp.succeeds(RawWqe.nop().with(control -> control.ce(CompletionMode.ALWAYS_WITH_EVENT)));
        cq.expectEvent(rig.completions, true);
        solicit(qp);
        Chosen.shows(cq.query(), "st=0xa last_notified_index=2 last_solicit_index=3 consumer_counter=3");
        cq.arm(true);
        qp.succeeds(RawWqe.nop());
        Chosen.shows(cq.query(), "st=6");
        cq.arm(false);
        cq.arm(true);
        Chosen.shows(cq.query(), "st=9");
        cq.expectEvent(rig.completions, false);
    }

    @Holds(
            number = 14,
            once = true,
            says = "An arm request works when forced events have brought its sequence number round to the last one's.",
            evidence = Chosen.EVIDENCE)
    static void forcedEventsAreCounted(Rig rig, Choices any) {
        RigQp qp = rig.looped(rig.cq(), Chosen.PLAIN);
        qp.cq.arm(false);
        for (int i = 0; i < 4; i++) {
            qp.succeeds(RawWqe.nop().with(control -> control.ce(CompletionMode.ALWAYS_WITH_EVENT)));
            qp.cq.expectEvent(rig.completions, true);
        }
        qp.cq.arm(false);
        qp.succeeds(RawWqe.nop());
        qp.cq.expectEvent(rig.completions, true);
    }

    @Holds(
            number = 15,
            once = true,
            says = "A forced event uses up a waiting arm request, so a repeat of that request is ignored.",
            evidence = Chosen.EVIDENCE)
    static void aForcedEventUsesUpTheRequest(Rig rig, Choices any) {
        RigQp qp = rig.looped(rig.cq(), Chosen.PLAIN);
        qp.cq.arm(false);
        qp.succeeds(RawWqe.nop().with(control -> control.ce(CompletionMode.ALWAYS_WITH_EVENT)));
        qp.cq.arm(false);
        qp.succeeds(RawWqe.nop());
        qp.cq.expectEvent(rig.completions, true);
    }

    @Holds(
            number = 4,
            once = true,
            says = "The moderation period runs from the last event or from the first CQE; a solicited CQE "
                    + "may break it; a destroyed CQ raises nothing.",
            evidence = Chosen.EVIDENCE)
    static void moderation(Rig rig, Choices any) {
        for (int mode = 0; mode <= 1; mode++) {
            int periodMode = mode;
            RigQp qp = rig.looped(
                    rig.cq(context -> context.cqPeriod(4000)
                            .cqMaxCount(3)
                            .cqPeriodMode(periodMode)
                            .scqeBreakModerationEn(periodMode == 0)),
                    Chosen.PLAIN);
            RigCq cq = qp.cq;
            cq.arm(false);
            qp.succeeds(RawWqe.nop());
            cq.expectEvent(rig.completions, mode == CqPeriodMode.START_FROM_EQE);
            if (mode == CqPeriodMode.START_FROM_CQE) {
                qp.succeeds(RawWqe.nop());
                rig.device.pass(3_500_000 - 1);
                cq.expectEvent(rig.completions, false);
                rig.device.pass(1);
                cq.expectEvent(rig.completions, true);
            }
            cq.arm(true);
            solicit(qp);
            cq.expectEvent(rig.completions, mode == 0);
            List<Integer> unread = CqRules.nops(qp, 1);
            cq.arm(mode == 1);
            cq.expectEvent(rig.completions, false);
            unread.forEach(qp::completes);
            CqRules.nops(qp, 2 - mode).forEach(qp::completes);
            cq.expectEvent(rig.completions, true);
            cq.arm(false);
            qp.succeeds(RawWqe.nop());
            qp.destroy();
            cq.destroy();
            rig.device.pass(5_000_000);
            cq.expectEvent(rig.completions, false);
        }
    }

    @Holds(
            number = 5,
            once = true,
            says = "An EQ starts armed, signs its entries, may collapse, and stops when it overruns or can't"
                    + " be written.",
            evidence = Chosen.EVIDENCE)
    static void eqs(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT, Topic.INTERRUPT);
        RigEq eq = new RigEq(rig, 0, context -> context.logEqSize(1).intr(5));
        Chosen.shows(eq.query().eqContextEntry(), "st=9");
        EqRules.generate(rig, eq, 7);
        device.expect(new InterruptRaised(eq.number, 5));
        eq.drain();
        device.expect(new EqUpdated(eq.number, 1, false));
        IntStream.range(0, 4).forEach(i -> EqRules.generate(rig, eq, i));
        Chosen.shows(eq.query().eqContextEntry(), "st=0xa status=9 producer_counter=3");
        device.expect(new RingFailed(QueueKind.EQ, eq.number, true, 3, 1));
        same("the signature's number", 2, RigCommand.check(eq.entry(2), 0));
        same(
                "the last event",
                new EqeWritten(eq.number, 2, 0, Bytes.copyOf(Flyweights.bytes(eq.entry(2)))),
                device.take(EqeWritten.class).get(2));
        RigEq collapsed =
                new RigEq(rig, 0, context -> context.logEqSize(1).oi(true).ec(true));
        IntStream.range(0, 4).forEach(i -> EqRules.generate(rig, collapsed, i));
        Chosen.shows(collapsed.entry(0), "completion.cq_number=3");
        device.unmap(collapsed.area.address(0));
        EqRules.generate(rig, collapsed, 0);
        device.expect(new RingFailed(QueueKind.EQ, collapsed.number, false, 4, 0));
        for (boolean up : List.of(false, true)) {
            device.adapter().port().carrier(up);
            Chosen.shows(rig.events.drain().get(0), "event_type=9 port.port_num=1 event_sub_type=" + (up ? 4 : 1));
        }
    }

    @Holds(
            number = 6,
            once = true,
            says = "Memory that the IOMMU refuses gives the syndromes of a failed DMA.",
            evidence = "hardware dumps with 04/51/02 and 04/56/a9")
    static void unmapped(Rig rig, Choices any) {
        Observed device = Observed.of(rig);
        RigRegion good = rig.region();
        RigRegion lost = new RigRegion(rig, 64, 0, 0).register(context -> {});
        device.unmap(lost.physical(0));
        Chosen.syndromes(rig.pair().fails(RawWqe.send(lost.at(0, 8)), 4), 0x51, 0x02);
        Chosen.syndromes(rig.pair().fails(RawWqe.read(good.at(0, 8), lost.at(0, 8)), 4), 0x56, 0xa9);
        RigQp reader = rig.pair();
        reader.fails(RawWqe.read(lost.at(0, 8), good.at(0, 8)), CqeSyndrome.REMOTE_ACCESS_ERR);
        rig.events.expect(EventType.WQ_ACCESS_ERROR, reader.partner.number);
        for (int service : new int[] {ServiceType.RC, ServiceType.UC, ServiceType.UD}) {
            WirePeer peer = rig.peer(context -> context.st(service));
            peer.qp.rq.post(good.at(0, 99));
            device.unmap(peer.qp.rq.address(0));
            peer.send(peer.request(BthOperation.SEND_ONLY, new byte[4]));
            Chosen.syndromes(peer.qp.receiveFails(0, 4), 0x51, 0x02);
            peer.qp.expectState(QpState.ERR);
        }
        for (int block : new int[] {0, 1}) {
            RigQp qp = rig.looped(context -> context.logRqSize(6).logSqSize(7));
            IntStream.range(0, 63).forEach(i -> qp.sq.post(RawWqe.nop().signalled(false)));
            qp.sq.ring();
            qp.sq.post(Chosen.empty().inline(new byte[60]));
            device.unmap(qp.sq.address(63 + block));
            qp.sq.ring();
            Chosen.syndromes(qp.fails(63, 4), 0x51, 0x02);
        }
    }

    @Holds(
            number = 7,
            once = true,
            says = "Frames of one step that fit in a compressing CQ become a title and mini CQEs.",
            evidence = "Linux's `mlx5e_decompress_cqes_start`")
    static void compression(Rig rig, Choices any) {
        RigEthernet ethernet = new RigEthernet(rig);
        RigEthernet.Inlet inlet = ethernet.inlet(context -> context.logCqSize(2).cqeCompEn(true));
        ethernet.catchAll(inlet.tir());
        Extent buffer = rig.region().at(0, 64);
        byte[] frame = ethernet.frame(true, 1, 64);
        buffer.receives(frame);
        IntConsumer burst =
                count -> Observed.of(rig).atOnce(() -> IntStream.range(0, count).forEach(i -> {
                    inlet.rq().post(buffer);
                    rig.device.frameIn(frame);
                }));
        inlet.cq().arm(false);
        burst.accept(3);
        inlet.cq().expectEvent(rig.completions, true);
        Chosen.shows(inlet.cq().entry(0), "cqe_format=3 byte_cnt=3");
        same(
                "a mini CQE's length",
                64,
                new MiniCqe()
                        .wrap(inlet.cq().entry(1).buffer(), 2 * MiniCqe.SIZE)
                        .byteCnt());
        inlet.cq().consumer = 3;
        inlet.cq().updateCi();
        burst.accept(4);
        Chosen.shows(inlet.cq().entry(3), "cqe_format=3 byte_cnt=4");
        inlet.cq().consumer = 5;
        inlet.cq().updateCi();
        burst.accept(3);
        Chosen.shows(inlet.cq().entry(7), "cqe_format=0 byte_cnt=64");
        Chosen.shows(inlet.cq().query(), "status=9 producer_counter=9");
    }

    @Holds(
            number = 8,
            once = true,
            says = "Each piece of a multi-packet WQE is a frame.",
            evidence = "Linux's `mlx5e_sq_xmit_mpwqe`")
    static void multiPacket(Rig rig, Choices any) {
        RigEthernet ethernet = new RigEthernet(rig);
        RigRegion region = rig.region();
        List<Extent> frames = List.of(
                region.at(0, 60).holding(ethernet.frame(false, 1, 60)),
                region.at(100, 70).holding(ethernet.frame(false, 1, 70)));
        ethernet.sq(rig.cq(), context -> context.minWqeInlineMode(InlineMode.NONE)
                        .allowMultiPktSendWqe(true))
                .run(new RawWqe(WqeOpcode.ENHANCED_MPSW)
                        .add(new EthernetSegment().allocate())
                        .data(frames));
        List<byte[]> seen = rig.device.takeFrames();
        same("the count of frames", 2, seen.size());
        same("the second frame", frames.get(1).bytes(), seen.get(1));
    }

    @Holds(
            number = 9,
            once = true,
            says = "A receive WQE that is full of pieces needs no terminator, and a flushed NOP has the opcode "
                    + "of a requester.",
            evidence = Chosen.EVIDENCE)
    static void fullReceiveWqe(Rig rig, Choices any) {
        WirePeer peer = rig.peer(context -> context.logRqStride(0));
        Extent buffer = rig.region().at(0, 4);
        peer.qp.rq.post(buffer);
        peer.send(peer.request(BthOperation.SEND_ONLY, new byte[8]));
        peer.qp.receiveFails(0, CqeSyndrome.LOCAL_LENGTH_ERR);
        peer.qp.fails(RawWqe.nop(), CqeSyndrome.WR_FLUSH_ERR);
    }

    @Holds(
            number = 10,
            once = true,
            says = "A CQE that overruns its CQ, or comes after that, raises no completion event.",
            evidence = Chosen.EVIDENCE)
    static void lostCqes(Rig rig, Choices any) {
        RigQp qp = rig.looped(rig.cq(context -> context.logCqSize(0)), Chosen.PLAIN);
        qp.sq.run(RawWqe.nop());
        qp.cq.read();
        CqArmDoorbell arm = new CqArmDoorbell().allocate().cqCi(1).cqn(qp.cq.number);
        rig.doorbell(rig.uar, UarPage.CQ_ARM_OFFSET, Flyweights.bytes(arm));
        CqRules.nops(qp, 2);
        same("the CQ's status", CqStatus.CQ_OVERFLOW, qp.cq.query().status());
        qp.cq.expectEvent(rig.completions, false);
    }

    @Holds(
            number = 11,
            once = true,
            cold = true,
            says = "A compressed run follows the CQEs that were held before it, and fails its CQ if its mini "
                    + "CQEs cannot be written.",
            evidence = Chosen.EVIDENCE)
    static void compressedRuns(Rig cold, Choices any) {
        Rig rig = Observed.awkward(any, AwkwardMode.BURSTY_CQES);
        Observed device = Observed.of(rig);
        RigEthernet ethernet = new RigEthernet(rig);
        RigEthernet.Inlet inlet = ethernet.inlet(context -> context.logCqSize(7).cqeCompEn(true));
        ethernet.catchAll(inlet.tir());
        RigQp qp = rig.looped(inlet.cq(), Chosen.PLAIN);
        Extent buffer = rig.region().at(0, 64);
        byte[] frame = ethernet.frame(true, 1, 64);
        buffer.receives(frame);
        Runnable burst = () -> device.atOnce(() -> IntStream.range(0, 2).forEach(i -> {
            inlet.rq().post(buffer);
            rig.device.frameIn(frame);
        }));
        device.stepAfter(() -> qp.sq.run(RawWqe.nop()));
        burst.run();
        qp.completes(0);
        Chosen.shows(inlet.cq().entry(1), "cqe_format=3 byte_cnt=2");

        CqRules.nops(qp, 60);
        device.unmap(inlet.cq().area.address(64 * Cqe.SIZE));
        burst.run();
        same("the CQ's status", CqStatus.CQ_WRITE_FAIL, inlet.cq().query().status());
    }

    @Holds(
            number = 12,
            once = true,
            says = "A send doorbell takes effect with its last byte, in whatever order the others came.",
            evidence = Chosen.EVIDENCE)
    static void doorbellInBytes(Rig rig, Choices any) {
        RigQp qp = rig.looped(Chosen.PLAIN);
        byte[] wqe = RawWqe.nop().bytes(0, qp.number);
        qp.sq.post(wqe);
        qp.sq.writeRecord();
        for (int at : new int[] {6, 5, 4, 3, 2, 1, 0, 7}) {
            qp.cq.expectEmpty();
            rig.doorbell(rig.uar, UarPage.BLUEFLAME_OFFSET + at, new byte[] {wqe[at]});
        }
        qp.completes(0);
    }

    @Holds(
            number = 13,
            once = true,
            says = "A 64-byte CQE holds 32 bytes at most, a padded one forgets the message "
                    + "before it, and a result of 4 bytes is big-endian.",
            evidence = Chosen.EVIDENCE)
    static void smallData(Rig rig, Choices any) {
        RigRegion region = rig.region();
        Extent both = region.at(0, 40);
        Consumer<QpContext> scatters = context -> context.csReq(RequesterScatter.UP_TO_64B);
        same(
                "cqe_format",
                0,
                rig.looped(scatters).succeeds(RawWqe.read(both, both)).cqeFormat());
        RigQp padded = rig.looped(rig.cq(context -> context.cqeSz(CqeSize.BYTES_128_PADDED)), scatters);
        padded.succeeds(RawWqe.read(both, both));
        same(
                "the first half",
                new byte[Cqe.SIZE],
                Flyweights.bytes(padded.succeeds(RawWqe.nop()).buffer(), 0, Cqe.SIZE));
        Extent operand = region.at(0, 4).holding(new byte[] {1, 2, 3, 4});
        rig.looped(context -> context.atomicMode(AtomicMode.UP_TO_8B))
                .succeeds(new RawWqe(WqeOpcode.ATOMIC_MASKED_FA)
                        .with(control -> control.opmod(MaskedAtomicSize.BYTES_4))
                        .remote(operand)
                        .add(new byte[RawWqe.UNIT])
                        .data(region.at(8, 4)));
        region.at(8, 4).receives(new byte[] {4, 3, 2, 1});
    }

    private static void solicit(RigQp qp) {
        qp.rq.post(List.of());
        qp.sq.run(Chosen.empty().signalled(false).with(control -> control.se(true)));
        qp.cq.next(CqeOpcode.RESP_SEND);
    }
}
