package org.hcaemu.exec.process;

import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;

/** The server has refused a process's call, as Linux would, or because it lacks the feature. */
public record CallRefused(String process, String call, String error, String cause) implements Event {
    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }

    @Override
    public String summary() {
        return process + ": " + call + " fails with \"" + error + "\": " + cause;
    }
}
