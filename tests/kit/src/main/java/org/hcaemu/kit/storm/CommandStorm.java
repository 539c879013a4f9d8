package org.hcaemu.kit.storm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCommand;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.AllocPdOut;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandMailbox;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.NopIn;

/** Hostile commands: valid ones that are sent again with fields spoilt, made-up ones, and broken mailbox chains. */
final class CommandStorm {
    private static final int CORPUS = 8;
    private static final int MAX_KEPT_INPUT = 4096;

    private final Rig rig;
    private final Mangler mangler;
    private final Bystander bystander;
    private final boolean fenced;
    private final Map<Integer, List<byte[]>> valid = new HashMap<>();
    private final List<Integer> seen = new ArrayList<>();
    private final List<Integer> opcodes = CommandOpcode.enumeration().values().stream()
            .map(value -> (int) value.number())
            .filter(opcode -> opcode != CommandOpcode.TEARDOWN_HCA)
            .toList();
    private boolean sending;

    CommandStorm(Rig rig, Mangler mangler, Bystander bystander, boolean fenced) {
        this.rig = rig;
        this.mangler = mangler;
        this.bystander = bystander;
        this.fenced = fenced;
        rig.firmware.observer = this::keep;
    }

    void strike() {
        byte[] input;
        if (mangler.oneIn(3)) {
            int opcode = mangler.oneOf(opcodes);
            Structure layout = Layouts.commandInput(opcode);
            input = new byte[(layout == null ? NopIn.SIZE : layout.size()) + mangler.oneOf(List.of(0, 8, 64))];
            Flyweights.over(input, new CommandIn()).opcode(opcode);
        } else {
            input = mangler.oneOf(Objects.requireNonNull(valid.get(mangler.oneOf(seen))))
                    .clone();
        }
        Structure layout = Objects.requireNonNullElse(
                Layouts.commandInput(Flyweights.over(input, new CommandIn()).opcode()), CommandIn.layout());
        mangler.spoil(layout, new UnsafeBuffer(input), 0, mangler.random.nextInt(4));
        if (!fenced && mangler.oneIn(4)) {
            mangler.scribble(input, CommandIn.SIZE, 2);
        }
        if (mangler.oneIn(12)) {
            input = Arrays.copyOf(input, mangler.random.nextInt(NopIn.SIZE, input.length + 600));
        }
        if (!bystander.isNamedIn(input, mangler.fieldsOf(layout))) {
            send(input);
        }
    }

    private void send(byte[] input) {
        int slot = mangler.random.nextInt(rig.firmware.slots);
        sending = true;
        RigCommand command =
                rig.firmware.prepare(slot, input, mangler.oneOf(List.of(8, 16, 16, 17, 0x110, 0x400, 0x1010)));
        sending = false;
        if (mangler.oneIn(8)) {
            spoilDelivery(command);
        }
        command.write();
        rig.firmware.ring(1 << slot | (mangler.oneIn(16) ? mangler.random.nextInt() : 0));
        CommandEntry done = command.await();
        mangler.learn(new AllocPdOut()
                .wrap(done.buffer(), CommandEntry.COMMAND_OUTPUT_INLINE_DATA_OFFSET)
                .pd());
    }

    private void spoilDelivery(RigCommand command) {
        CommandEntry entry = command.entry;
        boolean input = mangler.oneIn(2);
        List<CommandMailbox> chain = input ? command.inputs : command.outputs;
        if (!chain.isEmpty()) {
            CommandMailbox box = mangler.oneOf(chain);
            chain.get(chain.size() - 1).nextPointer(input ? entry.inputMailboxPointer() : entry.outputMailboxPointer());
            box.blockNumber(mangler.oneIn(4) ? (int) mangler.near(box.blockNumber(), Integer.SIZE) : box.blockNumber());
            box.nextPointer(
                    !fenced && mangler.oneIn(4) ? mangler.near(box.nextPointer(), Long.SIZE) : box.nextPointer());
        }
        switch (mangler.random.nextInt(3)) {
            case 0 -> entry.inputLength(Math.max(entry.inputLength(), mangler.near(entry.inputLength(), Integer.SIZE)));
            case 1 -> entry.outputLength(mangler.near(entry.outputLength(), Integer.SIZE));
            default ->
                entry.type((int) mangler.near(entry.type(), Byte.SIZE))
                        .token((int) mangler.near(entry.token(), Byte.SIZE));
        }
    }

    private void keep(byte[] input) {
        if (!sending && input.length <= MAX_KEPT_INPUT) {
            int opcode = Flyweights.over(input, new CommandIn()).opcode();
            List<byte[]> kept = valid.computeIfAbsent(opcode, first -> new ArrayList<>());
            if (kept.isEmpty()) {
                seen.add(opcode);
            } else if (kept.size() == CORPUS) {
                kept.remove(0);
            }
            kept.add(input.clone());
        }
    }
}
