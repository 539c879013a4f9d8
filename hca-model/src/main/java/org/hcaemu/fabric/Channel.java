package org.hcaemu.fabric;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.hcaemu.trace.FrameFaulted;
import org.hcaemu.trace.FrameFaulted.Fate;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.WireSink;
import org.jspecify.annotations.Nullable;

/** One direction of a link. Its faults judge each frame; what survives waits for the transmitter, then travels. */
abstract class Channel implements WireSink {
    /** No sender that heeds {@link #freeAt} comes near this, unless faults hold its frames back. */
    static final int MAX_QUEUE = 1 << 30;

    private static final int POOL_LIMIT = 4096;
    private static final int POOL_LIMIT_FOR_TRAINS = 8;

    /** The longest that a train keeps other frames waiting. */
    static final long TRAIN_NANOS = 11_000;

    final Pace pace;
    final Timetable timetable;

    private final WireSink farEnd;
    private final boolean inbound;
    private final Trace trace;
    private final PacketCodec codec;
    private final List<Saboteur> saboteurs = new ArrayList<>();
    private final ArrayDeque<Flight> pool = new ArrayDeque<>(0);
    private final Map<Fate, Long> counts = new EnumMap<>(Fate.class);
    private final Packet decoded = new Packet();

    private long queueLimit = MAX_QUEUE;
    private long queued;
    /** The frames on the way that no fault holds back, which later ones must not overtake. */
    private int inOrder;

    private boolean lossless = true;
    private boolean up = true;
    /** Up, and without rate, delay or faults. */
    private boolean perfect = true;
    /** Counts the link's changes of state, which no frame survives. */
    private int era;

    Channel(WireSink farEnd, boolean inbound, Timetable timetable, PacketCodec codec, Trace trace) {
        this.farEnd = farEnd;
        this.inbound = inbound;
        this.timetable = timetable;
        pace = new Pace(timetable.lateness);
        this.codec = codec;
        this.trace = trace;
    }

    /** The earliest time at which the far end lets a frame set out, which is now or later. */
    abstract long clearance(long now, long destination, int length, int frames);

    void shape(long bitsPerSecond, long delay) {
        pace.set(bitsPerSecond, delay);
        changed();
    }

    final OptionalLong queueLimit() {
        return lossless ? OptionalLong.empty() : OptionalLong.of(queueLimit);
    }

    final void queueLimit(long bytes) {
        queueLimit = bytes;
        lossless = false;
    }

    final void noQueueLimit() {
        queueLimit = MAX_QUEUE;
        lossless = true;
    }

    final void inject(Saboteur saboteur) {
        saboteurs.add(saboteur);
        changed();
    }

    final Stream<Fault> faults() {
        return saboteurs.stream().map(Saboteur::fault);
    }

    final void clearFaults() {
        saboteurs.clear();
        changed();
    }

    void up(boolean isUp) {
        up = isUp;
        era++;
        pace.restart();
        changed();
    }

    final long count(Fate fate) {
        return counts.getOrDefault(fate, 0L);
    }

    /** Whether senders wait for it. With a queue limit they don't, and it drops what does not fit. */
    final boolean isLossless() {
        return lossless && up;
    }

    final boolean isPerfect() {
        return perfect;
    }

    /** Faults and a queue limit judge each frame by itself. */
    final boolean takesTrains() {
        return saboteurs.isEmpty() && isLossless();
    }

    final int longestTrainOf(int length) {
        boolean timesAreShown = pace.takesTime() && trace.wants(Topic.PACKET);
        return takesTrains() && !timesAreShown ? pace.framesIn(TRAIN_NANOS, length) : 1;
    }

    private void changed() {
        perfect = up && saboteurs.isEmpty() && !pace.takesTime();
    }

    final void carry(Packet packet) {
        if (packet.followers > 0 && !takesTrains()) {
            packet.split(this::carry);
            return;
        }
        Flight flight = flight();
        if (packet.followers > 0
                && timetable.running() instanceof Parcel last
                && last != flight
                && last.holds(packet)) {
            flight.takeOver(last);
        } else {
            flight.fill(packet);
        }
        judge(flight, packet);
    }

    final void carry(DirectBuffer buffer, int offset, int length) {
        boolean roce = !saboteurs.isEmpty()
                && codec.decode(trace.link(), buffer, offset, length, decoded) == PacketCodec.Result.OK;
        Flight flight = flight();
        flight.fill(buffer, offset, length);
        judge(flight, roce ? decoded : null);
    }

    /** Lets each fault have its way with a frame, which is this RoCE packet or else none. */
    private void judge(Flight flight, @Nullable Packet packet) {
        if (!up) {
            lose(flight, Fate.LINK_DOWN);
            return;
        }
        long holdBack = 0;
        int duplicates = 0;
        for (int i = 0; i < saboteurs.size(); i++) {
            Saboteur saboteur = saboteurs.get(i);
            boolean strikes = saboteur.strikes(packet);
            if (saboteur.isSpent()) {
                saboteurs.remove(i--);
                changed();
            }
            if (!strikes) {
                continue;
            }
            report(flight, saboteur.fate());
            switch (saboteur.fate()) {
                case DUPLICATED -> duplicates++;
                case CORRUPTED -> saboteur.corrupt(flight.frame(codec), flight.length());
                case DELAYED -> holdBack += saboteur.holdBack();
                default -> {
                    recycle(flight);
                    return;
                }
            }
        }
        for (int i = 0; i < duplicates; i++) {
            Flight twin = flight();
            twin.fill(flight);
            transmit(twin, holdBack);
        }
        transmit(flight, holdBack);
    }

    private void transmit(Flight flight, long holdBack) {
        long now = timetable.now();
        long start = clearance(now, flight.destination(trace.link()), flight.length(), flight.frames());
        int weight = flight.frames() * Pace.weight(flight.length());
        if (!pace.takesTime() && start == now && holdBack == 0 && inOrder == 0) {
            deliver(flight);
        } else if (queued + weight > queueLimit) {
            lose(flight, Fate.QUEUE_FULL);
        } else {
            queued += weight;
            flight.sentInEra = era;
            flight.isInOrder = holdBack == 0;
            inOrder += flight.isInOrder ? 1 : 0;
            timetable.add(send(flight, start) + pace.delay() + holdBack, flight);
        }
    }

    /** Returns when its last bit has gone. A train's packets go on as they come, so its last is no later than alone. */
    private long send(Flight flight, long start) {
        if (flight.frames() == 1) {
            return Math.max(start, pace.take(start, flight.length(), 1));
        }
        long first = pace.take(start - flight.spread, flight.length(), 1);
        pace.take(first, flight.length(), flight.frames() - 2);
        long last = pace.take(start, flight.length(), 1);
        flight.spread = last - first;
        return last;
    }

    private void deliver(Flight flight) {
        flight.handTo(farEnd);
        recycle(flight);
    }

    private void lose(Flight flight, Fate fate) {
        report(flight, fate);
        recycle(flight);
    }

    private void report(Flight flight, Fate fate) {
        counts.merge(fate, (long) flight.frames(), Long::sum);
        if (trace.wants(Topic.FAULT)) {
            flight.forEachFrame(codec, frame -> trace.emit(new FrameFaulted(fate, inbound, frame, trace.link())));
        }
    }

    private Flight flight() {
        return pool.isEmpty() ? new Flight() : pool.removeLast();
    }

    private void recycle(Flight flight) {
        if (pool.size() < (flight.isRoomy() ? POOL_LIMIT_FOR_TRAINS : POOL_LIMIT)) {
            pool.addLast(flight);
        }
    }

    /** A frame on its way. */
    private final class Flight extends Parcel {
        private int sentInEra;
        private boolean isInOrder;

        @Override
        void run() {
            queued -= (long) frames() * Pace.weight(length());
            inOrder -= isInOrder ? 1 : 0;
            if (sentInEra == era) {
                deliver(this);
            } else {
                lose(this, Fate.LINK_DOWN);
            }
        }
    }
}
