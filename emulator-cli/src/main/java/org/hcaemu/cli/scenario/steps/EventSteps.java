package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.ScenarioEvent;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Stage;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.verbs.AsyncEvent;

/** Steps that take the events which the driver has got from its EQs: of completions, and asynchronous ones. */
public final class EventSteps implements Family {
    @Override
    public List<String> signatures() {
        return List.of(
                "wait_event: cq timeout",
                "wait_async: host event number timeout",
                "expect_no_event: cq",
                "expect_no_async: host");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        Stage stage = scope.stage();
        long timeout = keys.duration("timeout", Stage.DEFAULT_TIMEOUT);
        if (keys.name().endsWith("async")) {
            ScenarioHost host = scope.host(keys);
            host.requireDriver(keys.node(), keys.name());
            return keys.name().equals("wait_async")
                    ? waitAsync(host, keys, scope, timeout)
                    : () -> {
                        AsyncEvent event = host.device().pollAsyncEvent();
                        if (event != null) {
                            throw new StepFailure("expected no asynchronous event, but got " + describe(event));
                        }
                    };
        }
        Declared<CqEnd> cq = scope.find(CompletionQueues.CQ, keys.get("cq"));
        if (keys.name().equals("expect_no_event")) {
            return () -> {
                if (cq.get().own().pollEvent()) {
                    throw new StepFailure("expected no event of " + cq + ", but there is one");
                }
            };
        }
        return () -> {
            if (!stage.await(cq.get().own()::pollEvent, timeout)) {
                throw stage.waitedInVain(
                        "an event of " + cq, timeout, cq.get().own().explainMissingEvent());
            }
            cq.host()
                    .report(new ScenarioEvent.Observed(
                            cq.toString(), "the driver takes a completion event", List.of()));
        };
    }

    /** Events of other kinds are passed over: one failure often raises several, in no promised order. */
    private static Runnable waitAsync(ScenarioHost host, Keys keys, Scope scope, long timeout) {
        AsyncEvent.Kind kind = keys.get("event").choice("event", AsyncEvent.Kind.values());
        LongSupplier number = scope.value(keys, "number", 0, Integer.MAX_VALUE);
        BooleanSupplier arrived = () -> {
            for (AsyncEvent event; (event = host.device().pollAsyncEvent()) != null; ) {
                host.report(new ScenarioEvent.Observed("asynchronous event", describe(event), List.of()));
                if (event.kind() == kind && (!keys.has("number") || event.number() == number.getAsLong())) {
                    return true;
                }
            }
            return false;
        };
        return () -> {
            if (!scope.stage().await(arrived, timeout)) {
                throw scope.stage().waitedInVain("the event " + YamlNode.word(kind), timeout);
            }
        };
    }

    private static String describe(AsyncEvent event) {
        return YamlNode.word(event.kind()) + " of number 0x" + Integer.toHexString(event.number());
    }
}
