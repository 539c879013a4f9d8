package org.hcaemu.trace.misuse;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.trace.KeyAccess;
import org.hcaemu.trace.KeyRefused;
import org.hcaemu.trace.QueueKind;
import org.jspecify.annotations.Nullable;

/** An adapter's live rings, by kind and number. QPs and Ethernet SQs share the numbers of send doorbells. */
final class WatchedQueues {
    private final Int2ObjectHashMap<WatchedQueue> cqs = new Int2ObjectHashMap<>();
    private final Int2ObjectHashMap<WatchedQueue> sends = new Int2ObjectHashMap<>();
    private final Map<QueueKind, Int2ObjectHashMap<WatchedQueue>> byKind = new EnumMap<>(QueueKind.class);

    WatchedQueues() {
        byKind.put(QueueKind.CQ, cqs);
        byKind.put(QueueKind.SEND, sends);
    }

    private Int2ObjectHashMap<WatchedQueue> of(QueueKind kind) {
        return kind == QueueKind.ETHERNET_SEND ? sends : byKind.computeIfAbsent(kind, k -> new Int2ObjectHashMap<>());
    }

    void add(WatchedQueue queue) {
        of(queue.kind).put(queue.number, queue);
    }

    @Nullable
    WatchedQueue remove(QueueKind kind, int number) {
        return of(kind).remove(number);
    }

    @Nullable
    WatchedCq cq(int number) {
        return (WatchedCq) cqs.get(number);
    }

    @Nullable
    WatchedSendQueue send(int number) {
        return (WatchedSendQueue) sends.get(number);
    }

    /** Null also for a kind that does not receive. */
    @Nullable
    WatchedReceiveQueue receive(QueueKind kind, int number) {
        return kind != QueueKind.SEND && of(kind).get(number) instanceof WatchedReceiveQueue queue ? queue : null;
    }

    /** Whether a local key was refused for a WQE that the driver never meant, by an earlier finding. */
    boolean explains(KeyRefused refused) {
        boolean local = refused.access() == KeyAccess.LOCAL_READ || refused.access() == KeyAccess.LOCAL_WRITE;
        boolean ofQp = refused.kind() == QueueKind.SEND || refused.kind() == QueueKind.RECEIVE;
        return local
                && (ofQp ? Stream.of(QueueKind.SEND, QueueKind.RECEIVE) : Stream.of(refused.kind()))
                        .map(kind -> of(kind).get(refused.number()))
                        .anyMatch(queue -> queue != null && queue.isDerailed());
    }

    List<WatchedQueue> all() {
        List<WatchedQueue> all = new ArrayList<>();
        byKind.values().forEach(queues -> queues.values().forEach(all::add));
        return all;
    }

    void clear() {
        byKind.values().forEach(Int2ObjectHashMap::clear);
    }
}
