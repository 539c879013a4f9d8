package org.hcaemu.cli.run;

import java.util.EnumSet;
import java.util.Set;
import org.hcaemu.cli.report.RunFailed;
import org.hcaemu.cli.scenario.Scenario;
import org.hcaemu.cli.scenario.ScenarioEvent;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.trace.TraceListener;
import org.hcaemu.trace.misuse.Finding;

/**
 * Passes on the events of the chosen topics, and findings and the scenario's own whatever is chosen. What precedes
 * the first step is passed on only if it fails, or if commands are chosen.
 */
record TopicFilter(Set<Topic> topics, Scenario scenario, TraceListener next) implements TraceListener {
    void subscribeTo(Trace trace) {
        Set<Topic> wanted = EnumSet.of(Topic.SERVICE, Topic.MISUSE);
        wanted.addAll(topics);
        trace.subscribe(wanted, this);
    }

    @Override
    public void onEvent(long time, String source, Event event) {
        boolean routineSetup = scenario.stepsStarted() == 0
                && event.severity() == Event.Severity.NORMAL
                && !topics.contains(Topic.COMMAND);
        if (event instanceof RunFailed) {
            return; // the timeline and the JSON have endings of their own
        }
        if (event instanceof ScenarioEvent
                || event instanceof Finding
                || (topics.contains(event.topic()) && !routineSetup)) {
            next.onEvent(time, source, event);
        }
    }
}
