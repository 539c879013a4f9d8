package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.List;
import java.util.stream.IntStream;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCommand;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeFormat;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.wqe.WqeOpcode;

@Chapter(id = "ERR", title = "Errors and flushes")
final class ErrorRules {
    private ErrorRules() {}

    @Holds(
            number = 1,
            says = "WQEs before a bad one complete; it gets an error CQE, signalled or not; all after it are"
                    + " flushed in order, and have no effect.",
            evidence = "InfiniBand's error state; a card's error CQE and the next WQE's flush: "
                    + "https://git.kernel.org/linus/c326f9c68921e2f14dfcecb2f6b4216313d50248")
    static void flush(Rig rig, Choices any) {
        RigRegion source = rig.region();
        RigRegion sink = rig.region();
        while (any.step()) {
            RigQp qp = rig.pair();
            Extent from = source.any(any.from(1, 2000));
            Extent to = sink.any(from.length());
            int good = qp.sq.post(RawWqe.write(from, to));
            to.receives(from.bytes());
            int bad = qp.sq.post(
                    RawWqe.write(from.as(from.key() ^ 1, from.address()), to).signalled(any.flag()));
            List<Integer> later = IntStream.range(0, any.from(0, 20))
                    .mapToObj(i -> qp.sq.post(new RawWqe(WqeOpcode.RDMA_WRITE)
                            .remote(to)
                            .inline(any.bytes(any.from(1, 90)))
                            .signalled(any.flag())))
                    .toList();
            qp.sq.ring();
            qp.completes(good);
            qp.fails(bad, CqeSyndrome.LOCAL_PROT_ERR);
            later.forEach(counter -> qp.fails(counter, CqeSyndrome.WR_FLUSH_ERR));
            qp.cq.expectEmpty();
            qp.expectState(QpState.ERR);
            qp.partner.expectState(QpState.RTS);
        }
        rig.counters.counted("req_cqe_error");
    }

    @Holds(
            number = 2,
            steps = 10,
            says = "In the error state, the receive WQEs and all WQEs that are posted later are flushed.",
            evidence = "Linux's `mlx5_ib_drain_sq` and `mlx5_ib_drain_rq` post one more WQE and wait for it")
    static void postedInError(Rig rig, Choices any) {
        RigRegion region = rig.region();
        RigQp qp = rig.pair();
        List<Integer> waiting = IntStream.range(0, any.from(0, 30))
                .mapToObj(i -> qp.rq.post(region.any(8)))
                .toList();
        qp.toError();
        waiting.forEach(counter -> qp.receiveFails(counter, CqeSyndrome.WR_FLUSH_ERR));
        while (any.step()) {
            if (any.flag()) {
                qp.fails(RawWqe.send(region.any(8)).signalled(any.flag()), CqeSyndrome.WR_FLUSH_ERR);
                rig.counters.counted("req_cqe_flush_error");
            } else {
                int counter = qp.rq.post(region.any(8));
                rig.settle();
                qp.receiveFails(counter, CqeSyndrome.WR_FLUSH_ERR);
                rig.counters.counted("resp_cqe_flush_error");
            }
            qp.cq.expectEmpty();
        }
    }

    @Holds(
            number = 3,
            says = "A WQE with an unknown opcode fails with a local QP operation error.",
            evidence = "a card's CQE for garbage in place of a control segment: "
                    + "https://git.kernel.org/linus/c326f9c68921e2f14dfcecb2f6b4216313d50248")
    static void malformed(Rig rig, Choices any) {
        while (any.step()) {
            RigQp qp = rig.pair();
            qp.fails(new RawWqe(any.from(0x40, 0xfd)), CqeSyndrome.LOCAL_QP_OP_ERR);
            qp.expectState(QpState.ERR);
        }
    }

    @Holds(
            number = 4,
            says = "A SEND that is longer than its receive WQE fails that with a length error, and itself as"
                    + " an invalid request; nothing is written past the buffer.",
            evidence = "InfiniBand's length check; hardware dumps of SENDs with syndrome 0x12")
    static void tooLong(Rig rig, Choices any) {
        RigRegion source = rig.region();
        RigRegion sink = rig.region();
        while (any.step()) {
            RigQp qp = rig.pair();
            Extent buffer = sink.any(any.length(qp.mtu(), RigRegion.LONGEST));
            int counter = qp.partner.rq.post(buffer);
            int next = qp.partner.rq.post(sink.any(8));
            qp.fails(RawWqe.send(source.any(buffer.length() + any.of(1, 500))), CqeSyndrome.REMOTE_INVAL_REQ_ERR);
            qp.partner.receiveFails(counter, CqeSyndrome.LOCAL_LENGTH_ERR);
            qp.partner.receiveFails(next, CqeSyndrome.WR_FLUSH_ERR);
            buffer.undefined();
        }
        rig.counters.counted("resp_local_length_error", "resp_cqe_error", "req_remote_invalid_request");
    }

    @Holds(
            number = 5,
            says = "A message that is longer than `log_msg_max` allows fails with a local length error; a "
                    + "byte count of 0 stands for 2 GiB, and so fails too.",
            evidence = "InfiniBand's local length error; rdma-core leaves out pieces of no bytes")
    static void overLimit(Rig rig, Choices any) {
        RigRegion region = rig.region();
        while (any.step()) {
            int limit = 1 << any.from(12, 13);
            RigQp qp = rig.pair(context -> context.logMsgMax(Integer.numberOfTrailingZeros(limit)));
            qp.succeeds(RawWqe.write(region.at(0, limit), region.at(0, limit)));
            Extent over = region.at(0, any.flag() ? limit + 1 : 0);
            // No key here has 2 GiB, and either check may come first.
            qp.failsWithAny(
                    new RawWqe(WqeOpcode.RDMA_WRITE).remote(over).add(over.segment()),
                    over.length() == 0
                            ? List.of(CqeSyndrome.LOCAL_LENGTH_ERR, CqeSyndrome.LOCAL_PROT_ERR)
                            : List.of(CqeSyndrome.LOCAL_LENGTH_ERR));
        }
    }

    @Holds(
            number = 6,
            says = "A requester's error CQE has zeros outside its fields, and the XOR of its bytes and of "
                    + "its number in the CQ is 0xff.",
            evidence = "33 of 33 such dumps from hardware for the zeros, and the 5 whose number is known for the"
                    + " signature")
    static void errorCqeBytes(Rig rig, Choices any) {
        RigQp qp = rig.looped(context -> {});
        CqRules.nops(qp, any.from(0, 40)).forEach(qp::completes);
        qp.toError();
        while (any.step()) {
            ErrorCqe cqe = qp.fails(RawWqe.nop(), CqeSyndrome.WR_FLUSH_ERR);
            same("the number that the signature stands for", qp.cq.consumer - 1L, RigCommand.check(cqe, 0));
            same("cqe_format", CqeFormat.NO_INLINE_DATA, cqe.cqeFormat());
            for (Field field : cqe.structure().fields()) {
                Flyweights.set(cqe, field.name(), 0);
            }
            same("the CQE without its fields", new byte[Cqe.SIZE], Flyweights.bytes(cqe));
        }
    }
}
