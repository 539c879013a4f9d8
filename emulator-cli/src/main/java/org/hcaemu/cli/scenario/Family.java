package org.hcaemu.cli.scenario;

import java.util.List;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Signature;

/** Declarations and steps that belong together. */
public interface Family {
    /** What a host can declare. */
    default List<Kind<?>> kinds() {
        return List.of();
    }

    /** Each step's name and keys, in the form of {@link Signature#of}. */
    default List<String> signatures() {
        return List.of();
    }

    /**
     * Checks one of this family's steps and returns its action. Nothing exists yet: the action gets its objects from
     * their {@link Declared} when it runs, and throws {@link StepFailure} if the step fails.
     */
    default Runnable check(Keys keys, Scope scope) {
        throw new IllegalArgumentException(keys.name());
    }
}
