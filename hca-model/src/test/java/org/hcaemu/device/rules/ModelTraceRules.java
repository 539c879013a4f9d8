package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.refused;
import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;

import java.util.Arrays;
import java.util.List;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigEq;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSendQueue;
import org.hcaemu.kit.rig.RigSrq;
import org.hcaemu.kit.rules.Chapter;
import org.hcaemu.kit.rules.CqRules;
import org.hcaemu.kit.rules.Holds;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.cq.CqArmDoorbell;
import org.hcaemu.prm.eq.EqDoorbell;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.wqe.DestroyXrcSrqIn;
import org.hcaemu.prm.wqe.SendDoorbell;
import org.hcaemu.prm.wqe.UarPage;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.BlueFlameWritten;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.CommandExecuted;
import org.hcaemu.trace.CqArmed;
import org.hcaemu.trace.CqeWritten;
import org.hcaemu.trace.DoorbellIgnored;
import org.hcaemu.trace.DoorbellRung;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.PayloadWritten;
import org.hcaemu.trace.QpStateChanged;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.QueueDestroyed;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.WqeAnnounced;
import org.hcaemu.trace.WqeFetched;
import org.hcaemu.trace.WqeRetired;

@Chapter(id = "MTRACE", title = "The trace")
final class ModelTraceRules {
    private ModelTraceRules() {}

    @Holds(
            number = 1,
            once = true,
            says = "Each ring's start and end, and each change of a QP's state, is an event.",
            evidence = Chosen.EVIDENCE)
    static void lifetimes(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.STATE);
        RigEq eq = new RigEq(rig, 0, context -> {});
        RigSrq srq = RigSrq.rmp(rig, context -> {});
        RigQp qp = rig.qp(Chosen.PLAIN).toInit();
        qp.cq.resize(3);
        List<QueueDestroyed> rings = List.of(
                new QueueDestroyed(QueueKind.EQ, eq.number),
                new QueueDestroyed(QueueKind.SHARED_RECEIVE, srq.number),
                new QueueDestroyed(QueueKind.CQ, qp.cq.number),
                new QueueDestroyed(QueueKind.SEND, qp.number),
                new QueueDestroyed(QueueKind.RECEIVE, qp.number),
                new QueueDestroyed(QueueKind.CQ, qp.cq.number));
        List<QueueCreated> created = device.take(QueueCreated.class);
        same(
                "the rings",
                rings,
                created.stream()
                        .map(event -> new QueueDestroyed(event.kind(), event.number()))
                        .toList());
        same("the doorbell record", qp.cq.context.dbrAddr(), created.get(2).doorbellRecord());
        same("the new state", QpState.INIT, device.takeOne(QpStateChanged.class).to());
        qp.toError();
        qp.toError();
        same("the old state", QpState.INIT, device.takeOne(QpStateChanged.class).from());
        eq.destroy();
        srq.destroy();
        qp.destroy();
        qp.cq.destroy();
        device.expect(rings.get(0), rings.get(1), rings.get(3), rings.get(4), rings.get(5));
    }

    @Holds(
            number = 2,
            once = true,
            says = "The way of a SEND is traced: doorbell, WQEs, payload and CQEs.",
            evidence = Chosen.EVIDENCE)
    static void send(Rig rig, Choices any) {
        RigQp qp = rig.pair(context -> context.mtu(PathMtu.BYTES_4096));
        RigRegion region = new RigRegion(rig, 9000, 0, 0).register(context -> {});
        Extent from = region.at(4000, 100);
        Extent to = region.at(0, 104);
        qp.partner.rq.post(to);
        Observed device = Observed.listening(rig, Topic.DOORBELL, Topic.WQE, Topic.PAYLOAD, Topic.CQE);
        RawWqe wqe = Chosen.empty().inline(new byte[4]).data(from);
        Bytes bytes = Bytes.copyOf(Arrays.copyOf(wqe.bytes(0, qp.number), 48));
        qp.sq.post(wqe);
        qp.sq.ring(RigSendQueue.Style.BLUEFLAME);
        to.receives(Flyweights.join(new byte[4], from.bytes()));
        device.expect(
                new DoorbellRung(QueueKind.SEND, qp.number, rig.uar, 1, 0, 0, Bytes.copyOf(bytes.buffer(), 0, 8)));
        device.expect(new BlueFlameWritten(QueueKind.SEND, qp.number, 0, bytes));
        device.expect(new WqeAnnounced(
                QueueKind.SEND,
                qp.number,
                0,
                bytes,
                List.of(
                        new WqeAnnounced.Span(region.physical(4000), 32),
                        new WqeAnnounced.Span(region.physical(4032), 68))));
        List<WqeFetched> fetched = device.take(WqeFetched.class);
        same(
                "the WQEs",
                List.of(QueueKind.SEND, QueueKind.RECEIVE, WqeFetched.CYCLIC),
                List.of(
                        fetched.get(0).kind(),
                        fetched.get(1).kind(),
                        fetched.get(1).format()));
        device.expect(new PayloadWritten(region.physical(0), 104));
        device.expect(new WqeRetired(QueueKind.SEND, qp.number, 0, 1));
        device.expect(
                new CqeWritten(qp.partner.cq.number, 0, 0, Bytes.copyOf(Flyweights.bytes(qp.partner.cq.entry(0)))),
                new CqeWritten(qp.cq.number, 0, 0, Bytes.copyOf(Flyweights.bytes(qp.completes(0)))));
        qp.cq.arm(true);
        device.expect(new CqArmed(qp.cq.number, 0, true, 1, 1, false));

        Extent nowhere = from.as(rig.specialKeys().dumpFillMkey(), 0);
        qp.sq.post(RawWqe.read(from, from));
        qp.sq.post(new RawWqe(WqeOpcode.RDMA_WRITE).remote(to).inline(to.bytes()));
        qp.sq.post(RawWqe.send(nowhere).data(from.as(0, 0)));
        qp.sq.post(RawWqe.send(from).spoilt(control -> control.qpn(0)));
        qp.sq.ring(RigSendQueue.Style.TWO_DWORDS);
        same(
                "the counters and spans",
                List.of("1[]", "2[]", "5[]", "6[]"),
                device.take(WqeAnnounced.class).stream()
                        .map(event -> "" + event.counter() + event.payload())
                        .toList());
        device.expectNo(BlueFlameWritten.class);
        RigQp full = rig.looped(Chosen.PLAIN);
        full.sq.post(RawWqe.nop().add(new byte[240]));
        full.sq.ring(RigSendQueue.Style.BLUEFLAME);
        same(
                "the bytes of the copy",
                256,
                device.takeOne(BlueFlameWritten.class).wqe().length());
        full.sq.uar = rig.newUar();
        full.sq.post(RawWqe.nop());
        full.sq.ring(RigSendQueue.Style.BLUEFLAME);
        device.expectNo(BlueFlameWritten.class);
    }

    @Holds(
            number = 3,
            once = true,
            says = "A doorbell that reaches no queue is traced with the reason.",
            evidence = Chosen.EVIDENCE)
    static void strayDoorbells(Rig rig, Choices any) {
        RigQp qp = rig.looped(Chosen.PLAIN);
        int other = rig.newUar();
        Observed device = Observed.listening(rig, Topic.FAULT);
        for (int pass = 0; pass < 2; pass++) {
            ignores(
                    rig,
                    other,
                    UarPage.BLUEFLAME_OFFSET,
                    new SendDoorbell().allocate().qpn(qp.number),
                    qp.number + " its uar_page");
            ignores(
                    rig,
                    other,
                    UarPage.BLUEFLAME_OFFSET,
                    new SendDoorbell().allocate().qpn(7),
                    "7 no send queue");
            ignores(
                    rig,
                    other,
                    UarPage.CQ_ARM_OFFSET,
                    new CqArmDoorbell().allocate().cqn(qp.cq.number),
                    qp.cq.number + " its uar_page");
            ignores(
                    rig,
                    other,
                    UarPage.CQ_ARM_OFFSET,
                    new CqArmDoorbell().allocate().cqn(7),
                    "7 there is no such CQ");
            ignores(
                    rig,
                    other,
                    UarPage.EQ_ARM_OFFSET,
                    new EqDoorbell().allocate().eqn(rig.events.number),
                    rig.events.number + " its uar_page");
            ignores(
                    rig,
                    other,
                    UarPage.EQ_UPDATE_OFFSET,
                    new EqDoorbell().allocate().eqn(7),
                    "7 there is no such EQ");
            rig.doorbell(other, UarPage.CQ_ARM_OFFSET + CqArmDoorbell.SIZE, new byte[4]);
            rig.doorbell(other, UarPage.BLUEFLAME_OFFSET + SendDoorbell.SIZE, new byte[8]);
            device.expectNo(DoorbellIgnored.class);
            Observed.listening(rig, Topic.DOORBELL);
        }
        ignores(
                rig,
                other + 1,
                UarPage.BLUEFLAME_OFFSET,
                new SendDoorbell().allocate().qpn(7),
                "7 the UAR is not allocated");
        rig.doorbell(other + 1, UarPage.CQ_ARM_OFFSET, new byte[8]);
        rig.doorbell(other + 1, UarPage.BLUEFLAME_OFFSET + SendDoorbell.SIZE, new byte[8]);
        device.expectNo(DoorbellIgnored.class);
    }

    @Holds(
            number = 4,
            once = true,
            says = "A doorbell announces 256 WQEs at most, each with 64 pieces of payload at most.",
            evidence = Chosen.EVIDENCE)
    static void announcements(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.PAYLOAD);
        CqRules.nops(rig.looped(rig.cq(context -> context.logCqSize(9)), context -> context.logSqSize(9)), 257);
        same("the count of announced WQEs", 256, device.take(WqeAnnounced.class).size());

        RigQp qp = rig.qp(Chosen.PLAIN);
        int length = 70 * HostMemory.PAGE_SIZE;
        qp.aimAt(qp)
                .toRts()
                .sq
                .run(RawWqe.send(
                        new RigRegion(rig, length, 0, 0).register(context -> {}).at(0, length)));
        same(
                "the count of pieces",
                64,
                device.takeOne(WqeAnnounced.class).payload().size());
    }

    @Holds(
            number = 5,
            once = true,
            says = "A cause names the syndrome that failed a QP, and the kind of an SRQ that a command has "
                    + "mistaken.",
            evidence = Chosen.EVIDENCE)
    static void causes(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.STATE, Topic.COMMAND);
        RigQp qp = rig.looped(Chosen.PLAIN);
        Extent outside = rig.region().at(-1, 4);
        int rmp = RigSrq.rmp(rig, context -> {}).number;
        device.take(Event.class);
        qp.sq.run(RawWqe.send(outside));
        same(
                "the cause",
                "send WQE 0 failed with LOCAL_PROT_ERR",
                device.takeOne(QpStateChanged.class).cause());
        refused(
                "an RMP as an XRC SRQ",
                () -> rig.firmware.run(new DestroyXrcSrqIn().allocate().xrcSrqn(rmp)));
        same(
                "the cause",
                "SRQ 0x%x is an RMP".formatted(rmp),
                device.takeOne(CommandExecuted.class).cause());
    }

    private static void ignores(Rig rig, int uar, int offset, Flyweight<?> doorbell, String explanation) {
        rig.doorbell(uar, offset, Flyweights.bytes(doorbell));
        DoorbellIgnored event = Observed.of(rig).takeOne(DoorbellIgnored.class);
        that(
                (event.number() + " " + event.cause()).startsWith(explanation),
                "expected " + explanation + ", and the trace has " + event.summary());
    }
}
