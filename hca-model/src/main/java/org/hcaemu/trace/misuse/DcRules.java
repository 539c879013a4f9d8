package org.hcaemu.trace.misuse;

import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.prm.qp.CreateDctIn;
import org.hcaemu.prm.qp.CreateDctOut;
import org.hcaemu.prm.qp.DctContext;
import org.hcaemu.prm.qp.DestroyDctIn;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.CommandExecuted;
import org.hcaemu.trace.Event.Part;
import org.hcaemu.trace.PacketRefused;
import org.jspecify.annotations.Nullable;

/** The rules about one adapter's DC targets. A target's connections come and go, so its refusals must tell. */
final class DcRules {
    private final Witness witness;
    /** The context of each target. */
    private final Int2ObjectHashMap<List<Part>> targets = new Int2ObjectHashMap<>();

    DcRules(Witness witness) {
        this.witness = witness;
    }

    void clear() {
        targets.clear();
    }

    void onCommand(CommandExecuted command) {
        if (command.opcode() == CreateDctIn.OPCODE) {
            DctContext context = CommandRules.input(command, new CreateDctIn()).dctContextEntry();
            targets.put(
                    CommandRules.output(command, new CreateDctOut()).dctn(),
                    List.of(new Part(
                            DctContext.layout(), Bytes.copyOf(context.buffer(), context.offset(), DctContext.SIZE))));
        } else if (command.opcode() == DestroyDctIn.OPCODE) {
            targets.remove(CommandRules.input(command, new DestroyDctIn()).dctn());
        }
    }

    void onRefused(PacketRefused refused) {
        List<Part> context = targets.get(refused.qpn());
        Rule broken = context == null ? null : ruleOf(refused);
        if (context != null && broken != null) {
            String swapped = broken == Rule.BYTE_ORDER ? "; one is the other swapped" : "";
            witness.report(
                    broken,
                    "DCT " + Witness.hex(refused.qpn()),
                    "it refused " + refused.explanation() + swapped,
                    context);
        }
    }

    private static @Nullable Rule ruleOf(PacketRefused refused) {
        return switch (refused.reason()) {
            case WRONG_DC_KEY ->
                Long.reverseBytes(refused.seen()) == refused.expected() ? Rule.BYTE_ORDER : Rule.WRONG_DC_KEY;
            case PATH_MTU, WRONG_ROCE_VERSION, WRONG_VLAN -> Rule.PEER_MISMATCH;
            case RECEIVE_TOO_SHORT -> Rule.RECEIVE_MISSING_OR_SHORT;
            default -> null;
        };
    }
}
