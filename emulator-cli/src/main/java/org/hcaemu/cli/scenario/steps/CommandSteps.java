package org.hcaemu.cli.scenario.steps;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.cli.scenario.Expectations;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.ManagePagesIn;
import org.hcaemu.prm.command.PageTransfer;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/** Steps that send any command, built from its layout or from bytes. */
public final class CommandSteps implements Family {
    private static final int MAX_LENGTH = 1 << 20;
    private static final long MAX_PAGES = 1 << 15;

    @Override
    public List<String> signatures() {
        return List.of(
                "command: name host input payload hex input_length output_length status output save",
                "give_pages: count host");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        ScenarioHost host = scope.host(keys);
        return keys.name().equals("command") ? command(host, keys, scope) : givePages(host, keys, scope);
    }

    private static Runnable command(ScenarioHost host, Keys keys, Scope scope) {
        boolean named = keys.exactlyOne("name", "hex").equals("name");
        byte[] given = named ? new byte[0] : Quantities.hex(keys.get("hex"));
        byte[] start = Arrays.copyOf(given, Math.max(given.length, CommandIn.SIZE));
        CommandIn header = new CommandIn().wrap(new UnsafeBuffer(start), 0);
        int opcode = named ? header.opcode(opcode(keys.get("name"))).opcode() : header.opcode();
        Structure plainIn = Objects.requireNonNullElse(Layouts.commandInput(opcode), CommandIn.layout());
        Structure plainOut = Objects.requireNonNullElse(Layouts.commandOutput(opcode), CommandOut.layout());
        Structure inLayout = withPayload(plainIn, keys);
        Structure outLayout = withPayload(plainOut, keys);
        if (!endsInArray(plainIn) && !endsInArray(plainOut)) {
            keys.refuse("is only for a command that ends in an array", "payload");
        }
        FieldValues input = scope.fields(keys, "input", inLayout);
        FieldValues output = FieldValues.expected(keys, "output", outLayout, scope);
        LongSupplier status = status(keys, scope);
        Saves saves = Saves.of(keys, outLayout, scope);
        int inRoom = Math.max(named ? inLayout.size() : start.length, input.extent());
        int outRoom = Math.max(outLayout.size(), Math.max(output.extent(), saves.extent()));
        int inLength = keys.integer("input_length", BitUtil.align(inRoom, 16), CommandIn.SIZE, MAX_LENGTH);
        int outLength = keys.integer("output_length", BitUtil.align(outRoom, 16), CommandOut.SIZE, MAX_LENGTH);
        if (Math.max(output.extent(), saves.extent()) > outLength) {
            throw Expectations.refusal(
                    keys.get("output_length"), "a field lies past the " + outLength + " bytes that the device writes");
        }
        String name = CommandOpcode.nameOf(opcode);
        return () -> {
            UnsafeBuffer in = new UnsafeBuffer(Arrays.copyOf(start, Math.max(inRoom, inLength)));
            input.writeTo(in, 0);
            UnsafeBuffer out = new UnsafeBuffer(new byte[Math.max(outRoom, outLength)]);
            host.commands().executeRaw(new UnsafeBuffer(in, 0, inLength), new UnsafeBuffer(out, 0, outLength));
            host.report(name, outLayout, Bytes.copyOf(out, 0, out.capacity()));
            CommandOut result = new CommandOut().wrap(out, 0);
            if (status != null && result.status() != status.getAsLong()) {
                throw new StepFailure(name + " has status " + CommandStatus.nameOf(result.status()) + " (syndrome 0x"
                        + Integer.toHexString(result.syndrome()) + "), expected "
                        + CommandStatus.nameOf(status.getAsLong()));
            }
            output.expectIn(out, 0, "the output of " + name);
            saves.takeFrom(out, 0);
        };
    }

    private static boolean endsInArray(Structure layout) {
        return layout.fields().get(layout.fields().size() - 1).count() != 1;
    }

    /** A layout that ends in an array, such as a register's data, with the layout {@code payload} in its place. */
    private static Structure withPayload(Structure layout, Keys keys) {
        if (!keys.has("payload") || !endsInArray(layout)) {
            return layout;
        }
        List<Field> fields = new ArrayList<>(layout.fields());
        Field last = fields.remove(fields.size() - 1);
        Structure payload = FieldValues.layout(keys.get("payload"));
        fields.add(new Field(
                last.name(), last.bitOffset(), payload.size() * Byte.SIZE, 1, payload, null, last.description()));
        int size = Math.max(layout.size(), last.bitOffset() / Byte.SIZE + payload.size());
        return new Structure(layout.name(), layout.linuxName(), layout.topic(), size, layout.description(), fields);
    }

    private static int opcode(YamlNode name) {
        Enumeration.Value command = CommandOpcode.enumeration().find(name.word());
        if (command == null) {
            throw name.unknown(
                    "command",
                    CommandOpcode.enumeration().values().stream()
                            .map(Enumeration.Value::name)
                            .toList());
        }
        return (int) command.number();
    }

    /** The status that is expected, or null for any. */
    private static @Nullable LongSupplier status(Keys keys, Scope scope) {
        if (!keys.has("status")) {
            return Expression.constant(CommandStatus.OK);
        }
        Field field = Objects.requireNonNull(CommandOut.layout().field("status"));
        return keys.get("status").isKeyword("status", "any")
                ? null
                : FieldValues.valueOf(keys.get("status"), field, scope);
    }

    private static Runnable givePages(ScenarioHost host, Keys keys, Scope scope) {
        LongSupplier count = Expression.of(keys.get("count"), scope, MAX_PAGES);
        return () -> {
            int pages = (int) count.getAsLong();
            if (pages > 0) {
                ManagePagesIn in =
                        PageLists.withPages(new ManagePagesIn(), host.allocate((long) pages * AddressSpace.PAGE_SIZE));
                host.commands()
                        .execute(in.opcode(ManagePagesIn.OPCODE)
                                .opMod(PageTransfer.ALLOCATION_SUCCESS)
                                .inputNumEntries(pages));
            }
        };
    }
}
