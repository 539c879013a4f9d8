package org.hcaemu.kit.storm;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.command.NopIn;
import org.hcaemu.prm.qp.QpContext;

/** A QP with a PD, a UAR and memory of its own, which the storm never names. It must work throughout. */
final class Bystander {
    private static final int PATIENCE = 100_000;

    final RigQp qp;
    final int uar;
    private final Rig rig;
    private final StormDevice device;
    private final RigRegion region;
    private final int pd;

    Bystander(Rig rig, StormDevice device) {
        this.rig = rig;
        this.device = device;
        device.guardIsOpen = true;
        rig.pageObserver = (address, size) -> device.give(address, size, true);
        pd = rig.newPd();
        uar = rig.newUar();
        region = new RigRegion(rig, 1024).register(context -> context.pd(pd));
        qp = rig.looped(
                rig.cq(context -> context.uarPage(uar)),
                context -> context.pd(pd).uarPage(uar).primaryAddressPath().fl(true));
        rig.pageObserver = (address, size) -> device.give(address, size, false);
        check();
    }

    /** Whether a command would reach its objects, as it rightly could. */
    boolean isNamedIn(byte[] input, List<Field> fields) {
        UnsafeBuffer buffer = new UnsafeBuffer(input);
        for (Field field : fields) {
            String name = field.name();
            boolean inside = field.bitOffset() + field.bitWidth() <= input.length * Byte.SIZE;
            long number = name.endsWith("qpn")
                    ? qp.number
                    : name.contains("cqn")
                            ? qp.cq.number
                            : name.endsWith("pd")
                                    ? pd
                                    : name.endsWith("mkey_index") ? RigRegion.indexOf(region.key) : -1;
            if (number >= 0 && inside && field.get(buffer, 0) == number) {
                return true;
            }
        }
        return false;
    }

    boolean owns(QpContext context) {
        return context.pd() == pd || context.cqnSnd() == qp.cq.number || context.cqnRcv() == qp.cq.number;
    }

    void check() {
        device.guardIsOpen = true;
        Extent from = region.at(0, rig.any.from(1, 512));
        Extent to = region.at(512, from.length());
        int counter = qp.sq.run(RawWqe.write(from.holding(rig.any.bytes(from.length())), to));
        for (int i = 0; i < PATIENCE && qp.cq.peek() == null; i++) {
            rig.settle();
        }
        qp.completes(counter);
        same("what the bystander has written", from.bytes(), to.undefined());
        rig.firmware.run(new NopIn().allocate());
        device.guardIsOpen = false;
    }
}
