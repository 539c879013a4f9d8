package org.hcaemu.kit.rules;

import java.util.List;
import java.util.Locale;
import org.hcaemu.kit.rig.ScriptStep;

/**
 * How a rule has fared.
 *
 * @param message why it failed or was skipped
 * @param script the smallest case that fails, if any
 */
public record Verdict(
        NumberedRule rule, Result result, int tries, long nanos, String message, List<ScriptStep> script) {
    /** Not run means that the device was lost in an earlier rule. */
    public enum Result {
        PASSED,
        FAILED,
        SKIPPED,
        NOT_RUN;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
