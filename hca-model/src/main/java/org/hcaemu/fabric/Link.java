package org.hcaemu.fabric;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.hcaemu.trace.FrameFaulted;
import org.hcaemu.trace.IdleFault;
import org.hcaemu.trace.LinkChanged;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.WirePort;

/**
 * The cable between one port and the switch. It starts perfect: up, infinitely fast, and without delay or faults. Rate
 * and delay hold in each direction, and a frame between two hosts crosses two links. Senders wait for it, so that it
 * loses nothing unless it is given a fault or a queue limit.
 */
public final class Link {
    /** The {@link #rate} of a link that takes no time to send a frame. */
    public static final long UNLIMITED = 0;

    private static final long MIN_RATE = 1_000;

    private static final Duration MAX_DURATION = Duration.ofDays(1);

    private final String name;
    private final WirePort port;
    final Switch.Socket socket;
    private final Switch hub;
    private final SplittableRandom random;
    private final Trace trace;
    private final IdleFaults idle = new IdleFaults();

    private final Outages outages;
    private final Uplink uplink;
    private final Downlink downlink;
    private final List<Channel> channels;

    /** How many reasons there are for the link to be down: outages, which may overlap, and {@link #up(boolean)}. */
    private int downs;

    private boolean pulled;

    Link(
            String name,
            WirePort port,
            Switch hub,
            Timetable timetable,
            PacketCodec codec,
            SplittableRandom random,
            Trace trace) {
        this.name = name;
        this.port = port;
        outages = new Outages(timetable, this::changeDowns);
        this.random = random;
        this.trace = trace;
        this.hub = hub;
        downlink = new Downlink(port, timetable, codec, trace);
        socket = hub.addSocket(new SwitchEnd());
        uplink = new Uplink(hub, socket, timetable, codec, trace);
        channels = List.of(uplink, downlink);
        port.plug(uplink);
    }

    public String name() {
        return name;
    }

    /** Sets the bits per second, from 1,000 up, or {@link #UNLIMITED}. Preamble, FCS and gap count, as on Ethernet. */
    public Link rate(long bitsPerSecond) {
        if (bitsPerSecond != UNLIMITED && bitsPerSecond < MIN_RATE) {
            throw new IllegalArgumentException("a link's rate is at least 1000 bits a second, not " + bitsPerSecond);
        }
        return shape(bitsPerSecond, uplink.pace.delay());
    }

    /** Sets the time that a frame takes from one end to the other, up to a day. */
    public Link delay(Duration delay) {
        return shape(uplink.pace.rate(), nanos(delay));
    }

    private Link shape(long bitsPerSecond, long delay) {
        hub.onLinkShaped();
        channels.forEach(channel -> channel.shape(bitsPerSecond, delay));
        return this;
    }

    /**
     * Makes the link lossy. Senders no longer wait for it; this many bytes, up to 1 GiB, may wait or travel in each
     * direction, and frames past that are dropped.
     */
    public Link queueLimit(long bytes) {
        if (bytes < 0 || bytes > Channel.MAX_QUEUE) {
            throw new IllegalArgumentException("a link's queue holds from 0 bytes to 1 GiB, not " + bytes);
        }
        channels.forEach(channel -> channel.queueLimit(bytes));
        return this;
    }

    /** Takes the {@link #queueLimit} away, so that senders wait for the link again. */
    public Link noQueueLimit() {
        channels.forEach(Channel::noQueueLimit);
        return this;
    }

    /** Adds a fault. Each fault sees, and counts, the frames that earlier ones have not dropped. */
    public Link inject(Fault fault) {
        (fault.aim().inbound() ? downlink : uplink).inject(idle.add(new Saboteur(fault, random.split())));
        return this;
    }

    /** The faults that have had no frame to strike so far, and the outages that have not begun, each with a reason. */
    public List<IdleFault> idleFaults() {
        return Stream.concat(idle.explain(name).stream(), outages.idle()).toList();
    }

    /** The faults that can still strike. */
    public List<Fault> faults() {
        return channels.stream().flatMap(Channel::faults).toList();
    }

    /** All that keeps it from being perfect, in words: its shape, its outages and its faults. */
    public List<String> conditions() {
        Pace pace = uplink.pace;
        List<String> all = new ArrayList<>();
        if (pace.rate() != UNLIMITED) {
            all.add("a rate of " + pace.rate() + " b/s");
        }
        if (pace.delay() != 0) {
            all.add("a delay of " + pace.delay() + " ns");
        }
        uplink.queueLimit().ifPresent(bytes -> all.add("a queue of " + bytes + " bytes"));
        outages.describe().forEach(all::add);
        faults().forEach(fault -> all.add(fault.toString()));
        return all;
    }

    /** Ends the outages that are under way, and drops those that are planned, also by {@link #flap}. */
    public Link clearOutages() {
        outages.clear();
        return this;
    }

    /** Removes all faults. Rate, delay and outages stay. */
    public Link clearFaults() {
        channels.forEach(Channel::clearFaults);
        return this;
    }

    /**
     * Pulls the cable or puts it back. The port loses its carrier, and frames on the way are lost. Asking for a link to
     * be up that only an outage keeps down {@linkplain #clearOutages clears the outages}.
     */
    public Link up(boolean up) {
        if (pulled == up) {
            pulled = !up;
            changeDowns(up ? -1 : 1);
        } else if (up && !isUp()) {
            outages.clear();
        }
        return this;
    }

    public boolean isUp() {
        return downs == 0;
    }

    /** Takes the link down once, {@code after} from now. */
    public Link outage(Duration after, Duration length) {
        long up = nanos(after);
        long down = nanos(length);
        outages.plan("an outage", 1, () -> up, () -> down);
        return this;
    }

    /** Takes the link down so many times. Each stretch, up or down, lasts a seeded time of up to twice its mean. */
    public Link flap(int times, Duration meanUp, Duration meanDown) {
        if (times < 0) {
            throw new IllegalArgumentException("a link cannot flap " + times + " times");
        }
        long up = 2 * nanos(meanUp) + 1;
        long down = 2 * nanos(meanDown) + 1;
        SplittableRandom luck = random.split();
        outages.plan("a flap", times, () -> luck.nextLong(up), () -> luck.nextLong(down));
        return this;
    }

    /** How many frames, in both directions, have met this fate on the link. */
    public long count(FrameFaulted.Fate fate) {
        return channels.stream().mapToLong(channel -> channel.count(fate)).sum();
    }

    @Override
    public String toString() {
        return "link of " + name;
    }

    static long nanos(Duration duration) {
        if (duration.isNegative() || duration.compareTo(MAX_DURATION) > 0) {
            throw new IllegalArgumentException("a time on a link is from 0 to a day, not " + duration);
        }
        return duration.toNanos();
    }

    private void changeDowns(int change) {
        boolean wasUp = isUp();
        downs += change;
        if (isUp() != wasUp) {
            channels.forEach(channel -> channel.up(isUp()));
            if (trace.wants(Topic.STATE)) {
                trace.emit(new LinkChanged(isUp()));
            }
            port.carrier(isUp());
            socket.carrier(isUp());
        }
    }

    private final class SwitchEnd implements Switch.Cable {
        @Override
        public Downlink downlink() {
            return downlink;
        }

        @Override
        public Trace trace() {
            return trace;
        }

        @Override
        public void disable(boolean off) {
            changeDowns(off ? 1 : -1);
        }
    }
}
