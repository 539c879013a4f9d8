package org.hcaemu.cli.report;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.RingMap;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.cq.CqDoorbellRecord;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.trace.CqArmed;
import org.hcaemu.trace.CqeWritten;
import org.hcaemu.trace.DoorbellRung;
import org.hcaemu.trace.EqUpdated;
import org.hcaemu.trace.EqeWritten;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.FunctionStopped;
import org.hcaemu.trace.QueueCreated;
import org.hcaemu.trace.QueueDestroyed;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.RingFailed;
import org.hcaemu.trace.WqeFetched;
import org.hcaemu.trace.WqeRetired;

/** Follows each ring's counters through a trace, and through the doorbell records where the device is not told. */
final class RingHistory {
    private static final int NONE = -1;

    /** The doorbell records of so many rings of a source are read at each event: those used last. */
    private static final int WATCHED = 8;

    /** One life of a ring. */
    static final class Ring {
        final String source;
        final QueueCreated created;
        int producer;
        int consumer;

        Ring(String source, QueueCreated created) {
            this.source = source;
            this.created = created;
        }
    }

    /** What befell a ring. */
    enum Fate {
        MOVED,
        FAILED,
        RELEASED
    }

    /**
     * A ring's counters after an event.
     *
     * @param slot the first of the {@code span} entries that the event wrote or read, or {@link #NONE}
     * @param mark what to show in those entries: the owner bit, or a WQE's counter
     */
    record Change(Ring ring, Fate fate, int producer, int consumer, int slot, int span, int mark) {}

    private record Name(String source, QueueKind kind, int number) {}

    private final Map<Name, Ring> rings = new HashMap<>();
    private final Map<String, Memory> memories = new HashMap<>();
    private final Map<String, Deque<Ring>> watched = new HashMap<>();
    private final UnsafeBuffer record = new UnsafeBuffer(new byte[CqDoorbellRecord.SIZE]);
    private final List<Change> changes = new ArrayList<>();

    void watch(String source, Memory memory) {
        memories.put(source, memory);
    }

    /** The changes since the last call. */
    List<Change> take() {
        List<Change> taken = List.copyOf(changes);
        changes.clear();
        return taken;
    }

    void follow(String source, Event event) {
        readRecords(source);
        if (event instanceof QueueCreated created) {
            create(source, created);
        } else if (event instanceof QueueDestroyed gone) {
            release(new Name(source, gone.kind(), gone.number()));
        } else if (event instanceof FunctionStopped) {
            rings.keySet().stream()
                    .filter(name -> name.source().equals(source))
                    .toList()
                    .forEach(this::release);
        } else if (event instanceof RingFailed failed) {
            with(source, failed.kind(), failed.number(), ring -> {
                ring.consumer = failed.consumer();
                note(ring, Fate.FAILED);
            });
        } else {
            followEntries(source, event);
        }
    }

    private void followEntries(String source, Event event) {
        if (event instanceof CqeWritten cqe) {
            with(
                    source,
                    QueueKind.CQ,
                    cqe.cqn(),
                    ring -> produce(ring, cqe.counter(), cqe.index(), cqe.cqe().owner()));
        } else if (event instanceof EqeWritten eqe) {
            int owner = new Eqe().wrap(eqe.eqe().buffer(), 0).owner();
            with(source, QueueKind.EQ, eqe.eqn(), ring -> produce(ring, eqe.counter(), eqe.index(), owner));
        } else if (event instanceof EqUpdated update) {
            with(source, QueueKind.EQ, update.eqn(), ring -> move(ring, ring.producer, update.consumer()));
        } else if (event instanceof CqArmed arm) {
            with(source, QueueKind.CQ, arm.cqn(), ring -> move(ring, arm.producer(), arm.consumer()));
        } else if (event instanceof DoorbellRung doorbell) {
            with(source, doorbell.kind(), doorbell.number(), ring -> move(ring, doorbell.posted(), doorbell.retired()));
        } else if (event instanceof WqeRetired wqe) {
            with(
                    source,
                    wqe.kind(),
                    wqe.number(),
                    ring -> move(ring, ring.producer, Wrapping.to16(wqe.counter() + wqe.wqebbs())));
        } else if (event instanceof WqeFetched wqe) {
            with(source, wqe.kind(), wqe.number(), ring -> fetch(ring, wqe));
        }
    }

    private void create(String source, QueueCreated created) {
        Name name = new Name(source, created.kind(), created.number());
        Ring old = rings.get(name);
        release(name);
        Ring ring = new Ring(source, created);
        if (old != null && created.resized()) {
            ring.producer = old.producer;
            ring.consumer = old.consumer;
        }
        rings.put(name, ring);
        with(source, created.kind(), created.number(), same -> note(same, Fate.MOVED));
    }

    private void release(Name name) {
        Ring ring = rings.remove(name);
        if (ring != null) {
            watchedOf(name.source()).remove(ring);
            note(ring, Fate.RELEASED);
        }
    }

    private void with(String source, QueueKind kind, int number, Consumer<Ring> action) {
        Ring ring = rings.get(new Name(source, kind, number));
        if (ring == null) {
            return;
        }
        if (kind != QueueKind.EQ && !isSend(kind)) {
            Deque<Ring> latest = watchedOf(source);
            if (!latest.remove(ring)) {
                readRecord(ring);
            }
            latest.push(ring);
            if (latest.size() > WATCHED) {
                latest.removeLast();
            }
        }
        action.accept(ring);
    }

    private Deque<Ring> watchedOf(String source) {
        return watched.computeIfAbsent(source, unused -> new ArrayDeque<>());
    }

    private void produce(Ring ring, int counter, int index, int owner) {
        ring.producer = Wrapping.to24(counter + 1);
        changes.add(new Change(ring, Fate.MOVED, ring.producer, ring.consumer, index, 1, owner));
    }

    private void fetch(Ring ring, WqeFetched wqe) {
        RingMap map = ring.created.ring();
        if (!isSend(wqe.kind())) {
            // In a linked list the counter is a WQE's place, not its number.
            ring.consumer = Wrapping.to16((wqe.format() == WqeFetched.LINKED ? ring.consumer : wqe.counter()) + 1);
        }
        int span = Math.max(1, (wqe.wqe().length() + map.stride() - 1) / map.stride());
        changes.add(new Change(
                ring, Fate.MOVED, ring.producer, ring.consumer, map.index(wqe.counter()), span, wqe.counter()));
    }

    private void readRecords(String source) {
        watchedOf(source).forEach(this::readRecord);
    }

    private void readRecord(Ring ring) {
        Memory memory = memories.get(ring.source);
        if (memory == null || !memory.read(ring.created.doorbellRecord(), record, 0, record.capacity())) {
            return;
        }
        if (ring.created.kind() == QueueKind.CQ) {
            move(ring, ring.producer, new CqDoorbellRecord().wrap(record, 0).updateCi());
        } else {
            move(ring, new QpDoorbellRecord().wrap(record, 0).receiveCounter(), ring.consumer);
        }
    }

    private void move(Ring ring, int producer, int consumer) {
        if (producer != ring.producer || consumer != ring.consumer) {
            ring.producer = producer;
            ring.consumer = consumer;
            note(ring, Fate.MOVED);
        }
    }

    private void note(Ring ring, Fate fate) {
        changes.add(new Change(ring, fate, ring.producer, ring.consumer, NONE, 0, 0));
    }

    private static boolean isSend(QueueKind kind) {
        return kind == QueueKind.SEND || kind == QueueKind.ETHERNET_SEND;
    }
}
