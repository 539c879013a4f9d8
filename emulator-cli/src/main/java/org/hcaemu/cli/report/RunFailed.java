package org.hcaemu.cli.report;

import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;

/**
 * The last event of a run that failed, which its page tells first.
 *
 * @param place where the failed step stands, or nothing if no step is to blame
 */
public record RunFailed(String place, String cause) implements Event {
    @Override
    public Topic topic() {
        return Topic.SERVICE;
    }

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }

    @Override
    public String summary() {
        return "failed: " + cause;
    }
}
