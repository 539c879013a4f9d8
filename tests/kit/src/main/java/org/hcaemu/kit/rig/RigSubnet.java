package org.hcaemu.kit.rig;

import static org.hcaemu.kit.rig.Expect.same;

import java.nio.ByteOrder;
import java.util.function.Consumer;
import org.hcaemu.prm.command.HcaVportContext;
import org.hcaemu.prm.command.QueryHcaVportContextIn;
import org.hcaemu.prm.command.QueryHcaVportContextOut;
import org.hcaemu.prm.register.MadIfcIn;
import org.hcaemu.prm.register.MadIfcOut;
import org.hcaemu.prm.register.MadMethod;
import org.hcaemu.prm.register.MadStatus;
import org.hcaemu.prm.wire.PortInfo;
import org.hcaemu.prm.wire.PortState;
import org.hcaemu.prm.wire.Smp;
import org.hcaemu.prm.wire.SubnetAttribute;
import org.hcaemu.subnet.Mads;

/** A subnet manager that runs on the function's own host, and reaches its port by MAD_IFC. */
public final class RigSubnet {
    private final Rig rig;

    public RigSubnet(Rig rig) {
        this.rig = rig;
    }

    public HcaVportContext query() {
        return rig.firmware
                .run(new QueryHcaVportContextIn().allocate(), new QueryHcaVportContextOut())
                .hcaVportContext();
    }

    /** Hands an SMP to the port's agent, and returns its response. */
    public Smp ask(Smp request) {
        MadIfcIn in = new MadIfcIn().allocate().port(1);
        new Smp().wrap(in.buffer(), MadIfcIn.MAD_OFFSET).copy(request);
        return new Smp().wrap(rig.firmware.run(in, new MadIfcOut()).buffer(), MadIfcOut.RESPONSE_MAD_PACKET_OFFSET);
    }

    /** Reads PortInfo, changes it and sets it. Returns the {@link MadStatus}. */
    public int setPort(Consumer<PortInfo> change) {
        Smp set = Mads.smp(MadMethod.SET, SubnetAttribute.PORT_INFO, 1);
        change.accept(Mads.valueOf(set, new PortInfo())
                .copy(Mads.valueOf(ask(Mads.smp(MadMethod.GET, SubnetAttribute.PORT_INFO, 1)), new PortInfo()))
                .portState(0)
                .portPhysicalState(0));
        return ask(set).status();
    }

    /** Sets the first entries of the partition table. */
    public void setPartitions(int... pkeys) {
        Smp set = Mads.smp(MadMethod.SET, SubnetAttribute.PKEY_TABLE, 0);
        for (int i = 0; i < pkeys.length; i++) {
            set.mutableBuffer().putChar(Smp.DATA_OFFSET + i * Character.BYTES, (char) pkeys[i], ByteOrder.BIG_ENDIAN);
        }
        same("the status of setting the P_Keys", MadStatus.OK, ask(set).status());
    }

    /** Takes the port from INIT to ACTIVE, and drains the events of that. */
    void activate(long prefix, int lid) {
        for (int state : new int[] {PortState.ARMED, PortState.ACTIVE}) {
            same(
                    "the status of setting the port " + PortState.nameOf(state),
                    MadStatus.OK,
                    setPort(info -> info.gidPrefix(prefix).lid(lid).portState(state)));
        }
        rig.events.drain();
        rig.device.takeInterrupts();
    }
}
