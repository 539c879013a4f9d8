package org.hcaemu.cli.scenario.steps;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongSupplier;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.cli.scenario.Expectations;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.ScenarioEvent;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Site;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.jspecify.annotations.Nullable;

/** Steps that write, check and print memory: buffers, ring entries, doorbell records and plain RAM alike. */
public final class MemorySteps implements Family {
    private static final int MAX_DUMP = 64 << 10;
    private static final int DEFAULT_DUMP = 64;
    private static final int DEFAULT_ENTRIES = 16;
    private static final int LINE = 16;
    private static final List<String> HEADLINE_FIELDS =
            List.of("owner", "opcode", "wqe_counter", "cqe.owner", "cqe.opcode", "cqe.wqe_counter", "event_type");

    @Override
    public List<String> signatures() {
        return List.of(
                "overwrite: " + Location.KEYS + " fields " + Content.KEYS,
                "expect: " + Location.KEYS + " fields mask save " + Content.KEYS,
                "dump: " + Location.KEYS + " count");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        Location location = Location.of(keys, scope);
        if (keys.name().equals("dump")) {
            return dump(keys, location);
        }
        Content content = Content.of(keys, scope);
        if (content != null) {
            keys.refuse("can't stand beside bytes", "fields", "as", "save");
            return bytes(keys, location, content, scope);
        }
        if (!keys.has("fields") && !keys.has("save")) {
            throw keys.node().error(keys.name() + " needs one of the keys fields, " + Content.KEYS.replace(" ", ", "));
        }
        keys.refuse("can't stand beside 'fields'", "length", "mask");
        return fields(keys, location, scope);
    }

    private static Runnable bytes(Keys keys, Location location, Content content, Scope scope) {
        if (content.isSized()) {
            keys.refuse("is only for 'fill' and 'pattern'", "length");
        } else if (keys.has("address")) {
            keys.get("length");
        }
        boolean writes = keys.name().equals("overwrite");
        LongSupplier length = writes
                ? scope.value(keys, "length", 0, Scope.MAX_MEMORY)
                : Expectations.nonZero(keys, "length", 0, Scope.MAX_MEMORY, scope);
        long known = content.lengthOr(Expression.isConstant(length) ? length.getAsLong() : 0);
        location.requireRoom(known, keys.node());
        byte[] mask = writes ? new byte[0] : content.mask(keys);
        if (!writes && location.isKnownToBeAtItsEnd()) {
            throw Expectations.refusal(keys.get("offset"), noByteLeft(location));
        }
        if (known > 0 && Content.hidesAll(mask, known)) {
            throw Expectations.refusal(keys.get("mask"), Content.HIDDEN);
        }
        return () -> {
            Site site = location.site();
            long rest = keys.has("entry") ? site.stride() : site.length() - location.start(site);
            long count = content.lengthOr(keys.has("length") ? length.getAsLong() : Math.max(0, rest));
            if (writes) {
                content.writeTo(site, location.start(site, count), count);
            } else if (Content.hidesAll(mask, count)) {
                throw Expectations.failure(keys.node(), count == 0 ? noByteLeft(location) : Content.HIDDEN);
            } else {
                content.expectIn(site, location.start(site, count), count, mask, location.toString());
            }
        };
    }

    private static String noByteLeft(Location location) {
        return "no byte of " + location + " follows this offset";
    }

    private static Runnable fields(Keys keys, Location location, Scope scope) {
        Structure layout = location.layout();
        if (layout == null) {
            throw keys.node().error(location + " has no layout of its own: name one with 'as'");
        }
        FieldValues values = keys.name().equals("overwrite")
                ? scope.fields(keys, "fields", layout)
                : FieldValues.expected(keys, "fields", layout, scope);
        Saves saves = Saves.of(keys, layout, scope);
        location.requireRoom(Math.max(values.extent(), saves.extent()), keys.node());
        return () -> {
            Site site = location.site();
            byte[] bytes = new byte[Math.max(values.extent(), saves.extent())];
            long start = location.start(site, bytes.length);
            site.read(start, bytes);
            if (keys.name().equals("overwrite")) {
                values.writeTo(new UnsafeBuffer(bytes), 0);
                site.write(start, bytes);
            } else {
                values.expectIn(new UnsafeBuffer(bytes), 0, location.describe(site));
                saves.takeFrom(new UnsafeBuffer(bytes), 0);
            }
        };
    }

    private static Runnable dump(Keys keys, Location location) {
        keys.atMostOne("length", "count");
        int length = keys.integer("length", 0, 1, MAX_DUMP);
        int count = keys.integer("count", keys.has("entry") ? 1 : DEFAULT_ENTRIES, 1, MAX_DUMP / DEFAULT_DUMP);
        Structure layout = location.layout();
        return () -> {
            Site site = location.site();
            boolean byEntry = site.stride() > 0 && length == 0;
            int natural = layout == null ? DEFAULT_DUMP : layout.size();
            int size = byEntry ? site.stride() : length > 0 ? length : (int) Math.min(natural, site.length());
            long start = location.start(site, size);
            long entries = byEntry ? Math.min(count, site.length() / size) : 1;
            StringBuilder text = new StringBuilder();
            List<Event.Part> parts = new ArrayList<>();
            for (long i = 0; i < entries; i++) {
                byte[] bytes = new byte[size];
                site.read(start + i * size, bytes);
                if (byEntry) {
                    text.append("\nentry ").append((start + i * size) % site.length() / size);
                    text.append(headline(layout, bytes));
                }
                appendDwords(text, bytes);
                if (layout != null && size >= layout.size()) {
                    parts.add(new Event.Part(layout, Bytes.copyOf(bytes)));
                    text.append(byEntry ? "" : "\n" + layout.summary(new UnsafeBuffer(bytes), 0));
                }
            }
            location.host().report(new ScenarioEvent.Observed(location.toString(), text.toString(), parts));
        };
    }

    private static String headline(@Nullable Structure layout, byte[] entry) {
        StringBuilder line = new StringBuilder();
        for (String name : HEADLINE_FIELDS) {
            Field field = layout == null || !layout.topic().endsWith("q") ? null : layout.field(name);
            if (field != null && FieldValues.extentOf(field) <= entry.length) {
                line.append(line.isEmpty() ? ": " : " ").append(name).append('=');
                line.append(field.format(field.get(new UnsafeBuffer(entry), 0)));
            }
        }
        return line.toString();
    }

    /** Four big-endian dwords a line, as mlx5 drivers print a CQE or a WQE. */
    static void appendDwords(StringBuilder text, byte[] bytes) {
        for (int at = 0; at < bytes.length; at += Integer.BYTES) {
            text.append(at % LINE == 0 ? '\n' : ' ');
            text.append(HexFormat.of().formatHex(bytes, at, Math.min(bytes.length, at + Integer.BYTES)));
        }
    }
}
