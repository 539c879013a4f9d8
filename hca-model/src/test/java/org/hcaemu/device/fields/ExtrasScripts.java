package org.hcaemu.device.fields;

import static org.hcaemu.device.fields.CommandSamples.quietly;
import static org.hcaemu.device.fields.CommandSamples.run;
import static org.hcaemu.device.fields.CommandSamples.start;

import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigDeviceMemory;
import org.hcaemu.kit.rig.RigEthernet;
import org.hcaemu.kit.rig.RigExtension;
import org.hcaemu.kit.rig.RigSendQueue;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.command.CreateGeneralObjectIn;
import org.hcaemu.prm.command.CreateGeneralObjectOut;
import org.hcaemu.prm.command.DestroyGeneralObjectIn;
import org.hcaemu.prm.command.GeneralObjectType;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.ethernet.ModifySqIn;
import org.hcaemu.prm.ethernet.SetPpRateLimitIn;
import org.hcaemu.prm.ethernet.SqChange;
import org.hcaemu.prm.mkey.AllocMemicIn;
import org.hcaemu.prm.mkey.MemicChange;
import org.hcaemu.prm.mkey.MemicOperation;
import org.hcaemu.wire.Route;

/** The scripts for device memory, reserved numbers, the extended transitions and pacing. */
final class ExtrasScripts {
    private ExtrasScripts() {}

    static void deviceMemory(Rig rig) {
        start(rig);
        quietly(rig, () -> new RigDeviceMemory(rig, 64));
        RigDeviceMemory memory = new RigDeviceMemory(rig, 128);
        memory.alias(MemicChange.ALLOC, MemicOperation.INCREMENT);
        memory.alias(MemicChange.DEALLOC, MemicOperation.INCREMENT);
        memory.free();
        // This one fills the range that it is offered.
        long window = quietly(rig, () -> RigDeviceMemory.capabilities(rig)).memicBarStartAddr();
        run(
                rig,
                new AllocMemicIn()
                        .allocate()
                        .rangeStartAddr(window + 4096)
                        .rangeSize(64)
                        .memicSize(64));
        run(
                rig,
                new AllocMemicIn()
                        .allocate()
                        .rangeStartAddr(window + 8193)
                        .rangeSize(127)
                        .memicSize(64));
    }

    static void reservedNumbers(Rig rig) {
        start(rig);
        int type = GeneralObjectType.RESERVED_QPN;
        int first = rig.firmware
                .run(new CreateGeneralObjectIn().allocate().objType(type).logObjRange(6), new CreateGeneralObjectOut())
                .objId();
        run(rig, new DestroyGeneralObjectIn().allocate().objType(type).objId(first));
    }

    static void transitions(Rig rig) {
        start(rig);
        WirePeer peer = quietly(rig, () -> {
            while (rig.port.network == Route.Network.GRH) {
                rig.port.setAddress(rig.port.index, Route.UNTAGGED);
            }
            return rig.peer();
        });
        RigExtension.setUdpPort(rig, peer.qp, 55_555);
    }

    static void pacing(Rig rig) {
        start(rig);
        SetPpRateLimitIn rate = new SetPpRateLimitIn().allocate().rateLimitIndex(2);
        rate.ctx().rateLimit(1000);
        run(rig, rate);
        RigSendQueue sq = quietly(rig, () -> new RigEthernet(rig).sq(rig.cq()));
        ModifySqIn in = new ModifySqIn()
                .allocate()
                .sqn(sq.number)
                .sqState(EthernetQueueState.RDY)
                .modifyBitmask(SqChange.RATE_LIMIT);
        in.ctx().state(EthernetQueueState.RDY).packetPacingRateLimitIndex(2);
        run(rig, in);
    }
}
