package org.hcaemu.fabric;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Steppable;
import org.hcaemu.prm.Internal;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.WirePort;
import org.jspecify.annotations.Nullable;

/** One switch, of the trace's link layer, with a link to each port that is attached. */
@Internal
public final class Fabric implements Steppable {
    public static final int MOST_INFINIBAND_PORTS = SubnetSwitch.MOST_PORTS;

    /** The P_Keys of one block, less the default one. */
    public static final int MOST_PARTITIONS = 31;

    private static final long LATENESS_OF_A_THREAD = 1_000_000;

    private final Switch hub;
    private final Map<String, Link> links = new LinkedHashMap<>();
    private final PacketCodec codec = new PacketCodec();
    private final Timetable timetable;
    private final List<Steppable> others = new ArrayList<>(0);
    private final long seed;
    private final Trace trace;
    private @Nullable SubnetSweeper manager;

    public Fabric(NanoClock clock, boolean byWallClock, long seed, Trace trace) {
        this.timetable = new Timetable(clock, byWallClock ? LATENESS_OF_A_THREAD : 0);
        this.seed = new SplittableRandom(seed).nextLong();
        this.trace = trace;
        hub = trace.link() == LinkLayer.ETHERNET ? new LearningSwitch() : new SubnetSwitch(timetable);
    }

    /** Has an InfiniBand switch run the built-in subnet manager. Call it before any port is attached. */
    public void manage() {
        if (hub instanceof SubnetSwitch subnet) {
            manager = new SubnetSweeper(subnet.agent, timetable);
        }
    }

    /** Has the built-in manager give the port that is attached next these P_Keys, from entry 1 of its table on. */
    public void partitionNext(int... pkeys) {
        if (pkeys.length > 0 && manager == null) {
            throw new IllegalArgumentException("partitions need InfiniBand, as RoCE has only the default one");
        }
        if (pkeys.length > MOST_PARTITIONS) {
            throw new IllegalArgumentException(
                    "a host has at most " + MOST_PARTITIONS + " P_Keys beside the default one");
        }
        if (manager != null) {
            manager.partitions(links.size() + 1, pkeys);
        }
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
        if (hub instanceof LearningSwitch learning) {
            learning.learn(mac, link.socket);
        }
    }

    /** The links, in the order in which they were attached. */
    public List<Link> links() {
        return List.copyOf(links.values());
    }

    /** Steps a network that is not this switch along with it. */
    public void include(Steppable other) {
        others.add(other);
    }

    /** Tells it until when its caller means to let it run, or with 0 that this is unknown. */
    public void horizon(long time) {
        timetable.horizon(time);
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
