package org.hcaemu.cli.scenario;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.device.Adapter;
import org.hcaemu.fabric.Link;

/** Takes steps in a scenario's words on adapters that somebody else drives. */
public final class LiveSteps {
    private final Scope scope;

    public LiveSteps(Vocabulary vocabulary) {
        scope = new Scope(new Stage(""), Path.of(""), vocabulary);
    }

    public void add(String name, Adapter adapter, Link link) {
        YamlNode node = YamlNode.option(name, name);
        Keys keys = scope.vocabulary().host().read(YamlNode.empty(node.place()));
        ScenarioHost host = new ScenarioHost(name, scope.hosts().size(), keys, scope.stage());
        host.plug(adapter, link);
        scope.add(node, host);
    }

    /**
     * Checks one step, and returns its action. Both throw {@link BadInput} if the step is wrong, having changed
     * nothing; the action throws {@link StepFailure} if an expectation does not hold.
     */
    public Runnable check(YamlNode step) {
        Runnable action = new StepLists(scope).step(step).action();
        return () -> {
            try {
                action.run();
            } catch (IllegalArgumentException | IllegalStateException refusal) {
                throw step.error(String.valueOf(refusal.getMessage()));
            }
        };
    }

    /** Checks a list of steps, or a mapping with {@code steps} and a {@code version}, and then takes them. */
    public void run(YamlNode file) {
        YamlNode steps = file;
        if (file.isMapping()
                && file.entries().stream().anyMatch(entry -> entry.key().word().equals("steps"))) {
            Scenario.requireKnownVersion(file);
            steps = Signature.of("file of faults: version steps").read(file).get("steps");
        }
        Mistakes mistakes = new Mistakes();
        List<Runnable> actions = new ArrayList<>();
        for (YamlNode step : steps.items()) {
            mistakes.attempt(step, () -> actions.add(check(step)));
        }
        mistakes.raise();
        actions.forEach(Runnable::run);
    }
}
