package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.refused;
import static org.hcaemu.kit.rig.Expect.same;

import java.util.function.Consumer;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.wire.Packet;

/** What the model's own rules share. */
final class Chosen {
    static final String EVIDENCE = "docs/fidelity.md";
    static final Consumer<QpContext> PLAIN = context -> {};

    private Chosen() {}

    /** Each setting, as {@code field=value}, must make a command fail as a bad parameter. */
    static <T extends Flyweight<T>> void refusesEach(Consumer<Consumer<T>> command, String... settings) {
        for (String setting : settings) {
            same(
                    "the status for " + setting,
                    CommandStatus.BAD_PARAM_ERR,
                    refused(setting, () -> command.accept(structure -> apply(structure, setting))));
        }
    }

    /** Sets fields, as in {@code a=1 b=2}. */
    static <T extends Flyweight<T>> T apply(T structure, String settings) {
        for (String setting : settings.split(" ")) {
            Flyweights.set(structure, setting.split("=")[0], Long.decode(setting.split("=")[1]));
        }
        return structure;
    }

    static void shows(Flyweight<?> structure, String settings) {
        for (String setting : settings.split(" ")) {
            same(
                    setting + " of " + structure.structure(),
                    Long.decode(setting.split("=")[1]).longValue(),
                    Flyweights.get(structure, setting.split("=")[0]));
        }
    }

    /** The syndromes as the dumps' table has them: vendor, then hardware. */
    static void syndromes(ErrorCqe cqe, int vendor, int hardware) {
        same("vendor_err_synd", vendor, cqe.vendorErrSynd());
        same("hw_error_syndrome", hardware, cqe.hwErrorSyndrome());
    }

    /** Rings for a command with no output of its own, and does not wait for it. */
    static void submit(Rig rig, Flyweight<?> in) {
        rig.firmware.prepare(0, rig.firmware.input(in), CommandOut.SIZE).write();
        rig.firmware.ring(1);
    }

    static RawWqe empty() {
        return new RawWqe(WqeOpcode.SEND);
    }

    /** The peer sends a packet, and the trace gives this reason for refusing it. */
    static void refuses(
            Observed device, WirePeer peer, Packet packet, PacketRefused.Reason reason, long seen, long expected) {
        device.take(PacketRefused.class);
        peer.send(packet);
        device.expect(new PacketRefused(packet.destinationQp, packet.opcode, packet.psn, reason, seen, expected));
    }
}
