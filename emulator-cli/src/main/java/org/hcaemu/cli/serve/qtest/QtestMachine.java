package org.hcaemu.cli.serve.qtest;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.bus.Memory;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.fabric.Link;
import org.hcaemu.testbed.Rack;
import org.hcaemu.trace.Trace;

/** All that is behind the port: a host and perhaps its peer, their switch and their clock. */
public final class QtestMachine {
    /** The first host's name, in requests and as the source of events. */
    public static final String NAME = "hca";

    /** The second host's. */
    public static final String PEER = "peer";

    /** A step of the clock stops at this many timers; any others then fire together, at its end. */
    private static final int MAX_STOPS = 1_000_000;

    private final QtestRam ram = new QtestRam(QtestRam.LIMIT);
    private final QtestRam peerRam = new QtestRam(QtestRam.LIMIT / 4);
    private final List<QtestHost> hosts = new ArrayList<>();
    private final List<Link> links = new ArrayList<>();
    private final Trace trace = new Trace(this::timeSinceStart);
    private final AdapterConfig config;
    private final AdapterConfig peerConfig;
    private Consumer<Link> linkWatcher = link -> {};
    private long timeBeforeReset;
    private Rack rack;
    private int selected;

    /** The peer, if a request adds it, has the next address, numbers and seed. */
    public QtestMachine(AdapterConfig config) {
        this.config = config;
        trace.on(config.link());
        peerConfig = config.withMac(config.mac() + 1).withOrdinal(1).withSeed(config.seed() + 1);
        powerOn();
    }

    public Trace trace() {
        return trace;
    }

    public Memory memory() {
        return ram;
    }

    public Memory peerMemory() {
        return peerRam;
    }

    /** Tells of each link that is made from now on. */
    public void onLink(Consumer<Link> watcher) {
        linkWatcher = watcher;
    }

    private long timeSinceStart() {
        return timeBeforeReset + rack.nanoTime();
    }

    private void powerOn() {
        rack = Rack.inVirtualTime(config.seed(), trace);
        hosts.add(new QtestHost(rack.add(NAME, config, ram), ram));
    }

    /** A new adapter is the surest way to the same bytes as at the start. The old ones' resets tell the watchers. */
    void reset() {
        hosts.forEach(host -> host.machine.adapter().reset());
        hosts.clear();
        links.clear();
        ram.clear();
        peerRam.clear();
        selected = 0;
        timeBeforeReset = timeSinceStart();
        powerOn();
    }

    void addPeer() throws BadRequest {
        if (hosts.size() > 1) {
            throw new BadRequest("there is a peer already");
        }
        rack.fabric().manage();
        hosts.add(new QtestHost(rack.add(PEER, peerConfig, peerRam), peerRam));
        hosts.forEach(host -> links.add(rack.connect(host.machine)));
        links.forEach(linkWatcher);
    }

    /** The host that requests reach. */
    QtestHost host() {
        return hosts.get(selected);
    }

    QtestHost host(String name) throws BadRequest {
        for (QtestHost host : hosts) {
            if (host.machine.name().equals(name)) {
                return host;
            }
        }
        throw new BadRequest("there is no device " + RequestLine.quote(name) + ", only hca and, after peer_add, peer");
    }

    void select(String name) throws BadRequest {
        selected = hosts.indexOf(host(name));
    }

    /** The selected host's link to the switch. */
    Link link() throws BadRequest {
        if (links.isEmpty()) {
            throw new BadRequest("there is no link before peer_add");
        }
        return links.get(selected);
    }

    /** What ends a line that tells of a host unasked: nothing for the first, as in QEMU, and else its name. */
    String mark(QtestHost host) {
        return hosts.indexOf(host) == 0 ? "" : " " + host.machine.name();
    }

    long now() {
        return rack.nanoTime();
    }

    long nextDeadline() {
        return rack.nextDeadline();
    }

    void runUntilIdle() {
        rack.runUntil(now());
    }

    void step(long nanos) {
        long end = now() + nanos;
        for (int stops = 0; stops < MAX_STOPS && rack.nextDeadline() < end; stops++) {
            rack.runUntil(rack.nextDeadline());
        }
        rack.skipTo(end);
    }
}
