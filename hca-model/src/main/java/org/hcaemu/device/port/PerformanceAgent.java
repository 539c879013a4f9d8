package org.hcaemu.device.port;

import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.prm.register.ClassPortInfo;
import org.hcaemu.prm.register.MadClass;
import org.hcaemu.prm.register.MadIfcIn;
import org.hcaemu.prm.register.MadIfcOut;
import org.hcaemu.prm.register.MadMethod;
import org.hcaemu.prm.register.MadStatus;
import org.hcaemu.prm.register.PerformanceAttribute;
import org.hcaemu.prm.register.PerformanceMad;
import org.hcaemu.prm.register.PortCountersExtended;

/** Answers management datagrams: of InfiniBand's classes, a port on Ethernet has only performance management. */
final class PerformanceAgent {
    private static final int VERSION = 1;

    /** The bits of op_mod that leave out the checks of the M_Key and the B_Key, which this class of MAD never has. */
    private static final int SKIP_KEY_CHECKS = 3;

    private final Tally sent;
    private final Tally received;

    PerformanceAgent(Tally sent, Tally received) {
        this.sent = sent;
        this.received = received;
    }

    void answer(Command command) {
        MadIfcIn in = command.input(new MadIfcIn());
        if (command.opMod() > SKIP_KEY_CHECKS) {
            throw CommandFailure.badOpMod(command.opMod());
        }
        CommandFailure.requireRange("port", in.port(), 0, Port.NUMBER);
        PerformanceMad request = new PerformanceMad().wrap(in.buffer(), MadIfcIn.MAD_OFFSET);
        PerformanceMad response = new PerformanceMad()
                .wrap(command.output(new MadIfcOut()).buffer(), MadIfcOut.RESPONSE_MAD_PACKET_OFFSET)
                .copy(request);
        response.method(MadMethod.GET_RESPONSE).status(fill(request, response));
    }

    private int fill(PerformanceMad request, PerformanceMad response) {
        if (request.mgmtClass() != MadClass.PERFORMANCE || request.classVersion() != VERSION) {
            return MadStatus.BAD_VERSION;
        }
        int data = response.offset() + PerformanceMad.DATA_OFFSET;
        boolean get = request.method() == MadMethod.GET;
        if (get && request.attributeId() == PerformanceAttribute.CLASS_PORT_INFO) {
            new ClassPortInfo()
                    .wrap(response.buffer(), data)
                    .clear()
                    .baseVersion(VERSION)
                    .classVersion(VERSION)
                    .extendedWidth(true);
        } else if (get && request.attributeId() == PerformanceAttribute.PORT_COUNTERS_EXTENDED) {
            new PortCountersExtended()
                    .wrap(response.buffer(), data)
                    .portXmitData(sent.allOctets() / Integer.BYTES)
                    .portRcvData(received.allOctets() / Integer.BYTES)
                    .portXmitPkts(sent.allFrames())
                    .portRcvPkts(received.allFrames())
                    .portUnicastXmitPkts(sent.frames(Tally.UNICAST))
                    .portUnicastRcvPkts(received.frames(Tally.UNICAST))
                    .portMulticastXmitPkts(sent.frames(Tally.MULTICAST))
                    .portMulticastRcvPkts(received.frames(Tally.MULTICAST));
        } else {
            return MadStatus.UNSUPPORTED;
        }
        return MadStatus.OK;
    }
}
