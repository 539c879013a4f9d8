package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioEvent;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Site;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.driver.CqConsumer;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CqDoorbellRecord;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.Cqe128;

/** CQs, and the steps that poll, arm and change them. */
public final class CompletionQueues implements Family {
    static final Kind<CqEnd> CQ = new CqKind();

    private static final int DEFAULT_ENTRIES = 64;
    private static final int MAX_ENTRIES = 1 << 22;
    private static final int MAX_MODERATION_COUNT = 0xffff;
    private static final long MAX_MODERATION_MICROS = 0xfff;

    /** The driver has taken a CQE. */
    record Polled(String cq, int index, String kind, String status, long id, long length) implements ScenarioEvent {
        @Override
        public String summary() {
            return "polled completion " + index + " of " + cq + ": " + kind + ", " + status
                    + (id == 0 ? "" : ", id " + Long.toUnsignedString(id))
                    + (length == 0 ? "" : ", " + length + " bytes");
        }
    }

    @Override
    public List<Kind<?>> kinds() {
        return List.of(CQ);
    }

    @Override
    public List<String> signatures() {
        return List.of(
                "poll: cq count status kind id length immediate fields save update_ci timeout",
                "expect_empty: cq",
                "update_ci: cq",
                "arm: cq solicited sequence",
                "moderate: cq count period",
                "resize: cq entries");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        Declared<CqEnd> cq = scope.find(CQ, keys.get("cq"));
        return switch (keys.name()) {
            case "poll" -> new Poll(cq, keys, scope);
            case "expect_empty" ->
                () -> {
                    WorkCompletion completion = cq.get().source().poll();
                    if (completion != null) {
                        throw new StepFailure("expected " + cq + " to be empty, but it holds " + completion);
                    }
                };
            case "update_ci" -> () -> cq.get().source().updateConsumerCounter();
            case "arm" -> arm(cq, keys, scope);
            case "moderate" -> {
                int count = (int) Quantities.number(keys.get("count"), 0, MAX_MODERATION_COUNT);
                int micros = micros(keys.get("period"));
                yield () -> cq.get().own().moderate(count, micros);
            }
            default -> {
                keys.get("entries");
                int entries = keys.powerOfTwo("entries", 0, 1, MAX_ENTRIES);
                scope.reserve(keys.node(), (long) entries * entrySize(cq.keys()));
                yield () -> cq.get().own().resize(entries);
            }
        };
    }

    private static Runnable arm(Declared<CqEnd> cq, Keys keys, Scope scope) {
        boolean solicited = keys.flag("solicited", false);
        if (!keys.has("sequence")) {
            return () -> cq.get().own().completionRing().arm(solicited);
        }
        LongSupplier sequence = scope.value(keys, "sequence", 0, 3);
        return () -> cq.get().own().completionRing().arm(solicited, (int) sequence.getAsLong());
    }

    private static int micros(YamlNode period) {
        long nanos = Quantities.duration(period);
        long micros = TimeUnit.NANOSECONDS.toMicros(nanos);
        if (TimeUnit.MICROSECONDS.toNanos(micros) != nanos || micros > MAX_MODERATION_MICROS) {
            throw period.error("a CQ's period is a whole number of microseconds, at most " + MAX_MODERATION_MICROS);
        }
        return (int) micros;
    }

    private static int entrySize(Keys declaration) {
        return declaration.powerOfTwo("entry_size", Cqe.SIZE, Cqe.SIZE, Cqe128.SIZE);
    }

    private static final class CqKind extends Kind<CqEnd> {
        CqKind() {
            super("cqs", "cq: entries entry_size collapsed ignore_overrun pool context", "number", "polled");
        }

        @Override
        protected boolean hasDefault() {
            return true;
        }

        @Override
        protected Supplier<CqEnd> check(Keys keys, ScenarioHost host, Scope scope) {
            boolean collapsed = keys.flag("collapsed", false);
            int entries = keys.powerOfTwo("entries", collapsed ? 1 : DEFAULT_ENTRIES, 1, MAX_ENTRIES);
            scope.reserve(keys.node(), (long) entries * entrySize(keys));
            CqOptions options = new CqOptions(entries)
                    .entrySize(entrySize(keys))
                    .collapsed(collapsed)
                    .ignoreOverrun(keys.flag("ignore_overrun", false))
                    .edit(scope.edit(keys, CqContext::layout));
            IntSupplier pool = Pools.named(keys, host, scope);
            return () -> new CqEnd(host.device().createCq(options.pool(pool.getAsInt())));
        }

        @Override
        protected long property(CqEnd end, String property) {
            return property.equals("number")
                    ? end.cq.number()
                    : Integer.toUnsignedLong(end.source().completionRing().consumerCounter());
        }

        @Override
        public List<String> parts() {
            return List.of("ring", "record");
        }

        @Override
        public Structure layout(Keys declaration, String part) {
            if (part.equals("record")) {
                return CqDoorbellRecord.layout();
            }
            return entrySize(declaration) == Cqe.SIZE ? Cqe.layout() : Cqe128.layout();
        }

        @Override
        public Site site(CqEnd end, String part, ScenarioHost host) {
            CqConsumer ring = end.cq.completionRing();
            return part.equals("ring") ? Site.of(ring.ring()) : Site.of(host, ring.record());
        }

        @Override
        public Structure context() {
            return CqContext.layout();
        }

        @Override
        public Flyweight<?> query(CqEnd end) {
            return end.cq.query();
        }

        @Override
        public void destroy(CqEnd end) {
            end.cq.close();
        }
    }
}
