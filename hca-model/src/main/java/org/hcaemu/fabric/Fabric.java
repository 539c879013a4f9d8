package org.hcaemu.fabric;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.bus.Steppable;
import org.hcaemu.prm.Internal;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.RoceCodec;
import org.hcaemu.wire.WirePort;

/** One learning switch, with a link to each port that is attached. */
@Internal
public final class Fabric implements Steppable {
    private final LearningSwitch hub = new LearningSwitch();
    private final Map<String, Link> links = new LinkedHashMap<>();
    private final RoceCodec codec = new RoceCodec();
    private final Timetable timetable;
    private final List<Steppable> others = new ArrayList<>(0);
    private final long seed;
    private final Trace trace;

    public Fabric(NanoClock clock, long seed, Trace trace) {
        this.timetable = new Timetable(clock);
        this.seed = new SplittableRandom(seed).nextLong();
        this.trace = trace;
    }

    /**
     * Plugs a port into the switch. The name is the source of the link's events. With the fabric's seed it also decides
     * the link's luck, which therefore stays the same when other links come or go.
     */
    public Link attach(String name, WirePort port) {
        if (links.containsKey(name)) {
            throw new IllegalArgumentException("the fabric already has a link named " + name);
        }
        SplittableRandom random = new SplittableRandom(seed + name.hashCode());
        Link link = new Link(name, port, hub, timetable, codec, random, trace.from(name));
        links.put(name, link);
        return link;
    }

    /**
     * Teaches the switch that an address lies behind a link, as a host's first ARP or neighbour discovery does. Without
     * this, the first packet to each host is flooded to all.
     */
    public void announce(Link link, long mac) {
        hub.learn(mac, link.socket);
    }

    /** The links, in the order in which they were attached. */
    public List<Link> links() {
        return List.copyOf(links.values());
    }

    /** Steps a network that is not this switch along with it. */
    public void include(Steppable other) {
        others.add(other);
    }

    @Override
    public int doWork() {
        int work = timetable.doWork();
        for (int i = 0; i < others.size(); i++) {
            work += others.get(i).doWork();
        }
        return work;
    }

    @Override
    public long nextDeadline() {
        long deadline = timetable.nextDeadline();
        for (int i = 0; i < others.size(); i++) {
            deadline = Math.min(deadline, others.get(i).nextDeadline());
        }
        return deadline;
    }
}
