package org.hcaemu.cli.scenario;

import java.util.List;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;

/** What the scenario itself did or saw. The timeline shows these whichever topics are chosen. */
public interface ScenarioEvent extends Event {
    @Override
    default Topic topic() {
        return Topic.SERVICE;
    }

    /**
     * A step begins.
     *
     * @param included the file that holds it, or nothing for the scenario's own
     */
    record StepStarted(int line, String step, String included) implements ScenarioEvent {
        @Override
        public String summary() {
            return "line " + line + (included.isEmpty() ? "" : " of " + included) + ": " + step;
        }
    }

    /** A line of the scenario's own. */
    record Note(String text) implements ScenarioEvent {
        @Override
        public String summary() {
            return "# " + text;
        }
    }

    /** Something that a step read, in words, and as structures if it has a layout. */
    record Observed(String what, String text, List<Part> structures) implements ScenarioEvent {
        @Override
        public String summary() {
            return what + (text.startsWith("\n") ? ":" : ": ") + text;
        }
    }
}
