package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.within;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.PagedArea;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CqStatus;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeFormat;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSize;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.InlineCqe;
import org.hcaemu.prm.eq.CqErrorSyndrome;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.RequesterScatter;
import org.hcaemu.prm.qp.ResponderScatter;
import org.hcaemu.prm.wqe.WqeOpcode;

@Chapter(id = "CQ", title = "Completion queues")
public final class CqRules {
    private CqRules() {}

    @Holds(
            number = 1,
            steps = 12,
            says = "Software sees each completion once and in order, in entries of 64 or 128 "
                    + "bytes whose owner value starts at 0 and flips at each wrap.",
            evidence = "`get_sw_cqe` in Linux and in rdma-core")
    static void ownership(Rig rig, Choices any) {
        int size =
                any.from(CqeSize.BYTES_64, rig.general.cqe128Always() ? CqeSize.BYTES_128_PADDED : CqeSize.BYTES_128);
        RigQp qp = rig.looped(
                rig.cq(context -> context.logCqSize(any.of(1, 2, 3, 7)).cqeSz(size)), context -> {});
        Deque<Integer> unread = new ArrayDeque<>();
        while (any.step()) {
            unread.addAll(nops(qp, any.from(0, Math.min(40, qp.cq.entries() - 1 - unread.size()))));
            for (int polls = any.from(0, unread.size()); polls > 0; polls--) {
                qp.completes(unread.remove());
            }
        }
        unread.forEach(qp::completes);
        qp.cq.expectEmpty();
    }

    @Holds(
            number = 2,
            says = "A CQ that overruns overwrites no unread entry; it gets status 9 and an error"
                    + " event, and the QPs that use it fail.",
            evidence = "InfiniBand's rule for CQ overflow; Linux's `cq_err_event_notifier`")
    static void overrun(Rig rig, Choices any) {
        while (any.step()) {
            RigCq cq = rig.cq(context -> context.logCqSize(any.from(1, 3)));
            RigQp qp = rig.looped(cq, context -> {});

            nops(qp, any.from(0, cq.entries() - 1)).forEach(qp::completes);
            List<Integer> posted = nops(qp, cq.entries() + any.from(1, 3));
            same("the CQ's status", CqStatus.CQ_OVERFLOW, cq.query().status());
            List<Eqe> errors = rig.events.drain().stream()
                    .filter(eqe -> eqe.eventType() == EventType.CQ_ERROR)
                    .toList();
            same("the count of CQ error events", 1, errors.size());
            same("the event's CQ", cq.number, errors.get(0).cqError().cqn());
            same(
                    "the event's syndrome",
                    CqErrorSyndrome.CQ_OVERRUN,
                    errors.get(0).cqError().syndrome());
            posted.subList(0, cq.entries() - 1).forEach(qp::completes);
            qp.expectState(QpState.ERR);
        }
    }

    @Holds(
            number = 3,
            needs = "cq_oi",
            says = "With `oi`, a CQ goes round whatever software has read.",
            evidence = "the Theseus driver sets it on both of its CQs")
    static void ignoresOverrun(Rig rig, Choices any) {
        RigCq cq = rig.cq(context -> context.logCqSize(any.from(1, 3)).oi(true));
        RigQp qp = rig.looped(cq, context -> {});
        while (any.step()) {
            nops(qp, any.from(1, 20));
            for (int counter = Math.max(0, qp.sq.producer - cq.entries()); counter < qp.sq.producer; counter++) {
                same("wqe_counter", counter, cq.entry(counter).wqeCounter());
                same(
                        "the owner value",
                        counter / cq.entries() % 2,
                        cq.entry(counter).owner());
            }
        }
        same("the CQ's status", CqStatus.OK, cq.query().status());
    }

    @Holds(
            number = 4,
            needs = "cq_oi",
            says = "A collapsed CQ, even of one entry, has the latest completion in its first "
                    + "entry and writes no other.",
            evidence = "the Theseus driver learns of sends from `wqe_counter` in such an entry")
    static void collapsed(Rig rig, Choices any) {
        RigCq cq = rig.cq(context -> context.logCqSize(any.from(0, 2)).cc(true).oi(true));
        RigQp qp = rig.looped(cq, context -> {});
        while (any.step()) {
            nops(qp, any.from(1, 9));
            same("wqe_counter", qp.sq.producer - 1L, cq.entry(0).wqeCounter());
            for (int i = 0; i < cq.entries(); i++) {
                same(
                        "the opcode of entry " + i,
                        i == 0 ? CqeOpcode.REQ : CqeOpcode.INVALID,
                        cq.entry(i).opcode());
            }
        }
    }

    @Holds(
            number = 5,
            needs = "cq_resize",
            says = "A resize ends the old ring with a resize CQE after the unread ones, and the "
                    + "counter goes on in the new ring.",
            evidence = "`copy_resize_cqes` in Linux")
    static void resize(Rig rig, Choices any) {
        RigCq cq = rig.cq(context -> context.logCqSize(3).cqeSz(any.from(0, 1)));
        RigQp qp = rig.looped(cq, context -> {});
        while (any.step()) {
            List<Integer> unread = nops(qp, any.from(0, 6));
            int logSize = any.of(3, 4, 7);
            PagedArea ring = cq.resize(logSize);
            unread.forEach(qp::completes);
            cq.next(CqeOpcode.RESIZE_CQ);
            cq.area = ring;
            cq.context.logCqSize(logSize);
            nops(qp, any.from(1, 7)).forEach(qp::completes);
            same(cq.context, cq.query(), "log_cq_size");
        }
    }

    @Holds(
            number = 6,
            needs = "cqe_version",
            says = "Each CQE carries its QP's `user_index`, in error too.",
            evidence = "rdma-core finds the QP by it; 11 hardware dumps have one")
    static void userIndex(Rig rig, Choices any) {
        RigRegion region = rig.region();
        while (any.step()) {
            int index = any.from(0, Wrapping.to24(-2));
            RigQp qp = rig.pair(context -> context.userIndex(index));
            int receive = qp.partner.rq.post(List.of());
            same("user_index", index, qp.succeeds(new RawWqe(WqeOpcode.SEND)).userIndex());
            same(
                    "user_index",
                    index,
                    qp.partner.receives(CqeOpcode.RESP_SEND, receive, 0).userIndex());
            receive = qp.rq.post(region.any(1));
            qp.toError();
            same(
                    "user_index",
                    index,
                    qp.receiveFails(receive, CqeSyndrome.WR_FLUSH_ERR).userIndex());
            same(
                    "user_index",
                    index,
                    qp.fails(RawWqe.nop(), CqeSyndrome.WR_FLUSH_ERR).userIndex());
        }
    }

    @Holds(
            number = 7,
            needs = "sctr_data_cqe",
            steps = 10,
            says = "With scatter to CQE, a message or a READ's response of up to 32 or 64 bytes "
                    + "is either in its buffer or in the CQE, whose format says which.",
            evidence = "rdma-core's `mlx5_copy_to_recv_wqe` and `mlx5_copy_to_send_wqe`")
    static void scatterToCqe(Rig rig, Choices any) {
        boolean large = any.flag();
        Supplier<RigQp> maker = () -> new RigQp(
                rig,
                rig.cq(context -> context.cqeSz(large ? CqeSize.BYTES_128 : CqeSize.BYTES_64)),
                context -> context.csRes(large ? ResponderScatter.UP_TO_64B : ResponderScatter.UP_TO_32B)
                        .csReq(large ? RequesterScatter.UP_TO_64B : RequesterScatter.UP_TO_32B));
        RigQp qp = rig.pair(maker.get(), maker.get());
        RigRegion source = rig.region();
        RigRegion sink = rig.region();
        while (any.step()) {
            Extent from = source.any(any.of(1, 32, 33, 64, 65, any.from(1, 64), qp.mtu() + 1));
            Extent to = sink.any(from.length());
            Cqe cqe;
            if (any.flag()) {
                cqe = qp.succeeds(RawWqe.read(from, to));
            } else {
                int counter = qp.partner.rq.post(to);
                qp.succeeds(RawWqe.send(from));
                cqe = qp.partner.receives(CqeOpcode.RESP_SEND, counter, from.length());
            }
            within("cqe_format", 0, large ? CqeFormat.INLINE_64 : CqeFormat.INLINE_32, cqe.cqeFormat());
            if (cqe.cqeFormat() == CqeFormat.NO_INLINE_DATA) {
                to.receives(from.bytes());
            } else {
                within(
                        "the length of data in a CQE",
                        0,
                        (long) cqe.cqeFormat() * InlineCqe.INLINE_DATA_COUNT,
                        from.length());
                int at = cqe.cqeFormat() == CqeFormat.INLINE_32 ? cqe.offset() : 0;
                same("the data in the CQE", from.bytes(), Flyweights.bytes(cqe.buffer(), at, from.length()));
            }
            rig.checkMemory();
        }
    }

    @Holds(
            number = 8,
            says = "QUERY_CQ's producer counter is the count of CQEs, and its consumer counter "
                    + "is not ahead of the doorbell record.",
            evidence = "Linux's `cqc` has both, which `rdma resource` dumps")
    static void counters(Rig rig, Choices any) {
        RigQp qp = rig.looped(context -> {});
        while (any.step()) {
            List<Integer> posted = nops(qp, any.from(1, 9));
            CqContext seen = qp.cq.query();
            same("producer_counter", qp.sq.producer, seen.producerCounter());
            within("consumer_counter", 0, qp.cq.consumer, seen.consumerCounter());
            posted.forEach(qp::completes);
        }
    }

    @Holds(
            number = 9,
            needs = "device_frequency_khz",
            says = "Timestamps count at the advertised frequency.",
            evidence = "Linux and rdma-core turn them into nanoseconds by `device_frequency_khz`")
    static void timestamps(Rig rig, Choices any) {
        RigQp qp = rig.looped(context -> {});
        long before = qp.succeeds(RawWqe.nop()).timestamp();
        while (any.step()) {
            long millis = any.from(10, 1000);
            rig.device.pass(TimeUnit.MILLISECONDS.toNanos(millis));
            long now = qp.succeeds(RawWqe.nop()).timestamp();
            long perMilli = rig.general.deviceFrequencyKhz();
            within("the ticks between two CQEs", millis * perMilli, (millis + 1) * perMilli, now - before);
            before = now;
        }
    }

    /** Runs signalled NOPs, and returns their counters. */
    public static List<Integer> nops(RigQp qp, int count) {
        List<Integer> counters = IntStream.range(0, count)
                .mapToObj(i -> qp.sq.post(RawWqe.nop()))
                .toList();
        if (count > 0) {
            qp.sq.ring();
        }
        return counters;
    }
}
