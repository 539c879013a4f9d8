package org.hcaemu.cli.scenario.steps;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Site;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.verbs.Region;
import org.jspecify.annotations.Nullable;

/** A range under a key: a buffer or another key by name, or a mapping that gives a part of it, or wrong values. */
final class Span {
    private static final Signature SIGNATURE = Signature.of("span: at offset length key address");
    private static final long MAX_KEY = 0xffff_ffffL;

    private final Keys keys;
    private final @Nullable Declared<Buffers.Buffer> buffer;
    private final @Nullable Declared<? extends Region> otherKey;
    private final LongSupplier offset;
    private final LongSupplier key;
    private final LongSupplier address;
    private @Nullable LongSupplier length;

    private Span(YamlNode node, @Nullable ScenarioHost own, Scope scope) {
        keys = SIGNATURE.read(node);
        Declared<?> named = keys.has("at") && !scope.isHost(keys.get("at")) ? scope.findAny(keys.get("at"), own) : null;
        boolean raw = keys.has("address") && keys.has("key") && !keys.has("at");
        Kind<? extends Region> kind =
                named != null && named.kind() == DeviceMemories.MEMIC ? DeviceMemories.MEMIC : MemoryKeys.KEY;
        otherKey = named != null && named.kind() == kind ? scope.find(kind, keys.get("at"), own) : null;
        if (raw || otherKey != null) {
            buffer = null;
        } else {
            buffer = own == null
                    ? scope.find(Buffers.BUFFER, keys.get("at"))
                    : scope.own(Buffers.BUFFER, keys, "at", own);
        }
        offset = scope.value(keys, "offset", 0, -1);
        key = scope.value(keys, "key", 0, MAX_KEY);
        address = scope.value(keys, "address", 0, -1);
        length = keys.has("length") ? Expression.of(keys.get("length"), scope, Integer.MAX_VALUE) : null;
    }

    /** Memory of this host. An empty node stands for its only buffer. */
    static Span local(YamlNode node, ScenarioHost host, Scope scope) {
        return new Span(node, host, scope);
    }

    static Span remote(YamlNode node, Scope scope) {
        return new Span(node, null, scope);
    }

    /** The pieces under a key of a step, whose own key {@code length} stands for that of a single piece. */
    static List<Span> pieces(Keys keys, String key, ScenarioHost host, Scope scope) {
        List<Span> spans = new ArrayList<>();
        for (YamlNode item : keys.has(key) ? keys.get(key).items() : List.of(keys.optional(key))) {
            spans.add(local(item, host, scope));
        }
        if (keys.has("length")) {
            if (spans.size() != 1 || spans.get(0).length != null) {
                throw keys.get("length").error("give each piece of '" + key + "' its own length, and the step none");
            }
            spans.get(0).length = Expression.of(keys.get("length"), scope, Integer.MAX_VALUE);
        }
        return spans;
    }

    /** The one piece of a buffer under a key of a step. */
    static Span single(Keys keys, String key, ScenarioHost host, Scope scope) {
        List<Span> pieces = pieces(keys, key, host, scope);
        if (pieces.size() != 1) {
            throw keys.get(key).error(keys.name() + " takes one piece of memory");
        }
        pieces.get(0).buffer();
        return pieces.get(0);
    }

    /** What writes the {@link Content} that a step gives, if any, to the piece that it is sent from. */
    static Runnable filling(List<Span> pieces, Keys keys, Scope scope) {
        Content content = Content.of(keys, scope);
        if (content == null) {
            return () -> {};
        }
        if (pieces.size() != 1) {
            throw keys.get("from").error("bytes that the step gives are sent from one piece");
        }
        Span piece = pieces.get(0);
        Declared<Buffers.Buffer> buffer = piece.buffer();
        if (content.isSized()) {
            keys.refuse("is only for 'fill' and 'pattern'", "length");
            piece.lengthUnlessGiven(content.lengthOr(0));
        }
        Buffers.requireRoom(
                buffer,
                piece.offset,
                content.lengthOr(
                        piece.length == null || !Expression.isConstant(piece.length) ? 0 : piece.length.getAsLong()),
                keys.node());
        return () -> content.writeTo(Site.of(buffer.get().bytes()), piece.offset(), content.lengthOr(piece.length()));
    }

    boolean hasLength() {
        return length != null;
    }

    /** Sets the length unless one was given. */
    void lengthUnlessGiven(long bytes) {
        length = length == null ? Expression.constant(bytes) : length;
    }

    /** Takes another span's length unless one was given. */
    void lengthUnlessGiven(Span other) {
        length = length == null ? other::length : length;
    }

    /** Refuses, while the scenario is checked, a span that is not part of a buffer. */
    Declared<Buffers.Buffer> buffer() {
        if (buffer == null || keys.has("address")) {
            throw keys.node().error("this needs a buffer, and no address or other key");
        }
        return buffer;
    }

    /** Refuses, while the scenario is checked, a span that does not name its region. */
    Span withRegion() {
        keys.refuse("can't be given here", "key", "address");
        return this;
    }

    Region region() {
        if (buffer != null) {
            return buffer.get().region();
        }
        if (otherKey == null) {
            throw new StepFailure("a range that has only an address and a key needs a length");
        }
        return otherKey.get();
    }

    BufferSlice slice() {
        return new BufferSlice(buffer().get().bytes(), offset(), length());
    }

    long offset() {
        return offset.getAsLong();
    }

    long address() {
        if (keys.has("address")) {
            return address.getAsLong() + offset();
        }
        return (buffer != null ? buffer.get().bytes().address() : region().address()) + offset();
    }

    int key() {
        return keys.has("key") ? (int) key.getAsLong() : region().lkey();
    }

    /** The length that was given, or else all that follows the offset. */
    int length() {
        if (length != null) {
            return (int) length.getAsLong();
        }
        long whole = buffer != null ? buffer.get().bytes().length() : region().length();
        if (Long.compareUnsigned(offset(), whole) > 0) {
            throw new StepFailure("offset " + Long.toUnsignedString(offset()) + " is past the end, so give a length");
        }
        return (int) Math.min(Integer.MAX_VALUE, whole - offset());
    }
}
