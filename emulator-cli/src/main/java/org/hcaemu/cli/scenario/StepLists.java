package org.hcaemu.cli.scenario;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.hcaemu.cli.scenario.yaml.YamlNode;

/** Checks lists of steps, and counts how many steps a run will take. */
final class StepLists {
    /** The most steps that a run may take, with every repetition counted. */
    static final long MAX_STEPS = 100_000_000;

    private static final Pattern EXPECTATION = Pattern.compile("expect|poll|wait_");

    private record Sequence(List<Step> steps, Stage stage) implements Runnable {
        @Override
        public void run() {
            for (int i = 0; i < steps.size(); i++) {
                stage.perform(steps.get(i));
            }
        }
    }

    private final Scope scope;
    private long repetitions = 1;
    private long total;

    StepLists(Scope scope) {
        this.scope = scope;
    }

    long total() {
        return total;
    }

    Runnable check(YamlNode list, long times) {
        if (!list.isList() && !list.isEmpty()) {
            throw list.error("steps are a list: start each with '- '");
        }
        long outer = repetitions;
        repetitions *= times;
        total += repetitions * list.items().size();
        if (total > MAX_STEPS) {
            throw scope.mistakes()
                    .last(list.error("with its repetitions, the scenario passes the limit of " + MAX_STEPS + " steps"));
        }
        List<Step> steps = new ArrayList<>();
        for (YamlNode item : list.items()) {
            scope.mistakes().attempt(item, () -> steps.add(step(item)));
        }
        repetitions = outer;
        return new Sequence(steps, scope.stage());
    }

    Step step(YamlNode item) {
        if (item.isScalar()) {
            return step(item, item, YamlNode.empty(item.place()));
        }
        List<YamlNode.Entry> entries = item.entries();
        if (entries.isEmpty()) {
            throw item.error("this step is empty");
        }
        YamlNode name = entries.get(0).key();
        if (entries.size() > 1) {
            YamlNode extra = entries.get(1).key();
            throw extra.error(YamlNode.quote(extra.text()) + " stands beside " + YamlNode.quote(name.text())
                    + ": indent it further to make it a key of that step, or start it with '- ' to make it a step");
        }
        return step(item, name, entries.get(0).value());
    }

    private Step step(YamlNode item, YamlNode name, YamlNode keys) {
        Runnable action = scope.vocabulary().check(name, keys, scope);
        if (repetitions == 0 && EXPECTATION.matcher(name.word()).lookingAt()) {
            throw name.error("this compares nothing, as it is repeated 0 times");
        }
        return new Step(item, action);
    }
}
