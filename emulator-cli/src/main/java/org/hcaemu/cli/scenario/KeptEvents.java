package org.hcaemu.cli.scenario;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.trace.TraceListener;

/** One host's events of one type, oldest first, until steps take them. */
public final class KeptEvents<E extends Event> implements TraceListener {
    private static final int MAX_KEPT = 1 << 14;

    private final Class<E> type;
    private final Topic topic;
    private final String host;
    private final Deque<E> events = new ArrayDeque<>();
    private boolean overflowed;

    KeptEvents(Class<E> type, Topic topic, String host) {
        this.type = type;
        this.topic = topic;
        this.host = host;
    }

    void subscribeTo(Trace trace) {
        trace.subscribe(EnumSet.of(topic), this);
    }

    @Override
    public void onEvent(long time, String source, Event event) {
        if (type.isInstance(event) && source.equals(host)) {
            overflowed |= events.size() == MAX_KEPT;
            if (!overflowed) {
                events.add(type.cast(event));
            }
        }
    }

    public boolean isEmpty() {
        if (events.isEmpty() && overflowed) {
            throw new StepFailure(
                    "more than the limit of " + MAX_KEPT + " waited to be checked, and the rest are lost");
        }
        return events.isEmpty();
    }

    void clear() {
        events.clear();
    }

    public E take() {
        return events.remove();
    }
}
