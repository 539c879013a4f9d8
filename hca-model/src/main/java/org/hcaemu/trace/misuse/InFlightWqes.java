package org.hcaemu.trace.misuse;

import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.agrona.DirectBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.WqeAnnounced;
import org.jspecify.annotations.Nullable;

/** Remembers a ring's WQEs, and a checksum of their payload, from their doorbell until the device is done with them. */
final class InFlightWqes {
    private record Snapshot(WqeAnnounced announced, List<WqeAnnounced.Span> payload, int checksum, long stamp) {}

    private final ArrayDeque<Snapshot> snapshots = new ArrayDeque<>(1);
    private final Set<Integer> reported = new HashSet<>(0);
    private final WatchedQueue queue;
    private final WqeRules wqes;
    private final PayloadWatch payloads;

    /** The counter of the last UMR in flight, or -1. Until it has run, later WQEs' data can't be located. */
    private int umr = -1;

    InFlightWqes(WatchedQueue queue, WqeRules wqes, PayloadWatch payloads) {
        this.queue = queue;
        this.wqes = wqes;
        this.payloads = payloads;
    }

    void add(WqeAnnounced announced) {
        if (queue.witness.control(announced.wqe()).opcode() == WqeOpcode.UMR) {
            umr = announced.counter();
        }
        List<WqeAnnounced.Span> payload = umr < 0 ? announced.payload() : List.of();
        if (snapshots.size() < queue.ring.entries() && payloads.read(payload)) {
            snapshots.addLast(new Snapshot(announced, payload, payloads.checksum(), payloads.stamp()));
        }
    }

    /** Checks the WQE a last time, and returns it as it was announced, if it was. */
    @Nullable
    Bytes retire(int counter) {
        umr = counter == umr ? -1 : umr;
        while (!snapshots.isEmpty()
                && Wrapping.compare16(snapshots.getFirst().announced().counter(), counter) <= 0) {
            Snapshot snapshot = snapshots.removeFirst();
            if (snapshot.announced().counter() == counter) {
                check(snapshot);
                if (!reported.isEmpty()) {
                    reported.remove(counter);
                }
                return snapshot.announced().wqe();
            }
        }
        return null;
    }

    /** Checks one WQE now, as a change may be why the device refuses it. */
    boolean hasChanged(int counter) {
        snapshots.stream()
                .filter(snapshot -> snapshot.announced().counter() == counter)
                .forEach(this::check);
        return reported.contains(counter);
    }

    void checkAll() {
        snapshots.forEach(this::check);
    }

    void forget() {
        snapshots.clear();
        reported.clear();
    }

    private void check(Snapshot snapshot) {
        WqeAnnounced announced = snapshot.announced();
        Bytes wqe = announced.wqe();
        Witness witness = queue.witness;
        if (readRing(announced)
                && !holdsSame(witness.scratch, witness.view(wqe))
                && reported.add(announced.counter())) {
            Bytes now = Bytes.copyOf(witness.scratch, 0, wqe.length());
            String seen = "WQE " + announced.counter() + " at its doorbell, and then before its completion, "
                    + WqeRules.difference(wqe, now);
            queue.report(Rule.WQE_CHANGED_IN_FLIGHT, seen, wqes.bothForms(wqe, now));
        } else if (payloads.hasChanged(snapshot.payload(), snapshot.checksum(), snapshot.stamp())
                && reported.add(announced.counter())) {
            String seen = "the payload of WQE " + announced.counter() + ", which starts at DMA address "
                    + Witness.hex(announced.payload().get(0).address())
                    + ", changed between its doorbell and its completion";
            queue.report(Rule.WQE_CHANGED_IN_FLIGHT, seen, wqes.partsOf(wqe));
        }
    }

    private boolean readRing(WqeAnnounced announced) {
        int length = announced.wqe().length();
        boolean mapped = true;
        for (int at = 0; at < length && mapped; at += WqeRules.WQEBB) {
            long address = queue.ring.address(announced.counter() + at / WqeRules.WQEBB, 0);
            mapped = queue.witness.read(address, at, Math.min(WqeRules.WQEBB, length - at));
        }
        return mapped;
    }

    private static boolean holdsSame(DirectBuffer now, DirectBuffer before) {
        long differences = 0;
        for (int at = 0; at < before.capacity(); at += Long.BYTES) {
            differences |= now.getLong(at) ^ before.getLong(at);
        }
        return differences == 0;
    }
}
