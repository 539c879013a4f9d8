package org.hcaemu.device.port;

import java.util.stream.Stream;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.prm.register.QueryVnicEnvIn;
import org.hcaemu.prm.register.QueryVnicEnvOut;
import org.hcaemu.prm.register.QueryVportCounterIn;
import org.hcaemu.prm.register.QueryVportCounterOut;

/** What the function has sent and received, looped-back traffic included, and the commands that read it. */
public final class VportCounters {
    final Tally packetsReceived = new Tally();
    final Tally packetsSent = new Tally();
    final Tally framesReceived = new Tally();
    final Tally framesSent = new Tally();
    final Tally loopedBack = new Tally();
    final Tally sendErrors = new Tally();
    private final Tally receiveErrors = new Tally();
    private long steeringMisses;
    private int wqesTooSmall;

    VportCounters(CommandTable commands) {
        commands.add(QueryVportCounterIn.OPCODE, this::query);
        commands.add(QueryVnicEnvIn.OPCODE, this::queryDiagnostics);
    }

    public void countSteeringMiss() {
        steeringMisses++;
    }

    public void countWqeTooSmall() {
        wqesTooSmall++;
    }

    public void countReceiveError(int length) {
        receiveErrors.add(Tally.UNICAST, length, 1);
    }

    private void query(Command command) {
        QueryVportCounterIn in = command.input(new QueryVportCounterIn());
        VportSettings.requireOwn(in.otherVport(), in.vportNumber(), in.portNum());
        QueryVportCounterOut out = command.output(new QueryVportCounterOut());
        receiveErrors.writeAllTo(out.receivedErrors());
        sendErrors.writeAllTo(out.transmitErrors());
        packetsReceived.writeTo(out.receivedIbUnicast(), Tally.UNICAST);
        packetsReceived.writeTo(out.receivedIbMulticast(), Tally.MULTICAST);
        packetsSent.writeTo(out.transmittedIbUnicast(), Tally.UNICAST);
        packetsSent.writeTo(out.transmittedIbMulticast(), Tally.MULTICAST);
        framesReceived.writeTo(out.receivedEthUnicast(), Tally.UNICAST);
        framesReceived.writeTo(out.receivedEthMulticast(), Tally.MULTICAST);
        framesReceived.writeTo(out.receivedEthBroadcast(), Tally.BROADCAST);
        framesSent.writeTo(out.transmittedEthUnicast(), Tally.UNICAST);
        framesSent.writeTo(out.transmittedEthMulticast(), Tally.MULTICAST);
        framesSent.writeTo(out.transmittedEthBroadcast(), Tally.BROADCAST);
        loopedBack.writeAllTo(out.localLoopback());
        if (in.clearField()) {
            Stream.of(packetsReceived, packetsSent, framesReceived, framesSent, loopedBack, sendErrors, receiveErrors)
                    .forEach(Tally::clear);
        }
    }

    private void queryDiagnostics(Command command) {
        QueryVnicEnvIn in = command.input(new QueryVnicEnvIn());
        VportSettings.requireOwn(in.otherVport(), in.vportNumber());
        command.output(new QueryVnicEnvOut())
                .vportEnv()
                .nicReceiveSteeringDiscard(steeringMisses)
                .ethWqeTooSmall(Integer.toUnsignedLong(wqesTooSmall));
    }
}
