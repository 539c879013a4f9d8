package org.hcaemu.device.port;

import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.register.InfinibandCounters;
import org.hcaemu.prm.register.MadClass;
import org.hcaemu.prm.register.MadIfcIn;
import org.hcaemu.prm.register.MadIfcOut;
import org.hcaemu.prm.register.PerformanceMad;
import org.hcaemu.prm.register.PortCountersAttribute;
import org.hcaemu.prm.register.PortCountersExtended;
import org.hcaemu.prm.wire.Smp;
import org.hcaemu.subnet.PerformanceAgent;
import org.jspecify.annotations.Nullable;

/** MAD_IFC. Every port has an agent for performance management, and an InfiniBand one also that of its subnet. */
final class MadInterface implements PerformanceAgent.Meter {
    private static final int SKIP_M_KEY = 1;
    private static final int SKIP_BOTH_KEYS = 3;

    private final VportCounters traffic;
    private final Port port;
    private final @Nullable PortAgent subnet;

    MadInterface(VportCounters traffic, Port port, @Nullable PortAgent subnet) {
        this.traffic = traffic;
        this.port = port;
        this.subnet = subnet;
    }

    void answer(Command command) {
        MadIfcIn in = command.input(new MadIfcIn());
        if (command.opMod() > SKIP_BOTH_KEYS) {
            throw CommandFailure.badOpMod(command.opMod());
        }
        CommandFailure.requireRange("port", in.port(), 0, Port.NUMBER);
        Smp mad = new Smp()
                .wrap(command.output(new MadIfcOut()).buffer(), MadIfcOut.RESPONSE_MAD_PACKET_OFFSET)
                .copy(new Smp().wrap(in.buffer(), MadIfcIn.MAD_OFFSET));
        if (subnet == null || (mad.mgmtClass() != MadClass.SUBNET && mad.mgmtClass() != MadClass.SUBNET_DIRECTED)) {
            answerCounters(mad);
        } else if (!subnet.answer(mad, Port.NUMBER, (command.opMod() & SKIP_M_KEY) == 0)) {
            throw CommandFailure.of(CommandStatus.BAD_PKT_ERR, "the SMP's M_Key is not the port's");
        }
    }

    void answerCounters(Smp mad) {
        PerformanceAgent.answer(
                new PerformanceMad().wrap(mad.buffer(), mad.offset()), number -> number <= Port.NUMBER ? this : null);
    }

    @Override
    public void traffic(PortCountersExtended counters) {
        Tally sent = traffic.packetsSent;
        Tally received = traffic.packetsReceived;
        counters.portXmitData(sent.allOctets() / Integer.BYTES)
                .portRcvData(received.allOctets() / Integer.BYTES)
                .portXmitPkts(sent.allFrames())
                .portRcvPkts(received.allFrames())
                .portUnicastXmitPkts(sent.frames(Tally.UNICAST))
                .portUnicastRcvPkts(received.frames(Tally.UNICAST))
                .portMulticastXmitPkts(sent.frames(Tally.MULTICAST))
                .portMulticastRcvPkts(received.frames(Tally.MULTICAST));
    }

    @Override
    public void errors(PortCountersAttribute counters) {
        InfinibandCounters errors = port.counters().errors(new InfinibandCounters().allocate());
        counters.linkDownedCounter(errors.linkDownedCounter())
                .portRcvErrors(errors.portRcvErrors())
                .portXmitDiscards(errors.portXmitDiscards());
    }

    @Override
    public void clear() {
        traffic.packetsSent.clear();
        traffic.packetsReceived.clear();
        port.counters().clearErrors();
    }
}
