package org.hcaemu.cli.run;

import java.io.PrintWriter;
import org.hcaemu.cli.report.Timeline;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.misuse.Finding;

/** A run as a timeline, and a last line with its result. */
final class TextReport implements RunReport {
    private final PrintWriter out;
    private final Timeline timeline;
    private final boolean quiet;

    TextReport(PrintWriter out, Timeline.Detail detail, boolean quiet) {
        this.out = out;
        this.quiet = quiet;
        timeline = new Timeline(out, detail);
    }

    @Override
    public void onEvent(long time, String source, Event event) {
        timeline.onEvent(time, source, event);
    }

    @Override
    public void end(Outcome outcome) {
        if (!quiet) {
            out.println((outcome.passed() ? "passed: " : "failed: ") + outcome.steps()
                    + (outcome.steps() == 1 ? " step, " : " steps, ") + Timeline.time(outcome.time())
                    + " of virtual time");
            for (Observation.CountedFinding counted : outcome.findings()) {
                Finding finding = counted.finding();
                out.println("mistake of " + finding.host() + ": "
                        + finding.rule().id() + ": " + finding.object() + counted.times());
            }
        }
    }
}
