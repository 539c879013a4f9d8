package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Site;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.prm.Structure;
import org.jspecify.annotations.Nullable;

/** The memory that the keys {@code at}, {@code address}, {@code entry} and {@code offset} of a step name. */
final class Location {
    /** For signatures. */
    static final String KEYS = "at address entry offset length as";

    private static final List<String> PARTS = List.of("sq", "rq");
    private static final long MAX_OFFSET = (1L << 48) - 1;

    private final ScenarioHost host;
    private final String name;
    private final Supplier<Site> site;
    private final @Nullable Structure layout;
    private final LongSupplier entry;
    private final LongSupplier offset;
    private @Nullable Declared<?> buffer;

    private Location(
            ScenarioHost host, String name, Supplier<Site> site, @Nullable Structure layout, Keys keys, Scope scope) {
        this.host = host;
        this.name = name;
        this.site = site;
        this.layout = keys.has("as") ? FieldValues.layout(keys.get("as")) : layout;
        entry = scope.value(keys, "entry", 0, 0xffff_ffffL);
        offset = scope.value(keys, "offset", 0, MAX_OFFSET);
    }

    static Location of(Keys keys, Scope scope) {
        YamlNode at = keys.get("at");
        if (keys.has("address")) {
            keys.refuse("needs a ring, not an address", "entry", "count");
            ScenarioHost host = scope.host(at);
            LongSupplier address = scope.value(keys, "address", 0, -1);
            Supplier<Site> site = () -> Site.of(host.running().memory(), address.getAsLong(), Long.MAX_VALUE);
            return new Location(host, "the RAM at " + keys.get("address"), site, null, keys, scope);
        }
        String word = at.word();
        int dot = word.lastIndexOf('.');
        YamlNode last = YamlNode.scalar(at.place(), word.substring(dot + 1));
        YamlNode owner = YamlNode.scalar(at.place(), word.substring(0, Math.max(dot, 0)));
        boolean namesPart = dot > 0 && !scope.isHost(owner);
        Declared<?> object;
        if (dot > 0
                && !namesPart
                && PARTS.contains(last.text())
                && !scope.host(owner).has(last)) {
            namesPart = true;
            object = scope.find(QueuePairs.QP, owner);
        } else if (scope.isHost(at)) {
            scope.host(at).requireDriver(at, "a place without an 'address'");
            object = scope.find(Buffers.BUFFER, at);
        } else {
            object = scope.findAny(namesPart ? owner : at, null);
        }
        List<String> parts = object.kind().parts();
        if (parts.isEmpty()) {
            throw at.error(object + " has no memory of its own");
        }
        String part = namesPart ? last.choice("part", parts) : parts.get(0);
        if (part.equals("record") || part.equals("bytes")) {
            keys.refuse("needs a ring; use 'offset'", "entry");
            keys.refuse("needs a ring; use 'length'", "count");
        }
        Location location = new Location(
                object.host(),
                namesPart ? object + "." + part : object.toString(),
                () -> object.site(part),
                object.kind().layout(object.keys(), part),
                keys,
                scope);
        location.buffer = object.kind() == Buffers.BUFFER ? object : null;
        return location;
    }

    ScenarioHost host() {
        return host;
    }

    /** The layout that {@code as} names, or else that of the place's entries. */
    @Nullable
    Structure layout() {
        return layout;
    }

    /** Refuses, while the scenario is checked, bytes that are already known not to fit. */
    void requireRoom(long count, YamlNode where) {
        if (buffer != null) {
            Buffers.requireRoom(buffer, offset, count, where);
        }
    }

    /** Whether it is known, while the scenario is checked, that no byte follows the offset. */
    boolean isKnownToBeAtItsEnd() {
        return buffer != null && Expression.isConstant(offset) && offset.getAsLong() >= Buffers.sizeOf(buffer.keys());
    }

    Site site() {
        return site.get();
    }

    long start(Site in) {
        return entry.getAsLong() * in.stride() + offset.getAsLong();
    }

    /** The start of {@code count} bytes, which must lie within the site. */
    long start(Site in, long count) {
        long start = start(in);
        if (count > in.length() - (in.stride() > 0 ? 0 : start)) {
            throw new StepFailure(
                    count + " bytes at offset " + start + " don't fit the " + in.length() + " of " + name);
        }
        return start;
    }

    /** The place in words, with its entry if it is in a ring. */
    String describe(Site in) {
        return in.stride() == 0 ? name : name + " entry " + entry.getAsLong();
    }

    @Override
    public String toString() {
        return name;
    }
}
