package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.agrona.collections.MutableLong;
import org.hcaemu.cli.scenario.Bounds;
import org.hcaemu.cli.scenario.Expectations;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.KeptEvents;
import org.hcaemu.cli.scenario.RunObserver;
import org.hcaemu.cli.scenario.ScenarioEvent;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Stage;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.misuse.Finding;
import org.hcaemu.trace.misuse.Rule;

/** Steps that order, repeat and annotate others, and let time pass. */
public final class ControlSteps implements Family {
    private static final long MAX_TIMES = 100_000_000;

    @Override
    public List<String> signatures() {
        return List.of(
                "repeat: times counter steps",
                "together: steps",
                "include: file",
                "wait: time",
                "note: text",
                "let: name value",
                "expect_value: value equals at_least at_most",
                "expect_failure: steps message",
                "expect_finding: rule host");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        Stage stage = scope.stage();
        return switch (keys.name()) {
            case "repeat" -> repeat(keys, scope);
            case "together" -> {
                Runnable steps = scope.steps(keys.get("steps"), 1);
                yield () -> stage.withoutPause(steps);
            }
            case "include" -> scope.files().include(keys.get("file"), steps -> scope.steps(steps, 1));
            case "wait" -> {
                long time = Quantities.duration(keys.get("time"));
                yield () -> stage.pass(time);
            }
            case "note" -> {
                Event note = new ScenarioEvent.Note(keys.get("text").text());
                yield () -> stage.report(note);
            }
            case "let" -> {
                LongSupplier value = Expression.of(keys.get("value"), scope, -1);
                MutableLong variable = scope.variable(keys.get("name"));
                yield () -> variable.set(value.getAsLong());
            }
            case "expect_value" -> {
                LongSupplier value = Expression.of(keys.get("value"), scope, -1);
                Bounds bounds = Bounds.of(keys, scope);
                yield () -> bounds.expect(value.getAsLong(), keys.get("value").toString());
            }
            case "expect_finding" -> expectFinding(keys, scope);
            default -> expectFailure(keys, scope);
        };
    }

    private static Runnable repeat(Keys keys, Scope scope) {
        long times = Quantities.number(keys.get("times"), 0, MAX_TIMES);
        MutableLong counter = keys.has("counter") ? scope.variable(keys.get("counter")) : new MutableLong();
        if (keys.get("steps").items().isEmpty()) {
            throw keys.node().error("repeat has no steps");
        }
        Runnable steps = scope.steps(keys.get("steps"), times);
        return () -> {
            for (long i = 0; i < times; i++) {
                counter.set(i);
                steps.run();
            }
        };
    }

    private static Runnable expectFailure(Keys keys, Scope scope) {
        String wanted = keys.has("message") ? keys.get("message").text() : "";
        if (keys.has("message") && wanted.isBlank()) {
            throw Expectations.refusal(keys.get("message"), "every message contains this");
        }
        Runnable steps = scope.steps(keys.get("steps"), 1);
        return () -> {
            String message = failureOf(steps);
            if (!message.toLowerCase(Locale.ROOT).contains(wanted.toLowerCase(Locale.ROOT))) {
                throw new StepFailure("expected a failure with " + YamlNode.quote(wanted) + ", but got: " + message);
            }
            scope.stage().report(new ScenarioEvent.Observed("failed as expected", message, List.of()));
        };
    }

    private static Runnable expectFinding(Keys keys, Scope scope) {
        Rule rule = keys.get("rule").choice("rule", Rule.values());
        KeptEvents<Finding> findings = scope.host(keys).keep(Finding.class, Topic.MISUSE);
        return () -> {
            RunObserver observer = scope.stage().observer();
            while (!findings.isEmpty()) {
                Finding finding = findings.take();
                if (finding.rule() == rule) {
                    observer.excuse(finding);
                    return;
                }
            }
            if (observer.checksMisuse()) {
                throw new StepFailure("there is no new finding of the rule " + rule.id());
            }
        };
    }

    private static String failureOf(Runnable steps) {
        try {
            steps.run();
        } catch (StepFailure failure) {
            if (!failure.canBeExpected()) {
                throw failure;
            }
            return String.valueOf(failure.getMessage());
        }
        throw new StepFailure("expected a failure, but every step succeeded");
    }
}
