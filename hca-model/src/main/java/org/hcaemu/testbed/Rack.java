package org.hcaemu.testbed;

import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.Steppable;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.fabric.Fabric;
import org.hcaemu.fabric.Link;
import org.hcaemu.prm.Internal;
import org.hcaemu.trace.Trace;

/**
 * Adapters in their machines, one switch, one clock, and the loop that runs them. All that runs an adapter is built on
 * this: a testbed, the servers, and the kit's device. It is not thread-safe.
 */
@Internal
public final class Rack implements Steppable, NanoClock {
    private final NanoClock clock;
    private final boolean realTime;
    private final Trace trace;
    private final Fabric fabric;
    private final HostScheduler scheduler;

    private Rack(NanoClock clock, LongConsumer passTimeTo, boolean realTime, long seed, Trace trace) {
        this.clock = clock;
        this.realTime = realTime;
        this.trace = trace;
        fabric = new Fabric(clock, realTime, seed, trace);
        scheduler = new HostScheduler(clock, passTimeTo, fabric);
    }

    /** An empty rack whose time starts at 0, and passes only in its own calls. The seed decides the links' faults. */
    public static Rack inVirtualTime(long seed, LinkLayer link) {
        VirtualClock clock = new VirtualClock();
        return new Rack(clock, clock::advanceTo, false, seed, new Trace(clock).on(link));
    }

    /** The same, with a trace that outlives the rack, and knows its link layer. */
    public static Rack inVirtualTime(long seed, Trace trace) {
        VirtualClock clock = new VirtualClock();
        return new Rack(clock, clock::advanceTo, false, seed, trace);
    }

    /** An empty rack whose time starts at 0 and follows the wall's clock. A call that lets time pass sleeps. */
    public static Rack inRealTime(long seed, LinkLayer link, NanoClock wall) {
        long start = wall.nanoTime();
        NanoClock clock = () -> wall.nanoTime() - start;
        return new Rack(clock, time -> sleepUntil(clock, time), true, seed, new Trace(clock).on(link));
    }

    private static void sleepUntil(NanoClock clock, long time) {
        for (long now = clock.nanoTime(); now < time; now = clock.nanoTime()) {
            LockSupport.parkNanos(time - now);
        }
    }

    /** Adds a machine whose adapter is as at power-on, with no cable. The name is the source of its events. */
    public Machine add(String name, AdapterConfig config, Memory ram) {
        return add(name, config, ram, ram);
    }

    /** The same for an adapter that reaches its RAM by another way than the driver does, such as through an IOMMU. */
    public Machine add(String name, AdapterConfig config, Memory ram, Memory dma) {
        AdapterConfig fitted = config.withLink(trace.link());
        Machine machine =
                new Machine(name, realTime ? fitted.withWallClock() : fitted, ram, dma, scheduler, trace.from(name));
        scheduler.add(machine);
        return machine;
    }

    /** Cables a machine to the switch, which learns its adapter's address at once. */
    public Link connect(Machine machine) {
        Link link = fabric.attach(machine.name(), machine.port());
        fabric.announce(link, machine.mac());
        return link;
    }

    /** The switch, to which other ports can be attached too. */
    public Fabric fabric() {
        return fabric;
    }

    /** The events of all adapters and links. */
    public Trace trace() {
        return trace;
    }

    @Override
    public long nanoTime() {
        return clock.nanoTime();
    }

    /** Gives the switch and every adapter a turn, since their memory or their clock may have changed unannounced. */
    @Override
    public int doWork() {
        scheduler.wakeAll();
        return scheduler.round();
    }

    @Override
    public long nextDeadline() {
        return scheduler.nextDeadline();
    }

    /** Takes one step, as {@link Bus#advance} does. */
    public boolean advance(long deadline) {
        return scheduler.advance(deadline);
    }

    /** Lets time pass up to a deadline, and does all the work that falls due by then. */
    public void runUntil(long deadline) {
        scheduler.wakeAll();
        boolean more = true;
        while (more) {
            more = scheduler.advance(deadline);
        }
    }

    /** Lets time pass with no work done. The timers that it passes fire together in the next step. */
    public void skipTo(long time) {
        scheduler.skipTo(time);
    }

    /** How often the machines have been given their turns. */
    long rounds() {
        return scheduler.rounds();
    }
}
