package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.refused;
import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigEq;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSrq;
import org.hcaemu.kit.rig.RigUmem;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.CreateUctxIn;
import org.hcaemu.prm.command.CreateUctxOut;
import org.hcaemu.prm.command.DeallocPdIn;
import org.hcaemu.prm.cq.CqModifyField;
import org.hcaemu.prm.mkey.QueryMkeyIn;
import org.hcaemu.prm.mkey.QueryMkeyOut;
import org.hcaemu.prm.qp.QpContext;

@Chapter(id = "OBJ", title = "Objects and their lifetimes")
final class LifetimeRules {
    /** An object in the model: what it uses, and how to destroy it. */
    private record Thing(String name, List<String> uses, Runnable destroy) {}

    private LifetimeRules() {}

    @Holds(
            number = 1,
            steps = 16,
            says = "Live objects of a kind have distinct numbers, one that nothing uses can be destroyed, "
                    + "and a PD or CQ that is in use can't.",
            evidence = "logs of DESTROY_CQ and DEALLOC_PD that fail with status 9 while a QP or another object is left")
    static void references(Rig rig, Choices any) {
        List<Thing> live = new ArrayList<>();
        while (any.step()) {
            if (live.isEmpty() || any.oneIn(6)) {
                for (Thing made : family(rig, any)) {
                    that(
                            live.stream().noneMatch(other -> other.name.equals(made.name)),
                            "there are two of " + made.name);
                    live.add(made);
                }
            }
            Thing thing = any.of(live);
            if (live.stream().noneMatch(other -> other.uses.contains(thing.name))) {
                thing.destroy.run();
                live.remove(thing);
            } else if (!thing.name.startsWith(
                    "SRQ")) { // Linux refuses that itself, so no log shows what firmware does.
                refused("the end of " + thing.name + ", which is in use", thing.destroy);
            }
        }
    }

    private static List<Thing> family(Rig rig, Choices any) {
        List<Thing> made = new ArrayList<>();
        int pd = rig.newPd();
        made.add(new Thing(
                "PD " + pd,
                List.of(),
                () -> rig.firmware.run(new DeallocPdIn().allocate().pd(pd))));
        RigCq sends = rig.cq();
        RigCq receives = rig.cq();
        made.add(new Thing("CQ " + sends.number, List.of(), sends::destroy));
        made.add(new Thing("CQ " + receives.number, List.of(), receives::destroy));
        int user = any.from(0, rig.general.logMaxRmp() > 0 ? 2 : 1);
        List<String> uses = new ArrayList<>(List.of("CQ " + sends.number, "CQ " + receives.number));
        Consumer<QpContext> change = context -> {};
        if (user == 0) {
            uses.add("PD " + pd);
            change = context -> context.pd(pd);
        } else if (user == 1) {
            RigRegion region = new RigRegion(rig, 1).register(context -> context.pd(pd));
            made.add(new Thing("key " + RigRegion.indexOf(region.key), List.of("PD " + pd), region::destroy));
        } else {
            RigSrq srq = RigSrq.rmp(rig, context -> context.wq().pd(pd));
            made.add(new Thing("SRQ " + srq.number, List.of("PD " + pd), srq::destroy));
            uses.add("SRQ " + srq.number);
            change = srq::serve;
        }
        RigQp qp = new RigQp(rig, sends, change.andThen(context -> context.cqnRcv(receives.number)));
        made.add(new Thing("QP " + qp.number, uses, qp::destroy));
        return made;
    }

    @Holds(
            number = 2,
            says = "A command for a CQ or QP that has been destroyed fails with status 9.",
            evidence = "logs of MODIFY_CQ and 2RST_QP that fail so")
    static void destroyed(Rig rig, Choices any) {
        while (any.step()) {
            RigQp qp = rig.qp(context -> {});
            qp.destroy();
            qp.cq.destroy();
            Runnable command = any.flag() ? qp::toReset : () -> qp.cq.modify(CqModifyField.CQ_PERIOD);
            same("the status", CommandStatus.BAD_RES_STATE_ERR, refused("a command for a destroyed object", command));
        }
    }

    @Holds(
            number = 3,
            says = "An object that names a destroyed PD or CQ, or has a service type that RoCE lacks, is not created.",
            evidence =
                    "a log of CREATE_QP that fails for its service type; InfiniBand's verbs refuse an invalid handle")
    static void badReferences(Rig rig, Choices any) {
        RigCq cq = rig.cq();
        RigCq gone = rig.cq();
        int pd = rig.newPd();
        gone.destroy();
        rig.firmware.run(new DeallocPdIn().allocate().pd(pd));
        while (any.step()) {
            switch (any.from(0, 4)) {
                case 0 -> refused("a QP in a destroyed PD", () -> new RigQp(rig, cq, context -> context.pd(pd)));
                case 1 ->
                    refused("a destroyed send CQ", () -> new RigQp(rig, cq, context -> context.cqnSnd(gone.number)));
                case 2 ->
                    refused("a destroyed receive CQ", () -> new RigQp(rig, cq, context -> context.cqnRcv(gone.number)));
                case 3 -> refused("a key in a destroyed PD", () -> rig.region(context -> context.pd(pd)));
                default -> refused("an unknown service type", () -> new RigQp(rig, cq, context -> context.st(0x7f)));
            }
        }
        cq.destroy();
    }

    @Holds(
            number = 4,
            says = "QUERY_CQ, QUERY_EQ and QUERY_MKEY give back what the object was created with.",
            evidence = "Linux's debugfs and `rdma resource` show these fields")
    static void queries(Rig rig, Choices any) {
        while (any.step()) {
            RigCq cq = rig.cq(context -> context.logCqSize(any.from(1, 8)));
            same(
                    cq.context,
                    cq.query(),
                    "status",
                    "log_cq_size",
                    "log_page_size",
                    "uar_page",
                    "c_eqn_or_apu_element",
                    "dbr_addr");
            RigEq eq = new RigEq(
                    rig, 0, context -> context.logEqSize(any.from(3, 8)).intr(any.from(0, 1)));
            same(eq.context, eq.query().eqContextEntry(), "status", "log_eq_size", "log_page_size", "uar_page", "intr");
            eq.destroy();
            RigRegion region = new RigRegion(rig, any.from(1, 9000))
                    .register(context -> context.rr(any.flag()).rw(any.flag()));
            QueryMkeyOut key = rig.firmware.run(
                    new QueryMkeyIn().allocate().mkeyIndex(RigRegion.indexOf(region.key)), new QueryMkeyOut());
            same(
                    region.context,
                    key.memoryKeyMkeyEntry(),
                    "free",
                    "pd",
                    "start_addr",
                    "len",
                    "rr",
                    "rw",
                    "lw",
                    "mkey_7_0");
        }
    }

    @Holds(
            number = 5,
            needs = {"log_max_uctx", "log_max_umem"},
            says = "A CQ, a QP, their doorbell records and a key work at any offset of a UMEM, and not past its end.",
            evidence = "rdma-core's DEVX tests build their queues so")
    static void umems(Rig rig, Choices any) {
        rig.firmware.uid = rig.firmware
                .run(new CreateUctxIn().allocate(), new CreateUctxOut())
                .uid();
        rig.pd = rig.newPd();
        rig.uar = rig.newUar();
        RigUmem umem = new RigUmem(rig);
        RigRegion source = rig.region();
        RigRegion memory = new RigRegion(rig, RigRegion.USUAL_BYTES);
        RigUmem backing = new RigUmem(rig, memory.area);
        RigQp qp = umem.looped();
        while (any.step()) {
            Extent whole = memory.any(any.from(1, 9000));
            Extent to = whole.as(
                    backing.key(whole.address(), memory.offsetInArea(whole.offset()), whole.length()), whole.address());
            Extent from = source.any(to.length());
            qp.succeeds(RawWqe.write(from, to));
            to.receives(from.bytes());
            refused(
                    "a key past the end of its UMEM",
                    () -> backing.key(0, backing.length() - to.length() + 1, to.length()));
        }
    }
}
