package org.hcaemu.kit.storm;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.bus.Mmio;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigDeviceMemory;
import org.hcaemu.kit.rig.RigExtension;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.prm.command.CreateGeneralObjectIn;
import org.hcaemu.prm.command.CreateGeneralObjectOut;
import org.hcaemu.prm.command.DestroyGeneralObjectIn;
import org.hcaemu.prm.command.GeneralObjectType;
import org.hcaemu.prm.ethernet.SetPpRateLimitIn;

/** Device memory, copies, reserved numbers and rates. The command storm spoils and repeats what this sends. */
final class ExtrasStorm {
    private static final int KEPT = 4;

    private final Rig rig;
    private final Mangler mangler;
    private final KeyStorm keys;
    private final Mmio bar;
    private final List<RigDeviceMemory> memories = new ArrayList<>();
    private final List<Integer> places = new ArrayList<>();
    private final RigQp qp;

    ExtrasStorm(Rig rig, Mangler mangler, KeyStorm keys, Mmio bar) {
        this.rig = rig;
        this.mangler = mangler;
        this.keys = keys;
        this.bar = bar;
        qp = RigExtension.copying(rig, new RigQp(rig, rig.cq(context -> context.oi(true)), context -> {}));
        allocate();
    }

    void strike() {
        RigDeviceMemory memory = mangler.oneOf(memories);
        switch (mangler.random.nextInt(10)) {
            case 0 -> allocate();
            case 1 -> places.add(memory.alias(mangler.random.nextInt(2), mangler.random.nextInt(2)));
            case 2 -> reserve();
            case 3 -> setRate();
            case 4 -> RigExtension.copying(rig, qp.toReset());
            case 5 -> RigExtension.setUdpPort(rig, qp, (int) mangler.near(0xc000, Short.SIZE));
            case 6, 7 -> copy();
            default -> access(mangler.oneOf(places));
        }
    }

    private void allocate() {
        if (memories.size() > KEPT) {
            memories.remove(0).free();
        }
        RigDeviceMemory memory = new RigDeviceMemory(rig, 64 * mangler.random.nextInt(1, 100));
        memories.add(memory);
        places.add(memory.start);
        mangler.learn(memory.start);
        if (mangler.oneIn(2) || memories.size() == 1) {
            keys.add(memory.key(0, memory.length));
        }
    }

    /** An alias that was unmapped has the place 0, where writes would reset the adapter. */
    private void access(int place) {
        if (place != 0) {
            long offset = (long) place + mangler.random.nextInt(7000);
            bar.write(offset, 1 << mangler.random.nextInt(4), bar.read(offset, 1 << mangler.random.nextInt(4)) + 1);
        }
    }

    private void copy() {
        int length = mangler.random.nextInt(1, mangler.oneIn(2) ? 64 : RigRegion.LONGEST);
        byte[] wqe = RigExtension.copy(extent(length), extent(length), keys.extent(64))
                .bytes(qp.sq.producer, qp.number);
        qp.sq.post(mangler.scribble(wqe, 0, mangler.oneIn(4) ? 1 : 0));
        qp.sq.ring();
    }

    /** Keys on device memory are addressed from 0. */
    private Extent extent(int length) {
        Extent extent = keys.extent(length);
        return extent.key() == keys.region.key ? extent : extent.as(extent.key(), mangler.random.nextInt(64));
    }

    private void reserve() {
        int type = GeneralObjectType.RESERVED_QPN;
        int first = rig.firmware
                .run(
                        new CreateGeneralObjectIn().allocate().objType(type).logObjRange(mangler.random.nextInt(5, 14)),
                        new CreateGeneralObjectOut())
                .objId();
        mangler.learn(first);
        if (mangler.oneIn(2)) {
            rig.firmware.run(
                    new DestroyGeneralObjectIn().allocate().objType(type).objId(first));
        }
    }

    /** The Ethernet storm's SQs name entry 1. */
    private void setRate() {
        SetPpRateLimitIn in = new SetPpRateLimitIn().allocate().rateLimitIndex(1);
        mangler.spoil(in.ctx().rateLimit(1L << mangler.random.nextInt(27)), mangler.random.nextInt(3));
        rig.firmware.run(in);
    }
}
