package org.hcaemu.cli.scenario.steps;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.agrona.collections.MutableLong;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.cli.scenario.Bounds;
import org.hcaemu.cli.scenario.Expectations;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.KeptEvents;
import org.hcaemu.cli.scenario.ScenarioEvent;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Site;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.prm.Structure;
import org.hcaemu.trace.InterruptRaised;
import org.hcaemu.trace.Topic;

/** Steps at the level of the bus: loads and stores in the BAR, and the interrupts that the adapter sends. */
public final class BusSteps implements Family {

    private static final int MAX_RUN = 4096;

    @Override
    public List<String> signatures() {
        return List.of(
                "mmio_write: offset host size value hex as fields from length",
                "mmio_read: offset host size equals mask save",
                "expect_interrupts: vectors host");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        ScenarioHost host = scope.host(keys);
        if (keys.name().equals("expect_interrupts")) {
            return interrupts(host, keys);
        }
        LongSupplier offset = Expression.of(keys.get("offset"), scope, 0xffff_ffffL);
        int size = keys.powerOfTwo("size", Integer.BYTES, 1, Long.BYTES);

        if (keys.name().equals("mmio_read")) {
            return read(host, offset, size, keys, scope);
        }
        String form = keys.exactlyOne("value", "hex", "fields", "from");
        if (!form.equals("from")) {
            keys.refuse("is only for 'from'", "length");
        }
        if (!form.equals("fields")) {
            keys.refuse("is only for 'fields'", "as");
        }
        if (form.equals("value")) {
            LongSupplier value = scope.value(keys, "value", 0, -1L >>> (Long.SIZE - size * Byte.SIZE));
            return () -> host.running().bus().bar().write(offset.getAsLong(), size, value.getAsLong());
        }
        Supplier<byte[]> bytes = bytes(host, keys, scope);
        return () -> {
            byte[] run = bytes.get();
            host.running().bus().bar().write(offset.getAsLong(), new UnsafeBuffer(run), 0, run.length);
        };
    }

    private static Supplier<byte[]> bytes(ScenarioHost host, Keys keys, Scope scope) {
        keys.refuse("is only for a 'value'", "size");
        if (keys.has("hex")) {
            byte[] bytes = Quantities.hex(keys.get("hex"));
            return () -> bytes;
        }
        if (keys.has("from")) {
            LongSupplier address = scope.value(keys, "from", 0, -1);
            int length = (int) Quantities.number(keys.get("length"), 1, MAX_RUN);
            return () -> {
                byte[] bytes = new byte[length];
                Site.of(host.running().memory(), address.getAsLong(), length).read(0, bytes);
                return bytes;
            };
        }
        Structure layout = FieldValues.layout(keys.get("as"));
        FieldValues fields = scope.fields(keys, "fields", layout);
        if (layout.size() > MAX_RUN) {
            throw keys.get("as").error("all of a layout is written, and " + layout + " is too large for that");
        }
        return () -> {
            byte[] bytes = new byte[Math.max(layout.size(), fields.extent())];
            fields.writeTo(new UnsafeBuffer(bytes), 0);
            return bytes;
        };
    }

    private static Runnable read(ScenarioHost host, LongSupplier offset, int size, Keys keys, Scope scope) {
        long all = -1L >>> (Long.SIZE - size * Byte.SIZE);
        LongSupplier mask = Expectations.nonZero(keys, "mask", all, -1, scope);
        long max = Expression.isConstant(mask) ? mask.getAsLong() & all : all;
        if (max == 0) {
            throw Expectations.refusal(keys.get("mask"), "'mask' has no bit within the bytes that are read");
        }
        Bounds bounds = keys.has("equals") ? Bounds.of(keys.get("equals"), max, scope) : null;
        MutableLong variable = keys.has("save") ? scope.variable(keys.get("save")) : new MutableLong();
        return () -> {
            String what = "BAR offset 0x" + Long.toHexString(offset.getAsLong());
            long value = host.running().bus().bar().read(offset.getAsLong(), size);
            host.report(new ScenarioEvent.Observed(what, "0x" + Long.toHexString(value), List.of()));
            variable.set(value & mask.getAsLong());
            if (bounds != null) {
                bounds.expect(variable.get(), what);
            }
        };
    }

    private static Runnable interrupts(ScenarioHost host, Keys keys) {
        List<Integer> expected = new ArrayList<>();
        for (YamlNode vector : keys.optional("vectors").items()) {
            expected.add((int) Quantities.number(vector, 0, Short.MAX_VALUE));
        }
        KeptEvents<InterruptRaised> seen = host.keep(InterruptRaised.class, Topic.INTERRUPT);
        return () -> {
            List<Integer> vectors = new ArrayList<>();
            while (!seen.isEmpty()) {
                vectors.add(seen.take().vector());
            }
            if (!vectors.equals(expected)) {
                throw new StepFailure("the vectors raised are " + vectors + ", expected " + expected);
            }
        };
    }
}
