package org.hcaemu.exec.card;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.hcaemu.exec.process.Client;
import org.hcaemu.host.driver.DeviceEvents;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventQueueType;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.trace.QueueKind;
import org.jspecify.annotations.Nullable;

/** Whose each object of an adapter is, and who hears its events. An object is known by its name in the trace. */
public final class Queues {
    private static final Pattern OBJECT = Pattern.compile(".*\\b((?:QP|CQ|SRQ|SQ|RQ|UMEM|key) 0x\\p{XDigit}+)");

    private record Entry(Client owner, Consumer<Eqe> listener) {}

    private final DeviceEvents events;
    private final Map<String, Entry> entries = new HashMap<>();
    private final Set<Consumer<Eqe>> portListeners = new LinkedHashSet<>();

    Queues(DeviceEvents events) {
        this.events = events;
        events.onAsyncEvent(this::route);
    }

    /** Adds an object. The EQE is valid during the listener's call alone. */
    public void add(String object, Client owner, Consumer<Eqe> listener) {
        entries.put(object, new Entry(owner, listener));
    }

    public void remove(String object) {
        entries.remove(object);
    }

    /** The owner of the last object that a text names. */
    public @Nullable Client ownerOf(String text) {
        Matcher named = OBJECT.matcher(text);
        Entry entry = named.lookingAt() ? entries.get(named.group(1)) : null;
        return entry == null ? null : entry.owner();
    }

    /** Those who hear the events that belong to no object. */
    public Set<Consumer<Eqe>> portListeners() {
        return portListeners;
    }

    /** The EQ of all CQs. */
    public int completionEq() {
        return events.completionEq().number();
    }

    /** Sets the listener of a CQ's completion events, or takes it away. */
    public void onCompletion(int cqn, @Nullable Runnable listener) {
        if (listener == null) {
            events.forgetCq(cqn);
        } else {
            events.onCompletion(cqn, listener);
        }
    }

    private void route(Eqe eqe) {
        if (eqe.eventType() == EventType.PORT_CHANGE) {
            portListeners.forEach(listener -> listener.accept(eqe));
            return;
        }
        Entry entry = entries.get(objectOf(eqe));
        if (entry != null) {
            entry.listener().accept(eqe);
        }
    }

    private static String objectOf(Eqe eqe) {
        int number = eqe.queue().qpnRqnSqn();
        return switch (eqe.eventType()) {
            case EventType.CQ_ERROR -> QueueKind.CQ.label(eqe.cqError().cqn());
            case EventType.SRQ_CATAS_ERROR, EventType.SRQ_RQ_LIMIT -> QueueKind.SHARED_RECEIVE.label(number);
            default ->
                switch (eqe.queue().type()) {
                    case EventQueueType.RQ -> QueueKind.ETHERNET_RECEIVE.label(number);
                    case EventQueueType.SQ -> QueueKind.ETHERNET_SEND.label(number);
                    default -> QueueKind.SEND.label(number);
                };
        };
    }
}
