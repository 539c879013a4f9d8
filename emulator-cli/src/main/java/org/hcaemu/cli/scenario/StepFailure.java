package org.hcaemu.cli.scenario;

import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.jspecify.annotations.Nullable;

/** A step that could not be done, or whose expectation did not hold. It ends the run. */
public final class StepFailure extends RuntimeException {
    private final transient YamlNode.@Nullable Place place;
    private final int status;
    private boolean canBeExpected = true;

    public StepFailure(String cause) {
        this(null, cause);
    }

    StepFailure(YamlNode.@Nullable Place place, String cause) {
        this(place, cause, ExitStatus.FOUND);
    }

    StepFailure(YamlNode.@Nullable Place place, String cause, int status) {
        super(cause, null, false, false);
        this.place = place;
        this.status = status;
    }

    /** A failure that lies in the step itself, and so says nothing of the adapter. */
    static StepFailure ofWrongStep(YamlNode.Place place, String cause) {
        StepFailure failure = new StepFailure(place, cause);
        failure.canBeExpected = false;
        return failure;
    }

    /** Whether {@code expect_failure} may take it. */
    public boolean canBeExpected() {
        return canBeExpected;
    }

    /** The exit status of the run. */
    public int status() {
        return status;
    }

    /** Where the step or declaration stands. It is known once the failure has left that step. */
    public YamlNode.@Nullable Place place() {
        return place;
    }
}
