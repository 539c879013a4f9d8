package org.hcaemu.testbed;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.agrona.CloseHelper;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Steppable;
import org.hcaemu.fabric.Fabric;
import org.hcaemu.host.Checks;
import org.hcaemu.host.verbs.Neighbourhood;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.JvmFlag;
import org.hcaemu.trace.Trace;
import org.hcaemu.trace.misuse.MisuseChecker;
import org.jspecify.annotations.Nullable;

/** Hosts on one switch. Nothing runs, and no time passes, but in a call that waits: then all hosts run. */
public final class Testbed implements AutoCloseable {
    private final long seed;
    private final Rack rack;
    private final Neighbourhood neighbourhood;
    private final Map<String, Host> hosts = new LinkedHashMap<>();
    private @Nullable MisuseChecker checker;
    private boolean closed;

    /** An empty testbed with seed 0. */
    public Testbed() {
        this(0);
    }

    /** An empty testbed. The seed decides the links' faults and the adapters' awkward modes. */
    public Testbed(long seed) {
        this(seed, LinkLayer.ETHERNET);
    }

    /** The same with either link layer. On InfiniBand a built-in manager gives the nth host LID n. */
    public Testbed(long seed, LinkLayer link) {
        JvmFlag.require();
        this.seed = seed;
        rack = Rack.inVirtualTime(seed, link);
        rack.fabric().manage();
        neighbourhood = new Neighbourhood(rack.trace(), rack::rounds);
    }

    /** Adds a host with the default options. */
    public Host addHost(String name) {
        return addHost(name, new HostOptions());
    }

    /** Adds a host. Its adapter is powered and on the switch; its driver starts when {@link Host#device} is called. */
    public Host addHost(String name, HostOptions options) {
        if (closed) {
            throw new IllegalStateException("the testbed is closed");
        }
        if (hosts.containsKey(name)) {
            throw new IllegalArgumentException("there is already a host named " + name);
        }
        Host host = new Host(name, hosts.size() + 1, seed, options, rack, neighbourhood);
        hosts.put(name, host);
        if (checker != null) {
            watch(checker, host);
        }
        return host;
    }

    public Host host(String name) {
        Host host = hosts.get(name);
        if (host == null) {
            throw new IllegalArgumentException("there is no host named " + name + "; the hosts are " + hosts.keySet());
        }
        return host;
    }

    /** The hosts, in the order in which they were added. */
    public List<Host> hosts() {
        return List.copyOf(hosts.values());
    }

    /** The events of all hosts and links. Subscribe before a driver starts in order to see its bring-up. */
    public Trace trace() {
        return rack.trace();
    }

    /**
     * The misuse rules, which from the first call on watch all hosts.
     *
     * @throws IllegalStateException if that call comes after a driver has started
     */
    public MisuseChecker checkMisuse() {
        if (checker == null) {
            for (Host host : hosts.values()) {
                if (host.hasStarted()) {
                    throw new IllegalStateException("the driver of " + host + " has started, and the rules would miss"
                            + " mistakes with what it has made: call checkMisuse() before device()");
                }
            }
            checker = new MisuseChecker(trace());
            for (Host host : hosts.values()) {
                watch(checker, host);
            }
        }
        return checker;
    }

    private static void watch(MisuseChecker checker, Host host) {
        checker.watch(host.name(), host.memory());
        checker.watchFaults(host.name(), host.link::idleFaults);
    }

    /** The virtual time, in nanoseconds from the start. */
    public long nanoTime() {
        return rack.nanoTime();
    }

    /** Does all the work that is due now. No time passes. */
    public void runUntilIdle() {
        rack.runUntil(rack.nanoTime());
    }

    /** Lets this much virtual time pass, and does all the work that falls due in it. */
    public void runFor(Duration time) {
        long now = rack.nanoTime();
        rack.runUntil(now + Math.min(Checks.nanosOf(time), Steppable.NEVER - now));
    }

    /** Takes one step, as {@link Bus#advance} does. */
    public boolean advance(long deadline) {
        return rack.advance(deadline);
    }

    /**
     * Runs something of yours, such as a network simulator, on the testbed's clock. It gets a turn whenever the
     * adapters do, and time never passes its next deadline.
     */
    public void include(Steppable other) {
        rack.fabric().include(other);
    }

    @Internal
    public Fabric fabric() {
        return rack.fabric();
    }

    /** Closes each device whose driver was started, even if closing another throws, and then each capture. */
    @Override
    public void close() {
        closed = true;
        try {
            CloseHelper.closeAll(hosts.values().stream()
                    .<AutoCloseable>map(host -> host::stop)
                    .toList());
        } finally {
            trace().end();
        }
    }
}
