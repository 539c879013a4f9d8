package org.hcaemu.device.fields;

import static org.hcaemu.device.fields.CommandSamples.cq;
import static org.hcaemu.device.fields.CommandSamples.quietly;
import static org.hcaemu.device.fields.CommandSamples.run;
import static org.hcaemu.device.fields.CommandSamples.start;

import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigSubnet;
import org.hcaemu.kit.rig.RigTags;
import org.hcaemu.kit.rig.RigUmem;
import org.hcaemu.prm.command.ModifyHcaVportContextIn;
import org.hcaemu.prm.command.QueryHcaVportContextIn;
import org.hcaemu.prm.command.QueryHcaVportGidIn;
import org.hcaemu.prm.register.MadIfcIn;
import org.hcaemu.prm.register.MadMethod;
import org.hcaemu.prm.wire.PortCapability;
import org.hcaemu.prm.wire.Smp;
import org.hcaemu.prm.wire.SubnetAttribute;
import org.hcaemu.prm.wqe.ArmRqIn;
import org.hcaemu.prm.wqe.ArmXrqIn;
import org.hcaemu.prm.wqe.CreateXrqIn;
import org.hcaemu.prm.wqe.CreateXrqOut;
import org.hcaemu.prm.wqe.DestroyXrqIn;
import org.hcaemu.prm.wqe.QueryXrqIn;
import org.hcaemu.prm.wqe.WqType;
import org.hcaemu.subnet.Mads;

/** The scripts for what only a function with an InfiniBand port has. */
final class InfinibandScripts {
    static final List<Consumer<Rig>> ALL = List.of(InfinibandScripts::port, InfinibandScripts::tags);

    private InfinibandScripts() {}

    private static void port(Rig rig) {
        start(rig);
        ModifyHcaVportContextIn capabilities = new ModifyHcaVportContextIn().allocate();
        capabilities.hcaVportContext().capMask1FieldSelect(PortCapability.IS_SM).capMask1(-1);
        run(rig, new QueryHcaVportContextIn().allocate(), capabilities, new QueryHcaVportGidIn().allocate());
        RigSubnet subnet = new RigSubnet(rig);
        quietly(rig, () -> subnet.setPort(info -> info.mKey(1).mKeyProtectBits(2)));
        MadIfcIn keyless = new MadIfcIn().allocate().opMod(1);
        new Smp()
                .wrap(keyless.buffer(), MadIfcIn.MAD_OFFSET)
                .copy(Mads.smp(MadMethod.GET, SubnetAttribute.PORT_INFO, 1));
        run(rig, keyless);
    }

    private static void tags(Rig rig) {
        start(rig);
        int xrq = new RigTags(rig, context -> {}).number;
        run(
                rig,
                new QueryXrqIn().allocate().xrqn(xrq),
                new ArmXrqIn().allocate().xrqn(xrq).lwm(1),
                new ArmRqIn().allocate().opMod(2).srqNumber(xrq).lwm(2));
        RigUmem umem = quietly(rig, () -> new RigUmem(rig));
        CreateXrqIn inUmem = new CreateXrqIn().allocate();
        inUmem.xrqContext()
                .topology(1)
                .cqn(cq(rig).number)
                .wq()
                .wqType(WqType.LINKED_LIST)
                .pd(rig.pd)
                .logWqStride(6)
                .wqUmemValid(true)
                .wqUmemId(umem.number)
                .dbrUmemValid(true)
                .dbrUmemId(umem.number);
        run(
                rig,
                new DestroyXrqIn()
                        .allocate()
                        .xrqn(rig.firmware.run(inUmem, new CreateXrqOut()).xrqn()));
    }
}
