package org.hcaemu.kit.rig;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.prm.eq.CreateEqIn;
import org.hcaemu.prm.eq.CreateEqOut;
import org.hcaemu.prm.eq.DestroyEqIn;
import org.hcaemu.prm.eq.EqContext;
import org.hcaemu.prm.eq.EqDoorbell;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.eq.QueryEqIn;
import org.hcaemu.prm.eq.QueryEqOut;
import org.hcaemu.prm.wqe.UarPage;

/** An EQ, as a driver has it. */
public final class RigEq {
    public final EqContext context = new EqContext().allocate();
    public final int number;
    public final PagedArea area;
    public int consumer;
    private final Rig rig;

    /** An EQ that takes the event types whose bits are set. */
    public RigEq(Rig rig, long mask, Consumer<EqContext> change) {
        this.rig = rig;
        change.accept(context.logEqSize(5).uarPage(rig.uar));
        area = rig.ring(Eqe.SIZE * entries());
        area.fill(Flyweights.bytes(new Eqe().allocate().owner(1)), entries());
        CreateEqIn in = new CreateEqIn().allocate().eventBitmask(0, mask);
        in.eqContextEntry().copy(context.logPageSize(area.logPage).pageOffset(area.pageOffset()));
        number = rig.firmware.run(in, area.pageList(), new CreateEqOut()).eqNumber();
    }

    public int entries() {
        return 1 << context.logEqSize();
    }

    public Eqe entry(int counter) {
        return Flyweights.over(area.read(counter % entries() * Eqe.SIZE, Eqe.SIZE), new Eqe());
    }

    /** Takes the entries that are software's, and tells the device nothing. */
    public List<Eqe> read() {
        List<Eqe> taken = new ArrayList<>();
        for (Eqe eqe = entry(consumer); eqe.owner() == consumer / entries() % 2; eqe = entry(++consumer)) {
            that(taken.size() <= entries(), "the EQ has events without end");
            taken.add(eqe);
        }
        return taken;
    }

    public List<Eqe> drain() {
        List<Eqe> taken = read();
        if (!taken.isEmpty()) {
            doorbell(false);
        }
        return taken;
    }

    /** Gives the device the consumer counter. */
    public void doorbell(boolean arm) {
        rig.device.note(arm ? "arm the EQ" : "update the EQ's consumer counter");
        EqDoorbell doorbell = new EqDoorbell().allocate().eqn(number).consumerIndex(consumer);
        rig.doorbell(
                context.uarPage(), arm ? UarPage.EQ_ARM_OFFSET : UarPage.EQ_UPDATE_OFFSET, Flyweights.bytes(doorbell));
    }

    /** Takes all events, and returns the numbers of the objects that those of this type name. */
    public List<Integer> numbers(int type) {
        return drain().stream()
                .filter(eqe -> eqe.eventType() == type)
                .map(RigEq::numberOf)
                .toList();
    }

    /** Takes all events. Those of this type must be for exactly these objects. */
    public void expect(int type, Integer... numbers) {
        same("the list of objects with an event " + EventType.nameOf(type), List.of(numbers), numbers(type));
    }

    public QueryEqOut query() {
        return rig.firmware.run(new QueryEqIn().allocate().eqNumber(number), new QueryEqOut());
    }

    public void destroy() {
        rig.firmware.run(new DestroyEqIn().allocate().eqNumber(number));
    }

    private static int numberOf(Eqe eqe) {
        return switch (eqe.eventType()) {
            case EventType.COMP -> eqe.completion().cqNumber();
            case EventType.CQ_ERROR -> eqe.cqError().cqn();
            default -> eqe.queue().qpnRqnSqn();
        };
    }
}
