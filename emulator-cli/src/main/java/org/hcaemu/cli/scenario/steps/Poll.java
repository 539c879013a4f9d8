package org.hcaemu.cli.scenario.steps;

import java.util.Objects;
import java.util.function.LongSupplier;
import org.hcaemu.cli.scenario.Bounds;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Expectations;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Stage;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.ErrorCqe;
import org.jspecify.annotations.Nullable;

/** The step {@code poll}: waits for completions, and holds each against what is expected. */
final class Poll implements Runnable {
    private static final long MAX_COUNT = 1L << 32;
    private static final long MAX_32_BITS = 0xffff_ffffL;

    private final Declared<CqEnd> cq;
    private final Stage stage;
    private final LongSupplier count;
    private final boolean updateCi;
    private final long timeout;

    /** Null for any. */
    private final @Nullable CompletionStatus status;

    private final WorkCompletion.@Nullable Kind kind;
    private final @Nullable Bounds id;
    private final @Nullable Bounds length;
    private final @Nullable Bounds immediate;
    private final @Nullable FieldValues fields;
    private final @Nullable Saves saves;
    private @Nullable WorkCompletion taken;

    Poll(Declared<CqEnd> cq, Keys keys, Scope scope) {
        this.cq = cq;
        stage = scope.stage();
        count = Expectations.nonZero(keys, "count", 1, MAX_COUNT, scope);
        updateCi = keys.flag("update_ci", true);
        timeout = keys.duration("timeout", Stage.DEFAULT_TIMEOUT);
        status = status(keys);
        kind = keys.has("kind") ? keys.get("kind").choice("kind of completion", WorkCompletion.Kind.values()) : null;
        id = bounds(keys, "id", -1, scope);
        length = bounds(keys, "length", MAX_32_BITS, scope);
        immediate = bounds(keys, "immediate", MAX_32_BITS, scope);
        if (keys.has("fields") || keys.has("save")) {
            Structure layout = status == null || status == CompletionStatus.SUCCESS ? Cqe.layout() : ErrorCqe.layout();
            fields = FieldValues.expected(keys, "fields", layout, scope);
            saves = Saves.of(keys, layout, scope);
        } else {
            fields = null;
            saves = null;
        }
    }

    private static @Nullable CompletionStatus status(Keys keys) {
        if (!keys.has("status")) {
            return CompletionStatus.SUCCESS;
        }
        YamlNode status = keys.get("status");
        return status.isKeyword("status", "any") ? null : status.choice("status", CompletionStatus.values());
    }

    private static @Nullable Bounds bounds(Keys keys, String key, long max, Scope scope) {
        return keys.has(key) ? Bounds.of(keys.get(key), max, scope) : null;
    }

    @Override
    public void run() {
        for (long i = 0, all = count.getAsLong(); i < all; i++) {
            if (!take() && !stage.await(this::take, timeout)) {
                String which = all == 1 ? "a completion" : "completion " + (i + 1) + " of " + all;
                throw stage.waitedInVain(
                        which + " on " + cq, timeout, cq.get().source().explainStall());
            }
            WorkCompletion completion = Objects.requireNonNull(taken);
            if (stage.isWatched()) {
                cq.host()
                        .report(new CompletionQueues.Polled(
                                cq.toString(),
                                completion.index(),
                                YamlNode.word(completion.kind()),
                                YamlNode.word(completion.status()),
                                completion.id(),
                                completion.succeeded() ? completion.length() : 0));
            }
            expect(completion);
        }
    }

    private boolean take() {
        taken = updateCi ? cq.get().source().poll() : cq.get().source().pollWithoutUpdate();
        return taken != null;
    }

    private void expect(WorkCompletion completion) {
        if (status != null && completion.status() != status) {
            throw new StepFailure("completion " + completion.index() + " of " + cq + " has status "
                    + YamlNode.word(completion.status()) + ", expected " + YamlNode.word(status)
                    + (completion.cause().isEmpty() ? "" : ": " + completion.cause()));
        }
        if (kind != null && completion.kind() != kind) {
            throw new StepFailure("the completion's kind is " + YamlNode.word(completion.kind()) + ", expected "
                    + YamlNode.word(kind));
        }
        if (id != null) {
            id.expect(completion.id(), "the completion's id");
        }
        if (length != null) {
            length.expect(completion.length(), "the completion's length");
        }
        if (immediate != null) {
            if (!completion.hasImmediate()) {
                throw new StepFailure("the completion has no immediate value");
            }
            immediate.expect(Integer.toUnsignedLong(completion.immediate()), "the immediate value");
        }
        if (fields != null && saves != null) {
            Cqe cqe = completion.cqe();
            fields.expectIn(cqe.buffer(), cqe.offset(), "the CQE");
            saves.takeFrom(cqe.buffer(), cqe.offset());
        }
    }
}
