package org.hcaemu.device.fields;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.Refusal;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCommand;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.QueryHcaCapOut;
import org.hcaemu.prm.register.AccessRegisterIn;
import org.hcaemu.prm.register.NodeDescription;
import org.hcaemu.prm.register.RegisterAccess;
import org.hcaemu.prm.register.RegisterId;

/** Makes a sample of every command that the {@link CommandScripts} and {@link InfinibandScripts} send. */
final class CommandSamples {
    static final int OUTPUT_BYTES = QueryHcaCapOut.SIZE;

    /** Ends a script before it sends a command. */
    private static final class Reached extends RuntimeException {
        final byte[] input;

        Reached(byte[] input) {
            super(null, null, false, false);
            this.input = input;
        }
    }

    private CommandSamples() {}

    /** Each supplier starts a new device. */
    static List<Supplier<Sample>> all() {
        List<Supplier<Sample>> samples = new ArrayList<>();
        CommandScripts.ALL.forEach(script -> addEach(LinkLayer.ETHERNET, script, samples));
        InfinibandScripts.ALL.forEach(script -> addEach(LinkLayer.INFINIBAND, script, samples));
        return samples;
    }

    private static void addEach(LinkLayer link, Consumer<Rig> script, List<Supplier<Sample>> samples) {
        Rig rig = Probed.rig(link);
        List<byte[]> sent = new ArrayList<>();
        rig.firmware.observer = sent::add;
        script.accept(rig);
        IntStream.range(0, sent.size()).forEach(i -> samples.add(() -> before(link, script, i)));
    }

    private static Sample before(LinkLayer link, Consumer<Rig> script, int command) {
        Rig rig = Probed.rig(link);
        int[] left = {command};
        rig.firmware.observer = input -> {
            if (left[0]-- == 0) {
                throw new Reached(input);
            }
        };
        try {
            script.accept(rig);
        } catch (Reached reached) {
            return sample(rig, reached.input);
        }
        throw new IllegalStateException("the script has changed");
    }

    private static Sample sample(Rig rig, byte[] input) {
        int opcode = Flyweights.over(input, new CommandIn()).opcode();
        Structure layout = Layouts.commandInput(opcode);
        List<Sample.Part> parts = new ArrayList<>(List.of(new Sample.Part("", layout, 0)));
        if (opcode == AccessRegisterIn.OPCODE) {
            String register = RegisterId.nameOf(
                    Flyweights.over(input, new AccessRegisterIn()).registerId());
            Structure data = register.equals("NODE_DESC") ? NodeDescription.layout() : Layouts.find(register);
            parts.add(new Sample.Part("." + data.name(), data, AccessRegisterIn.SIZE));
        }
        return new Sample(layout.name(), input, parts, bytes -> give(rig, bytes));
    }

    private static Sample.Answer give(Rig rig, byte[] input) {
        RigCommand command = rig.firmware.prepare(0, input, OUTPUT_BYTES).write();
        rig.firmware.ring(1);
        byte[] output;
        try {
            output = command.output();
        } catch (Refusal refusal) {
            return Sample.Answer.REFUSED;
        }
        // A register comes back whole. What a read has only copied is no answer, and a write counts by what it changes.
        CommandIn header = Flyweights.over(input, new CommandIn());
        for (int i = AccessRegisterIn.SIZE; header.opcode() == AccessRegisterIn.OPCODE && i < input.length; i++) {
            output[i] = header.opMod() == RegisterAccess.READ ? (byte) (output[i] ^ input[i]) : 0;
        }
        Fingerprint inside = new Fingerprint(Probed.of(rig).adapter());
        return new Sample.Answer(
                false,
                Fingerprint.mix(
                        Fingerprint.mix(inside.state, Arrays.hashCode(output)),
                        Probed.of(rig).output()),
                inside.contexts);
    }

    static void run(Rig rig, Flyweight<?>... inputs) {
        for (Flyweight<?> in : inputs) {
            rig.firmware.run(in, new byte[0], OUTPUT_BYTES);
        }
    }

    /** Makes something with commands that are samples elsewhere. */
    static <T> T quietly(Rig rig, Supplier<T> maker) {
        Consumer<byte[]> observer = rig.firmware.observer;
        rig.firmware.observer = input -> {};
        T made = maker.get();
        rig.firmware.observer = observer;
        return made;
    }

    static void start(Rig rig) {
        quietly(rig, () -> {
            rig.start();
            return rig;
        });
    }

    static RigCq cq(Rig rig) {
        return quietly(rig, rig::cq);
    }
}
