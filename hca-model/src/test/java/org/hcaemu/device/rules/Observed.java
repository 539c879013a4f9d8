package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.collections.LongHashSet;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.Steppable;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.kit.bus.ModelDevice;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;

/** The model with what only its own rules may use: its trace, an IOMMU, and a way to hold it still. */
final class Observed extends ModelDevice {
    private static final int MAX_ACCESSES = 200_000;

    final LongHashSet unmapped = new LongHashSet();
    final LongHashSet readOnly = new LongHashSet();

    /** The addresses that the adapter has copied from, and those that it has read in place. */
    final List<Long> copies = new ArrayList<>();

    final List<Long> views = new ArrayList<>();

    private final List<Event> events = new ArrayList<>();
    private Trace trace;
    private boolean paused;
    private int accesses;

    Observed(AdapterConfig config) {
        super(config);
    }

    static Observed of(Rig rig) {
        return (Observed) rig.device;
    }

    /** A running function of another adapter. */
    static Rig rig(Choices any, AdapterConfig config) {
        Rig rig = new Rig(new Observed(config), any);
        rig.start();
        return rig;
    }

    static Rig awkward(Choices any, AwkwardMode mode) {
        return rig(any, AdapterConfig.defaults().withSeed(any.from(0, 999)).withAwkward(Set.of(mode)));
    }

    static Observed listening(Rig rig, Topic... topics) {
        Observed device = of(rig);
        device.trace.subscribe(Set.of(topics), (time, source, event) -> device.events.add(event));
        return device;
    }

    /** Takes the events of one kind. */
    <T extends Event> List<T> take(Class<T> kind) {
        List<T> taken = events.stream().filter(kind::isInstance).map(kind::cast).toList();
        events.removeIf(kind::isInstance);
        return taken;
    }

    <T extends Event> T takeOne(Class<T> kind) {
        List<T> taken = take(kind);
        same("the count of events " + kind.getSimpleName(), 1, taken.size());
        return taken.get(0);
    }

    void expect(Event... due) {
        same("the list of events", List.of(due), take(due[0].getClass()));
    }

    void expectNo(Class<? extends Event> kind) {
        same("the list of events", List.of(), take(kind));
    }

    void unmap(long address) {
        unmapped.add(address / HostMemory.PAGE_SIZE);
    }

    void forgetReads() {
        copies.clear();
        views.clear();
    }

    void expectNoTimer() {
        same("the time of the next timer", Steppable.NEVER, adapter().nextDeadline());
    }

    /** Gives the adapter this, and then one step. Returns the work that it reports. */
    int stepAfter(Runnable input) {
        hold(input);
        return adapter().doWork();
    }

    /** Gives the adapter all of this before it takes a step. */
    void atOnce(Runnable input) {
        hold(input);
        pass(Rig.SETTLE_NANOS);
    }

    /** Gives the adapter this, and no step. */
    void hold(Runnable input) {
        paused = true;
        input.run();
        paused = false;
    }

    @Override
    public void reset() {
        unmapped.clear();
        readOnly.clear();
        forgetReads();
        events.clear();
        paused = false;
        super.reset();
    }

    @Override
    protected void runUntil(long time) {
        accesses = 0;
        if (!paused) {
            super.runUntil(time);
        }
    }

    @Override
    protected void listenTo(Trace newTrace) {
        trace = newTrace;
    }

    @Override
    protected Memory dma(Memory ram) {
        return new Memory() {
            @Override
            public boolean read(long address, MutableDirectBuffer to, int offset, int length) {
                copies.add(address);
                return isMapped(address) && ram.read(address, to, offset, length);
            }

            @Override
            public boolean write(long address, DirectBuffer from, int offset, int length) {
                return isMapped(address)
                        && !readOnly.contains(address / HostMemory.PAGE_SIZE)
                        && ram.write(address, from, offset, length);
            }

            @Override
            public boolean view(long address, int length, DirectBuffer view) {
                views.add(address);
                return isMapped(address) && ram.view(address, length, view);
            }
        };
    }

    private boolean isMapped(long address) {
        that(++accesses < MAX_ACCESSES, "the adapter accesses memory without end");
        return !unmapped.contains(address / HostMemory.PAGE_SIZE);
    }
}
