package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;
import static org.hcaemu.kit.rig.Expect.within;

import java.util.LinkedHashMap;
import java.util.Map;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Expect;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.NotAdvertised;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigDeviceMemory;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.mkey.AllocMemicIn;
import org.hcaemu.prm.mkey.AllocMemicOut;
import org.hcaemu.prm.mkey.DeviceMemoryCapabilities;
import org.hcaemu.prm.mkey.MemicChange;
import org.hcaemu.prm.mkey.MemicOperation;

@Chapter(
        id = "DM",
        title = "Device memory",
        needs = {"rc", "device_memory"})
final class DeviceMemoryRules {
    private static final int UNIT = 64;
    private static final int PAGE = 4096;

    private DeviceMemoryRules() {}

    @Holds(
            number = 1,
            says = "An allocation lies, aligned, in the pages that the driver offers, and keeps its own bytes.",
            evidence = "Linux's `mlx5_cmd_alloc_memic`")
    static void placement(Rig rig, Choices any) {
        DeviceMemoryCapabilities window = RigDeviceMemory.capabilities(rig);
        Map<Integer, Integer> marks = new LinkedHashMap<>();
        for (long page = window.memicBarStartAddr(); any.step(); page += PAGE) {
            int size = UNIT * any.from(1, PAGE / UNIT);
            int alignment = any.from(0, Math.min(window.logMaxMemicAddrAlignment(), 6));
            long start = rig.firmware
                    .run(
                            new AllocMemicIn()
                                    .allocate()
                                    .rangeStartAddr(page)
                                    .rangeSize(PAGE)
                                    .memicSize(size)
                                    .logMemicAddrAlignment(alignment),
                            new AllocMemicOut())
                    .memicStartAddr();
            within("memic_start_addr", page, page + PAGE - size, start);
            same("its distance from an aligned place", 0, start % (UNIT << alignment));
            byte mark = (byte) marks.size();
            rig.device.store((int) start + size - Integer.BYTES, new byte[] {mark, 1, 1, mark});
            marks.put((int) start + size - Integer.BYTES, mark * 0x0100_0001 + 0x01_0100);
        }
        marks.forEach((offset, mark) -> same("an allocation's last dword", (int) mark, rig.device.load(offset)));
    }

    @Holds(
            number = 2,
            says = "A key on device memory is addressed from 0. WQEs and peers read through it "
                    + "what the processor stored, and the processor loads what they wrote.",
            evidence = "Linux's `mlx5_ib_reg_dm_mr`, and `ibv_rc_pingpong -j`")
    static void keys(Rig rig, Choices any) {
        RigDeviceMemory memory = new RigDeviceMemory(rig, PAGE + UNIT);
        int key = memory.key(UNIT, PAGE);
        RigQp qp = rig.pair();
        RigRegion region = rig.region();
        while (any.step()) {
            Extent host = region.any(Integer.BYTES * any.from(1, 80));
            int offset = Integer.BYTES * any.from(0, (PAGE - host.length()) / Integer.BYTES);
            Extent card = host.as(key, offset);
            qp.succeeds(any.flag() ? RawWqe.write(host, card) : RawWqe.read(host, card));
            same("the device memory", host.bytes(), memory.read(UNIT + offset, host.length()));
            byte[] stored = any.bytes(host.length());
            memory.write(UNIT + offset, stored);
            qp.succeeds(any.flag() ? RawWqe.write(card, host) : RawWqe.read(card, host));
            host.receives(stored);
            rig.checkMemory();
        }
        qp.fails(RawWqe.write(region.any(8).as(key, PAGE - 4), region.any(8)), CqeSyndrome.LOCAL_PROT_ERR);
    }

    @Holds(
            number = 3,
            once = true,
            says = "No more than `max_memic_size` is given out, and what is freed can be had again.",
            evidence = "rdma-core's `DMTest`")
    static void exhaustion(Rig rig, Choices any) {
        int all = RigDeviceMemory.capabilities(rig).maxMemicSize();
        RigDeviceMemory memory = new RigDeviceMemory(rig, all);
        Expect.refused("an allocation past max_memic_size", () -> new RigDeviceMemory(rig, UNIT));
        memory.free();
        new RigDeviceMemory(rig, all).free();
    }

    @Holds(
            number = 4,
            says = "A byte that is stored to the alias for increments is added to the memory's.",
            evidence = "rdma-core's `test_dm_atomic_ops`")
    static void increments(Rig rig, Choices any) {
        DeviceMemoryCapabilities page = RigDeviceMemory.capabilities(rig);
        if ((page.memicOperations() & 1 << MemicOperation.INCREMENT) == 0 || (page.memicIncrementSizes() & 1) == 0) {
            throw new NotAdvertised("memic_operations");
        }
        RigDeviceMemory memory = new RigDeviceMemory(rig, UNIT);
        byte[] model = any.bytes(UNIT);
        memory.write(0, model);
        int alias = memory.alias(MemicChange.ALLOC, MemicOperation.INCREMENT);
        that(alias != memory.start, "the alias is the memory itself");
        while (any.step()) {
            int at = any.from(0, UNIT - 1);
            byte[] addend = any.bytes(1);
            rig.device.store(alias + at, addend);
            model[at] += addend[0];
            same("the device memory", model, memory.read(0, UNIT));
        }
    }
}
