package org.hcaemu.trace.misuse;

import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.DeliveryStatus;
import org.hcaemu.prm.qp.DestroyQpIn;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.QpTransition;
import org.hcaemu.prm.qp.Rtr2rtsQpIn;
import org.hcaemu.prm.qp.Rts2rtsQpIn;
import org.hcaemu.prm.qp.Rts2sqdQpIn;
import org.hcaemu.prm.qp.Sqd2rtsQpIn;
import org.hcaemu.prm.register.RegisterAccess;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.CommandExecuted;
import org.hcaemu.trace.CommandNotDelivered;
import org.hcaemu.trace.Event;
import org.jspecify.annotations.Nullable;

/** Names the commands that fail, but for those with which a driver probes, and those that lose a race. */
final class CommandRules {
    private final Witness witness;
    private final KnownQps qps;

    CommandRules(Witness witness, KnownQps qps) {
        this.witness = witness;
        this.qps = qps;
    }

    /** A command's input, as the device reads it: what the driver left out is zero. */
    static <T extends Flyweight<T>> T input(CommandExecuted command, T layout) {
        return padded(command.input(), layout);
    }

    static <T extends Flyweight<T>> T output(CommandExecuted command, T layout) {
        return padded(command.output(), layout);
    }

    private static <T extends Flyweight<T>> T padded(Bytes bytes, T layout) {
        return layout.wrap(new UnsafeBuffer(Arrays.copyOf(bytes.toArray(), layout.size())), 0);
    }

    void onFailure(CommandExecuted command) {
        if (isProbe(command) || hasLostARace(command)) {
            return;
        }
        String seen = "failed with " + CommandStatus.nameOf(command.status()) + ": " + command.cause();
        // The syndrome tells one check from another, so that different mistakes with one command are not repeats.
        String object = "command " + CommandOpcode.nameOf(command.opcode()) + " (syndrome "
                + Witness.hex(command.syndrome()) + ")";
        String swap = swap(command);
        List<Event.Part> input = command.parts().subList(0, 1);
        if (swap == null) {
            witness.report(Rule.BAD_COMMAND_OR_TRANSITION, object, seen, input);
        } else {
            witness.report(Rule.BYTE_ORDER, object, seen + "; " + swap, input);
        }
    }

    private static boolean isProbe(CommandExecuted command) {
        int opcode = command.opcode();
        if (opcode == CommandOpcode.ALLOC_MEMIC) { // asking is the only way to learn whether any is left
            return command.status() == CommandStatus.LIM_ERR || command.status() == CommandStatus.NO_RES_ERR;
        }
        boolean choosesPage = opcode == CommandOpcode.QUERY_HCA_CAP
                || (opcode == CommandOpcode.ACCESS_REG
                        && input(command, new CommandIn()).opMod() == RegisterAccess.READ);
        if (command.status() == CommandStatus.BAD_OP_ERR) {
            return choosesPage || CommandOpcode.nameOf(opcode).startsWith("QUERY_");
        }
        return choosesPage && command.status() == CommandStatus.BAD_PARAM_ERR;
    }

    /** No driver can rule out that the device fails a QP just before a transition from the state that it was in. */
    private boolean hasLostARace(CommandExecuted command) {
        int from =
                switch (command.opcode()) {
                    case Rtr2rtsQpIn.OPCODE -> QpState.RTR;
                    case Rts2rtsQpIn.OPCODE, Rts2sqdQpIn.OPCODE -> QpState.RTS;
                    case Sqd2rtsQpIn.OPCODE -> QpState.SQD;
                    default -> -1;
                };
        return from >= 0
                && command.status() == CommandStatus.BAD_QP_STATE_ERR
                && qps.takeFailedState(input(command, new QpTransition()).qpn()) == from;
    }

    private @Nullable String swap(CommandExecuted command) {
        if (command.opcode() == 0) { // a swap of the first dword leaves the opcode in the uid's place
            int swapped = Character.reverseBytes(
                    (char) input(command, new CommandIn()).uid());
            boolean known = CommandOpcode.enumeration().find(swapped) != null;
            return known ? "swapped, the opcode is " + CommandOpcode.nameOf(swapped) : null;
        }
        Structure layout = Layouts.commandInput(command.opcode());
        DestroyQpIn names = input(command, new DestroyQpIn());
        if (layout == null || layout.field("qpn") == null || qps.exists(names.qpn())) {
            return null;
        }
        int swapped = names.buffer().getInt(DestroyQpIn.QPN_OFFSET, ByteOrder.LITTLE_ENDIAN);
        return qps.exists(swapped) ? "swapped, qpn is the live QP " + Witness.hex(swapped) : null;
    }

    void onNotDelivered(CommandNotDelivered command) {
        CommandEntry entry = new CommandEntry().wrap(command.entry().buffer(), 0);
        long length =
                switch (command.deliveryStatus()) {
                    case DeliveryStatus.INPUT_LENGTH_ERR -> entry.inputLength();
                    case DeliveryStatus.OUTPUT_LENGTH_ERR -> entry.outputLength();
                    default -> 0;
                };
        int swapped = Integer.reverseBytes((int) length);
        String object = "command entry (" + DeliveryStatus.nameOf(command.deliveryStatus()) + ")";
        String seen = "not delivered from slot " + command.slot() + ": " + command.cause();
        if (swapped >= CommandIn.SIZE && swapped <= Character.MAX_VALUE) {
            witness.report(Rule.BYTE_ORDER, object, seen + "; swapped it is " + swapped, command.parts());
        } else {
            witness.report(Rule.BAD_COMMAND_OR_TRANSITION, object, seen, command.parts());
        }
    }
}
