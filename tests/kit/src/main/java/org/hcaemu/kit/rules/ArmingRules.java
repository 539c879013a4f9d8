package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigEq;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.prm.cq.CqModifyField;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.wqe.WqeOpcode;

@Chapter(id = "ARM", title = "Arming and moderation")
final class ArmingRules {
    private ArmingRules() {}

    @Holds(
            number = 1,
            steps = 24,
            says = "A CQ raises one event for each request: for the next completion, or the next solicited "
                    + "one, past the consumer index that the request names.",
            evidence = "InfiniBand's Request Completion Notification; Linux's `mlx5e_cq_arm` is not followed by "
                    + "another poll")
    static void arming(Rig rig, Choices any) {
        RigQp sender = rig.pair();
        RigQp qp = sender.partner;
        Deque<Boolean> unread = new ArrayDeque<>();
        boolean wantsAny = false;
        boolean wantsSolicited = false;
        while (any.step()) {
            switch (any.from(0, 4)) {
                case 0, 1 -> {
                    boolean solicited = any.oneIn(3);
                    qp.rq.post(List.of());
                    sender.succeeds(new RawWqe(WqeOpcode.SEND).with(control -> control.se(solicited)));
                    unread.add(solicited);
                }
                case 2 -> {
                    for (int polls = any.from(0, unread.size()); polls > 0; polls--) {
                        same(
                                "the CQE's solicited bit",
                                unread.remove(),
                                qp.cq.next(CqeOpcode.RESP_SEND).solicited());
                    }
                }
                case 3 -> {
                    qp.cq.arm(true);
                    wantsSolicited = true;
                }
                default -> {
                    qp.cq.arm(false);
                    wantsAny = true;
                }
            }
            boolean due = (wantsAny && !unread.isEmpty()) || (wantsSolicited && unread.contains(true));
            qp.cq.expectEvent(rig.completions, due);
            wantsAny &= !due;
            wantsSolicited &= !due;
        }
    }

    @Holds(
            number = 2,
            says = "A request that repeats the sequence number of one that has fired raises no second event.",
            evidence = "Linux and rdma-core add one to `arm_sn` for each event that they handle, so the number "
                    + "tells a late request from a new one")
    static void sequence(Rig rig, Choices any) {
        RigQp qp = rig.looped(context -> {});
        while (any.step()) {
            qp.cq.arm(false);
            qp.succeeds(RawWqe.nop());
            for (int repeats = any.from(0, 2); repeats > 0; repeats--) {
                qp.cq.arm(false);
                qp.succeeds(RawWqe.nop());
            }
            qp.cq.expectEvent(rig.completions, true);
        }
    }

    @Holds(
            number = 3,
            says = "An error completion counts as solicited.",
            evidence =
                    "InfiniBand's definition of a solicited completion; 34 of 40 error CQEs from hardware have the bit")
    static void errorsAreSolicited(Rig rig, Choices any) {
        RigRegion region = rig.region(context -> context.lw(false).rw(false).a(false));
        while (any.step()) {
            RigQp sender = rig.pair();
            RigQp failing = any.flag() ? sender : sender.partner;
            failing.cq.arm(true);
            sender.partner.rq.post(region.any(8));
            sender.sq.run(RawWqe.send(region.any(8)));
            failing.cq.expectEvent(rig.completions, true);
        }
    }

    @Holds(
            number = 4,
            needs = "cq_moderation",
            says = "Moderation holds an event back until `cq_max_count` completions have come or `cq_period`"
                    + " microseconds have passed.",
            evidence = "Linux's `mlx5_core_modify_cq_moderation`, and `ibv_modify_cq`")
    static void moderation(Rig rig, Choices any) {
        int mode = rig.general.cqPeriodStartFromCqe() ? any.from(0, 1) : 0;
        RigQp qp = rig.looped(rig.cq(context -> context.cqPeriodMode(mode)), context -> {});
        RigCq cq = qp.cq;
        while (any.step()) {
            int count = any.from(2, 5);
            cq.context.cqMaxCount(count).cqPeriod(any.from(3000, 4000));
            cq.modify(CqModifyField.CQ_PERIOD | CqModifyField.CQ_MAX_COUNT);
            cq.arm(false);
            CqRules.nops(qp, count).forEach(qp::completes);
            cq.expectEvent(rig.completions, true);

            cq.arm(false);
            int first = any.from(1, count - 1);
            CqRules.nops(qp, first).forEach(qp::completes);
            cq.expectEvent(rig.completions, false);
            if (any.flag()) {
                CqRules.nops(qp, count - first).forEach(qp::completes);
            } else {
                rig.device.pass(TimeUnit.MICROSECONDS.toNanos(cq.context.cqPeriod()));
            }
            cq.expectEvent(rig.completions, true);
            rig.device.pass(TimeUnit.MILLISECONDS.toNanos(5));
            cq.expectEvent(rig.completions, false);
        }
    }

    @Holds(
            number = 5,
            needs = "cq_eq_remap",
            says = "A CQ's events go to the EQ that it was last given.",
            evidence = "`c_eqn` is among the fields that MODIFY_CQ can select in Linux's headers")
    static void remap(Rig rig, Choices any) {
        List<RigEq> eqs = List.of(rig.completions, new RigEq(rig, 0, context -> {}));
        RigQp qp = rig.looped(context -> {});
        while (any.step()) {
            RigEq eq = any.of(eqs);
            qp.cq.context.cEqnOrApuElement(eq.number);
            qp.cq.modify(CqModifyField.C_EQN);
            qp.cq.arm(false);
            qp.succeeds(RawWqe.nop());
            eqs.forEach(each -> qp.cq.expectEvent(each, each == eq));
            same(qp.cq.context, qp.cq.query(), "c_eqn_or_apu_element");
        }
    }

    @Holds(
            number = 6,
            says = "When a completion's interrupt is raised, its EQE and its CQE are in memory.",
            evidence = "Linux's interrupt handler reads the EQ, and then the CQ, once")
    static void wholeWay(Rig rig, Choices any) {
        RigQp qp = rig.looped(context -> {});
        while (any.step()) {
            rig.completions.doorbell(true);
            qp.cq.arm(false);
            int counter = qp.sq.run(RawWqe.nop());
            same("the list of vectors raised", List.of(rig.completions.context.intr()), rig.device.takeInterrupts());
            qp.cq.expectEvent(rig.completions, true);
            qp.completes(counter);
        }
    }
}
