package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.refused;
import static org.hcaemu.kit.rig.Expect.same;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.Init2initQpIn;
import org.hcaemu.prm.qp.Init2rtrQpIn;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpOptionalParameter;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.Rst2initQpIn;
import org.hcaemu.prm.qp.Rtr2rtsQpIn;
import org.hcaemu.prm.qp.Rts2rtsQpIn;
import org.hcaemu.prm.qp.Sqd2rtsQpIn;
import org.hcaemu.prm.qp.Sqerr2rtsQpIn;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wqe.WqeOpcode;

@Chapter(id = "QP", title = "QP states")
final class QpStateRules {
    private record Transition(Supplier<Flyweight<?>> command, int from, int to) {}

    private static final List<Transition> TRANSITIONS = List.of(
            new Transition(Rst2initQpIn::new, QpState.RST, QpState.INIT),
            new Transition(Init2rtrQpIn::new, QpState.INIT, QpState.RTR),
            new Transition(Rtr2rtsQpIn::new, QpState.RTR, QpState.RTS),
            new Transition(Init2initQpIn::new, QpState.INIT, QpState.INIT),
            new Transition(Rts2rtsQpIn::new, QpState.RTS, QpState.RTS),
            new Transition(Sqd2rtsQpIn::new, QpState.SQD, QpState.RTS),
            new Transition(Sqerr2rtsQpIn::new, QpState.SQER, QpState.RTS));

    private QpStateRules() {}

    @Holds(
            number = 1,
            steps = 24,
            says = "A transition works from its own state alone, and one that fails changes nothing; any "
                    + "state leads to reset and to error.",
            evidence = "InfiniBand's QP state diagram, which Linux's `optab` follows")
    static void stateMachine(Rig rig, Choices any) {
        RigQp qp = new WirePeer(rig, rig.qp(context -> {})).qp;
        int state = QpState.RST;
        while (any.step()) {
            int from = state;
            List<Transition> legal = TRANSITIONS.stream()
                    .filter(transition -> transition.from == from)
                    .toList();
            Transition next = any.of(legal.isEmpty() || any.oneIn(3) ? TRANSITIONS : legal);
            if (any.oneIn(8)) {
                qp.toReset();
                state = QpState.RST;
            } else if (any.oneIn(10) && state != QpState.RST) {
                qp.toError();
                state = QpState.ERR;
            } else if (any.flag() && state == QpState.RTS) {
                state = qp.triesSqd() ? QpState.SQD : state;
            } else if (next.from == state) {
                qp.modify(next.command.get(), 0);
                state = next.to;
            } else {
                refused(
                        "a transition from " + QpState.nameOf(next.from) + " in " + QpState.nameOf(state),
                        () -> qp.modify(next.command.get(), 0));
            }
            qp.expectState(state);
        }
    }

    @Holds(
            number = 2,
            says = "QUERY_QP shows what the transitions have set, and the PSNs as traffic has moved them.",
            evidence = "Linux's `query_qp_attr`, which `ibv_query_qp` ends in")
    static void query(Rig rig, Choices any) {
        RigRegion region = rig.region();
        RigQp qp = rig.qp(context -> {});
        qp.context
                .mtu(any.from(1, 5))
                .retryCount(any.from(0, 7))
                .rnrRetry(any.from(0, 7))
                .minRnrNak(any.from(0, 31))
                .rre(any.flag())
                .rae(false)
                .logSraMax(any.from(0, qp.context.logSraMax()))
                .logRraMax(any.from(0, qp.context.logRraMax()))
                .primaryAddressPath()
                .ackTimeout(any.from(RetryRules.LEAST_TIMEOUT, 31))
                .hopLimit(any.from(1, 0xff));
        rig.pair(qp, rig.qp(context -> {}));
        while (any.step()) {
            same(
                    qp.context,
                    qp.query(),
                    "mtu",
                    "remote_qpn",
                    "retry_count",
                    "rnr_retry",
                    "min_rnr_nak",
                    "rre",
                    "rwe",
                    "rae",
                    "log_sra_max",
                    "log_rra_max",
                    "next_send_psn",
                    "next_rcv_psn",
                    "primary_address_path.ack_timeout",
                    "primary_address_path.hop_limit",
                    "primary_address_path.rmac",
                    "primary_address_path.rlid",
                    "primary_address_path.vhca_port_num");
            Extent both = region.any(any.length(qp.mtu(), RigRegion.LONGEST));
            qp.succeeds(RawWqe.write(both, both));
            qp.context.nextSendPsn(Wrapping.to24(qp.context.nextSendPsn() + qp.packets(both.length())));
            same(
                    "the partner's next_rcv_psn",
                    qp.context.nextSendPsn(),
                    qp.partner.query().nextRcvPsn());
        }
    }

    @Holds(
            number = 3,
            says = "A transition takes the optional fields that its mask names, and no others.",
            evidence = "Linux's `opt_mask` table, and `ib_mask_to_mlx5_opt`")
    static void optionalFields(Rig rig, Choices any) {
        RigQp qp = rig.peer().qp;
        QpContext model = new QpContext().allocate().copy(qp.context);
        List<String> names = List.of("rre", "rwe", "rae", "min_rnr_nak");
        int[] bits = {
            QpOptionalParameter.RRE, QpOptionalParameter.RWE, QpOptionalParameter.RAE, QpOptionalParameter.RNR_TIMEOUT
        };
        while (any.step()) {
            qp.context
                    .rre(any.flag())
                    .rwe(any.flag())
                    .rae(rig.general.atomic() && any.flag())
                    .minRnrNak(any.from(0, 31));
            int mask = 0;
            for (int i = 0; i < bits.length; i++) {
                if (any.flag()) {
                    mask |= bits[i];
                    Flyweights.set(model, names.get(i), Flyweights.get(qp.context, names.get(i)));
                }
            }
            same(model, qp.modify(new Rts2rtsQpIn(), mask).query(), names.toArray(String[]::new));
        }
    }

    @Holds(
            number = 4,
            says = "A reset drops all WQEs without CQEs and stops the timers, and the rings then start again at 0.",
            evidence = "Linux and rdma-core zero their counters and the doorbell record on that transition")
    static void reset(Rig rig, Choices any) {
        RigRegion region = rig.region();
        RigQp qp = rig.qp(context -> context.primaryAddressPath().ackTimeout(12));
        while (any.step()) {
            WirePeer peer = new WirePeer(rig, qp);
            qp.toRts().succeeds(RawWqe.nop());
            qp.rq.post(List.of());
            qp.rq.post(region.any(8));
            peer.send(peer.request(BthOperation.SEND_ONLY, new byte[0]));
            qp.receives(CqeOpcode.RESP_SEND, 0, 0);
            peer.expectAnswer(AethSyndrome.ACK, peer.psn - 1);
            int pending = qp.sq.run(RawWqe.send(region.any(8)));
            peer.takeNew(1);
            if (any.flag()) {
                qp.toError();
                Set<Integer> flushed = new HashSet<>();
                for (Cqe cqe = qp.cq.read(); cqe != null; cqe = qp.cq.read()) {
                    flushed.add(cqe.opcode() << Short.SIZE | cqe.wqeCounter());
                }
                same(
                        "the set of flushed WQEs",
                        Set.of(CqeOpcode.REQ_ERR << Short.SIZE | pending, CqeOpcode.RESP_ERR << Short.SIZE | 1),
                        flushed);
            }
            qp.toReset();
            rig.device.pass(TimeUnit.SECONDS.toNanos(1));
            qp.cq.expectEmpty();
            peer.expectSilence();
        }
    }

    @Holds(
            number = 5,
            says = "A draining QP finishes the WQEs that it has started and then raises an event; those "
                    + "posted meanwhile wait for RTS.",
            evidence =
                    "InfiniBand's SQD state; skipped where RTS2SQD_QP, which Linux never sends, is an unknown opcode")
    static void drain(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        RigQp qp = peer.qp;
        while (any.step()) {
            int started = qp.sq.run(new RawWqe(WqeOpcode.SEND));
            peer.takeNew(1);
            qp.toSqd();
            boolean postsEarly = any.flag();
            int waiting = postsEarly ? qp.sq.run(new RawWqe(WqeOpcode.SEND)) : 0;
            qp.expectState(QpState.SQ_DRAINING);
            rig.events.expect(EventType.SQ_DRAINED);
            peer.acknowledge(peer.devicePsn - 1);
            qp.completes(started);
            rig.events.expect(EventType.SQ_DRAINED, qp.number);
            waiting = postsEarly ? waiting : qp.sq.run(new RawWqe(WqeOpcode.SEND));
            qp.expectState(QpState.SQD);
            peer.expectSilence();
            qp.modify(new Sqd2rtsQpIn(), 0);
            peer.acknowledge(peer.takeNew(1).get(0).psn);
            qp.completes(waiting);
        }
    }

    @Holds(
            number = 6,
            says = "A QP takes no packet before RTR, in error or after its end; the first in RTR raises one "
                    + "event that communication is established.",
            evidence = "InfiniBand's QP states; Linux's connection manager waits for that event")
    static void established(Rig rig, Choices any) {
        RigRegion region = rig.region();
        while (any.step()) {
            WirePeer peer = new WirePeer(rig, rig.qp(context -> {}));
            RigQp qp = peer.qp;
            int stage = any.from(0, 5);
            switch (stage) {
                case 0 -> qp.toRtr();
                case 1 -> qp.toRts();
                case 2 -> qp.toInit();
                case 3 -> qp.toRts().toError();
                case 4 -> qp.toRts().toReset();
                default -> qp.toRts().destroy();
            }
            for (int i = 0; i < 2; i++) {
                Extent to = region.any(4);
                byte[] bytes = any.bytes(4);
                peer.send(peer.request(BthOperation.WRITE_ONLY, to, bytes));
                if (stage <= 1) {
                    to.receives(bytes);
                    peer.expectAnswer(AethSyndrome.ACK, peer.psn - 1);
                }
            }
            peer.expectSilence();
            same(
                    "the list of QPs that were established",
                    stage == 0 ? List.of(qp.number) : List.of(),
                    rig.events.numbers(EventType.COMM_EST));
        }
    }
}
