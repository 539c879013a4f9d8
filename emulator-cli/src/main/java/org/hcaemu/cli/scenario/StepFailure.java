package org.hcaemu.cli.scenario;

import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.jspecify.annotations.Nullable;

/** A step that could not be done, or whose expectation did not hold. It ends the run with exit status 1. */
public final class StepFailure extends RuntimeException {
    private final transient YamlNode.@Nullable Place place;

    public StepFailure(String cause) {
        this(null, cause);
    }

    StepFailure(YamlNode.@Nullable Place place, String cause) {
        super(cause, null, false, false);
        this.place = place;
    }

    /** Where the step or declaration stands. It is known once the failure has left that step. */
    public YamlNode.@Nullable Place place() {
        return place;
    }
}
