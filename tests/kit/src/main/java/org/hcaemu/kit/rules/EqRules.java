package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.List;
import java.util.stream.IntStream;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigEq;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.eq.EqContext;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.eq.GenEqeIn;
import org.hcaemu.prm.wire.BthOperation;

@Chapter(
        id = "EQ",
        title = "Event queues and interrupts",
        needs = {})
public final class EqRules {
    private EqRules() {}

    @Holds(
            number = 1,
            steps = 12,
            says = "Events fill an EQ in order, with an owner value that starts at 0 and flips at each wrap.",
            evidence = "Linux's `mlx5_eq_get_eqe`")
    static void ownership(Rig rig, Choices any) {
        RigEq eq = new RigEq(rig, 0, context -> context.logEqSize(any.of(3, 4, 7)));
        while (any.step()) {
            List<Integer> sent = IntStream.range(0, any.from(1, eq.entries() / 4 + 3))
                    .map(i -> i + eq.consumer)
                    .boxed()
                    .toList();
            sent.forEach(number -> generate(rig, eq, number));
            same("the list of events", sent, eq.numbers(EventType.COMP));
        }
        EqContext seen = eq.query().eqContextEntry();
        same("producer_counter", eq.consumer, seen.producerCounter());
        same("consumer_counter", eq.consumer, seen.consumerCounter());
    }

    @Holds(
            number = 2,
            steps = 24,
            says = "An armed EQ raises its vector once, for the next event or at once for one that is "
                    + "unread, and is silent until it is armed again.",
            evidence = "Linux's handlers arm in `eq_update_ci`, and do not look at the ring afterwards")
    static void interrupts(Rig rig, Choices any) {
        int vector = any.from(0, 1);
        RigEq eq = new RigEq(rig, 0, context -> context.intr(vector));
        eq.doorbell(true);
        boolean armed = true;
        int unread = 0;
        while (any.step()) {
            switch (any.from(0, 3)) {
                case 0, 1 -> generate(rig, eq, unread++);
                case 2 -> {
                    same("the count of events", unread, eq.drain().size());
                    unread = 0;
                }
                default -> {
                    eq.doorbell(true);
                    armed = true;
                }
            }
            boolean due = armed && unread > 0;
            same("the list of vectors raised", due ? List.of(vector) : List.of(), rig.device.takeInterrupts());
            armed &= !due;
        }
    }

    @Holds(
            number = 3,
            needs = {"rc"},
            says = "An asynchronous event goes to the EQ whose mask has its type, and to no other.",
            evidence = "Linux keeps EQs for commands, for page requests and for the other events, each with its mask")
    static void masks(Rig rig, Choices any) {
        rig.events.destroy();
        RigEq drained = new RigEq(rig, 1L << EventType.SQ_DRAINED, context -> {});
        RigEq invalid = new RigEq(rig, 1L << EventType.WQ_INVAL_REQ_ERROR, context -> {});
        while (any.step()) {
            WirePeer peer = rig.peer();
            boolean drains = any.flag() && peer.qp.triesSqd();
            if (!drains) {
                peer.send(peer.request(BthOperation.SEND_LAST, any.bytes(4)));
            }
            (drains ? drained : invalid)
                    .expect(drains ? EventType.SQ_DRAINED : EventType.WQ_INVAL_REQ_ERROR, peer.qp.number);
            same(
                    "the count of events in other EQs",
                    0,
                    (drains ? invalid : drained).drain().size()
                            + rig.completions.drain().size());
        }
    }

    public static void generate(Rig rig, RigEq eq, int number) {
        GenEqeIn in = new GenEqeIn().allocate().eqNumber(eq.number);
        in.eqe().eventType(EventType.COMP).completion().cqNumber(number);
        rig.firmware.run(in);
    }
}
