package org.hcaemu.trace;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.prm.Internal;

/** Carries events from a source to listeners. Guard each {@link #emit} with {@link #wants}, so that off is free. */
public final class Trace {
    private record Subscription(int topics, TraceListener listener) {}

    /** What all sources of one trace share. */
    private static final class Audience {
        final List<AutoCloseable> outputs = new ArrayList<>();
        LinkLayer link = LinkLayer.ETHERNET;
        int topics;
        Subscription[] subscriptions = {};

        void set(Stream<Subscription> all) {
            subscriptions = all.toArray(Subscription[]::new);
            topics = 0;
            for (Subscription subscription : subscriptions) {
                topics |= subscription.topics();
            }
        }
    }

    private final Audience audience;
    private final NanoClock clock;
    private final String source;

    public Trace(NanoClock clock) {
        this(new Audience(), clock, "");
    }

    private Trace(Audience audience, NanoClock clock, String source) {
        this.audience = audience;
        this.clock = clock;
        this.source = source;
    }

    /** The same trace, with the same listeners, for events of the named source: a host or a part of the fabric. */
    public Trace from(String name) {
        return new Trace(audience, clock, name);
    }

    /** Adds a listener to these topics of all sources. */
    public void subscribe(Set<Topic> topics, TraceListener listener) {
        int bits = 0;
        for (Topic topic : topics) {
            bits |= topic.bit;
        }
        audience.set(Stream.concat(Arrays.stream(audience.subscriptions), Stream.of(new Subscription(bits, listener))));
    }

    public void unsubscribe(TraceListener listener) {
        audience.set(
                Arrays.stream(audience.subscriptions).filter(s -> !s.listener().equals(listener)));
    }

    /** Leaves an output, such as a capture, to be closed by {@link #end}. */
    @Internal
    public void closeAtEnd(AutoCloseable output) {
        audience.outputs.add(output);
    }

    /** No more events will come. */
    @Internal
    public void end() {
        CloseHelper.closeAll(audience.outputs);
    }

    /** What the frames of all sources are. */
    @Internal
    public LinkLayer link() {
        return audience.link;
    }

    /** Says that, before anything is attached or subscribed. */
    @Internal
    public Trace on(LinkLayer link) {
        audience.link = link;
        return this;
    }

    /** The time that an event would have now. */
    @Internal
    public long nanoTime() {
        return clock.nanoTime();
    }

    public boolean wants(Topic topic) {
        return (audience.topics & topic.bit) != 0;
    }

    public void emit(Event event) {
        int bit = event.topic().bit;
        for (Subscription subscription : audience.subscriptions) {
            if ((subscription.topics() & bit) != 0) {
                subscription.listener().onEvent(clock.nanoTime(), source, event);
            }
        }
    }
}
