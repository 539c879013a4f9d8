package org.hcaemu.trace;

import org.hcaemu.prm.ethernet.EthernetQueueState;

/**
 * An SQ or an RQ moved between two values of {@link EthernetQueueState}.
 *
 * @param cause why the device moved it, or empty if a command did
 */
public record EthernetQueueChanged(QueueKind kind, int number, int from, int to, String cause) implements Event {
    @Override
    public Topic topic() {
        return Topic.STATE;
    }

    @Override
    public Severity severity() {
        return cause.isEmpty() ? Severity.NORMAL : Severity.ERROR;
    }

    @Override
    public String summary() {
        return kind.label(number) + " " + EthernetQueueState.nameOf(from) + " -> " + EthernetQueueState.nameOf(to)
                + (cause.isEmpty() ? "" : ": " + cause);
    }
}
