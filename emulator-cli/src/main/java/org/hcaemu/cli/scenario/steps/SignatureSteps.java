package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.verbs.BlockFormat;
import org.hcaemu.host.verbs.IndirectRegion;
import org.hcaemu.host.verbs.Region;
import org.hcaemu.host.verbs.SendRequest;
import org.hcaemu.host.verbs.SignatureError;
import org.hcaemu.host.verbs.SignatureOptions;
import org.hcaemu.host.verbs.SignatureRegion;

/** The steps of signature keys: their formats, their errors, and the cancelling of a response. */
public final class SignatureSteps implements Family {
    private static final Signature FORMAT = Signature.of("format: type block seed app_tag ref_tag increment escape");
    private static final long MAX_32_BITS = 0xffff_ffffL;
    private static final int LARGEST_BLOCK = 4160;

    @Override
    public List<String> signatures() {
        return List.of("check_signature: key error from block found computed", "cancel: qp id count");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        return keys.name().equals("cancel") ? cancel(keys, scope) : checkSignature(keys, scope);
    }

    /** The request of the step {@code post_configure}. */
    static Function<QpEnd, SendRequest> configure(Keys keys, ScenarioHost host, Scope scope) {
        Declared<Region> key = MemoryKeys.named(keys, host, scope, "signature");
        Span of = Span.local(keys.optional("of"), host, scope).withRegion();
        Span fields =
                keys.has("fields") ? Span.local(keys.get("fields"), host, scope).withRegion() : null;
        SignatureOptions options = new SignatureOptions();
        if (keys.has("memory")) {
            options.memory(format(keys.get("memory")));
        } else {
            keys.refuse("needs a format under 'memory'", "fields");
        }
        if (keys.has("wire")) {
            options.wire(format(keys.get("wire")));
        }
        if (keys.has("access")) {
            options.access(Buffers.access(keys));
        }
        keys.ifGiven("check", SignatureOptions.ALL, options::check);
        keys.ifGiven("copy", SignatureOptions.ALL, options::copy);
        return end -> end.queues()
                .configure(
                        (SignatureRegion) key.get(),
                        partOf(of),
                        fields == null ? options : options.fieldsIn(partOf(fields)));
    }

    private static IndirectRegion.Part partOf(Span span) {
        return new IndirectRegion.Part(span.region(), span.offset(), span.length());
    }

    private static BlockFormat format(YamlNode node) {
        Keys keys = FORMAT.read(node);
        BlockFormat.Type type = keys.get("type").choice("signature type", BlockFormat.Type.values());
        try {
            BlockFormat format = new BlockFormat(type, keys.integer("block", 512, 1, LARGEST_BLOCK));
            if (keys.has("seed")) {
                format.onesSeed(keys.choice("seed", "zeros", "ones").equals("ones"));
            }
            keys.ifGiven("app_tag", Character.MAX_VALUE, format::appTag);
            if (keys.has("ref_tag")) {
                format.refTag((int) keys.number("ref_tag", 0, 0, MAX_32_BITS));
            }
            if (keys.has("increment")) {
                format.increments(keys.flag("increment", true));
            }
            return keys.has("escape")
                    ? format.escape(keys.get("escape").choice("escape", BlockFormat.Escape.values()))
                    : format;
        } catch (IllegalArgumentException e) {
            throw node.error(String.valueOf(e.getMessage()));
        }
    }

    private static Runnable checkSignature(Keys keys, Scope scope) {
        Declared<Region> key = scope.find(MemoryKeys.KEY, keys.get("key"));
        MemoryKeys.named(keys, key.host(), scope, "signature");
        String part = keys.choice("error", "none", "guard", "app_tag", "ref_tag");
        if (part.equals("none")) {
            keys.refuse("describes an error, so name one under 'error'", "from", "block", "found", "computed");
        }
        Predicate<SignatureError> expected =
                error -> YamlNode.word(error.part()).equals(part);
        if (keys.has("from")) {
            boolean fromWire = keys.choice("from", "memory", "wire").equals("wire");
            expected = expected.and(error -> error.fromWire() == fromWire);
        }
        Predicate<SignatureError> matches = expected.and(has(keys, "block", scope, SignatureError::block))
                .and(has(keys, "found", scope, SignatureError::found))
                .and(has(keys, "computed", scope, SignatureError::computed));
        return () -> {
            SignatureError error = ((SignatureRegion) key.get()).check();
            if (error == null && !part.equals("none")) {
                throw new StepFailure(
                        "expected a bad " + part + ", but no CQE that has been polled tells of an error in " + key);
            }
            if (error != null && !matches.test(error)) {
                throw new StepFailure("expected " + (part.equals("none") ? "no error" : "another error") + " in " + key
                        + ", but " + error);
            }
        };
    }

    private static Predicate<SignatureError> has(
            Keys keys, String key, Scope scope, ToLongFunction<SignatureError> value) {
        LongSupplier expected = scope.value(keys, key, 0, -1);
        return error -> !keys.has(key) || value.applyAsLong(error) == expected.getAsLong();
    }

    private static Runnable cancel(Keys keys, Scope scope) {
        Declared<QpEnd> end = scope.find(QueuePairs.QP, keys.get("qp"));
        LongSupplier id = Expression.of(keys.get("id"), scope, -1);
        LongSupplier count = scope.value(keys, "count", 1, Character.MAX_VALUE);
        return () -> {
            int cancelled = end.get().qp.cancel(id.getAsLong());
            if (cancelled != count.getAsLong()) {
                throw new StepFailure("expected to cancel " + count.getAsLong() + ", but " + cancelled
                        + " waiting requests have that id");
            }
        };
    }
}
