package org.hcaemu.cli.run;

import java.util.List;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.trace.TraceListener;
import org.jspecify.annotations.Nullable;

/** What a run prints on standard output: its events as they come, and then how it ended. */
interface RunReport extends TraceListener {
    /**
     * How a run ended.
     *
     * @param status the exit status that the observers ask for
     */
    record Outcome(
            @Nullable StepFailure failure,
            List<Observation.CountedFinding> findings,
            int status,
            long steps,
            long time) {
        boolean passed() {
            return failure == null && status == ExitStatus.SUCCESS;
        }
    }

    void end(Outcome outcome);
}
