package org.hcaemu.fabric;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.agrona.DirectBuffer;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.collections.MutableLong;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameFaulted;
import org.hcaemu.trace.FrameFaulted.Fate;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.RoceCodec;
import org.hcaemu.wire.WireSink;
import org.jspecify.annotations.Nullable;

/**
 * One direction of a link that is not perfect. Its faults judge each frame; what survives waits for the transmitter,
 * then travels. It carries bytes, so a packet is copied at once and its sender may reuse the payload.
 */
final class Channel implements WireSink {
    private static final int MIN_FRAME = 60;

    /** FCS, preamble and the gap between frames. */
    private static final int FRAME_OVERHEAD = 4 + 8 + 12;

    private static final long NANOS_PER_SECOND = 1_000_000_000;
    private static final int POOL_LIMIT = 1024;

    private final WireSink farEnd;
    private final boolean inbound;
    private final Timetable timetable;
    private final Trace trace;
    private final List<Saboteur> saboteurs = new ArrayList<>();
    private final ArrayDeque<Flight> pool = new ArrayDeque<>();
    private final Map<Fate, MutableLong> counts = new EnumMap<>(Fate.class);
    private final RoceCodec codec = new RoceCodec();
    private final Packet decoded = new Packet();

    private long bitsPerSecond = Link.UNLIMITED;
    private long delay;
    private long queueLimit = Link.DEFAULT_QUEUE_LIMIT;
    private long queued;
    private boolean up = true;

    /** Counts the link's changes of state, which no frame survives. */
    private int era;

    private long busyUntil;

    /** The part of a nanosecond by which {@link #busyUntil} falls short, times the rate. */
    private long busyRemainder;

    Channel(WireSink farEnd, boolean inbound, Timetable timetable, Trace trace) {
        this.farEnd = farEnd;
        this.inbound = inbound;
        this.timetable = timetable;
        this.trace = trace;
        busyUntil = timetable.now();
        for (Fate fate : Fate.values()) {
            counts.put(fate, new MutableLong());
        }
    }

    void rate(long bitsPerSecond) {
        this.bitsPerSecond = bitsPerSecond;
        busyRemainder = 0;
    }

    void delay(long nanos) {
        delay = nanos;
    }

    void queueLimit(long bytes) {
        queueLimit = bytes;
    }

    void inject(Saboteur saboteur) {
        saboteurs.add(saboteur);
    }

    void clearFaults() {
        saboteurs.clear();
    }

    void up(boolean up) {
        this.up = up;
        era++;
        busyUntil = timetable.now();
    }

    long count(Fate fate) {
        return counter(fate).get();
    }

    private MutableLong counter(Fate fate) {
        return Objects.requireNonNull(counts.get(fate));
    }

    private boolean isPerfect() {
        return up && saboteurs.isEmpty() && delay == 0 && bitsPerSecond == Link.UNLIMITED;
    }

    @Override
    public void packet(Packet packet) {
        if (isPerfect()) {
            farEnd.packet(packet);
            return;
        }
        Flight flight = flight();
        flight.length = codec.encode(packet, flight.bytes, 0);
        judge(flight, packet);
    }

    @Override
    public void frame(DirectBuffer buffer, int offset, int length) {
        if (isPerfect()) {
            farEnd.frame(buffer, offset, length);
            return;
        }
        boolean roce = !saboteurs.isEmpty() && codec.decode(buffer, offset, length, decoded) == RoceCodec.Result.OK;
        judge(flight().fill(buffer, offset, length), roce ? decoded : null);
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
            if (!saboteur.strikes(packet)) {
                continue;
            }
            report(flight, saboteur.fate());
            switch (saboteur.fate()) {
                case DUPLICATED -> duplicates++;
                case CORRUPTED -> saboteur.corrupt(flight.bytes, flight.length);
                case DELAYED -> holdBack += saboteur.holdBack();
                default -> {
                    recycle(flight);
                    return;
                }
            }
        }
        for (int i = 0; i < duplicates; i++) {
            transmit(flight().fill(flight.bytes, 0, flight.length), holdBack);
        }
        transmit(flight, holdBack);
    }

    private void transmit(Flight flight, long holdBack) {
        if (bitsPerSecond == Link.UNLIMITED && delay + holdBack == 0) {
            deliver(flight);
        } else if (queued + flight.weight() > queueLimit) {
            lose(flight, Fate.QUEUE_FULL);
        } else {
            queued += flight.weight();
            flight.sentInEra = era;
            timetable.add(serialise(flight) + delay + holdBack, flight);
        }
    }

    /** Occupies the transmitter, and returns the time at which the frame's last bit leaves. */
    private long serialise(Flight flight) {
        long now = timetable.now();
        if (bitsPerSecond == Link.UNLIMITED) {
            return now;
        }
        long scaled = (flight.weight() + FRAME_OVERHEAD) * Byte.SIZE * NANOS_PER_SECOND + busyRemainder;
        busyUntil = Math.max(busyUntil, now) + scaled / bitsPerSecond;
        busyRemainder = scaled % bitsPerSecond;
        return busyUntil;
    }

    private void deliver(Flight flight) {
        farEnd.frame(flight.bytes, 0, flight.length);
        recycle(flight);
    }

    private void lose(Flight flight, Fate fate) {
        report(flight, fate);
        recycle(flight);
    }

    private void report(Flight flight, Fate fate) {
        counter(fate).increment();
        if (trace.wants(Topic.FAULT)) {
            trace.emit(new FrameFaulted(fate, inbound, Bytes.copyOf(flight.bytes, 0, flight.length)));
        }
    }

    private Flight flight() {
        return pool.isEmpty() ? new Flight() : pool.removeLast();
    }

    private void recycle(Flight flight) {
        if (pool.size() < POOL_LIMIT) {
            pool.addLast(flight);
        }
    }

    /** A frame on its way, in a buffer of its own. */
    private final class Flight extends Timetable.Entry {
        private final ExpandableArrayBuffer bytes = new ExpandableArrayBuffer();
        private int length;
        private int sentInEra;

        Flight fill(DirectBuffer buffer, int offset, int length) {
            bytes.putBytes(0, buffer, offset, length);
            this.length = length;
            return this;
        }

        long weight() {
            return Math.max(length, MIN_FRAME);
        }

        @Override
        void run() {
            queued -= weight();
            if (sentInEra == era) {
                deliver(this);
            } else {
                lose(this, Fate.LINK_DOWN);
            }
        }
    }
}
