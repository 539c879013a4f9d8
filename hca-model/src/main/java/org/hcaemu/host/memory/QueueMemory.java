package org.hcaemu.host.memory;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.prm.Internal;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;

/**
 * Where the rings of a host's queues come from. With 4 KiB pages each ring is mapped on its own. With huge pages, rings
 * are cut from numbered pools in steps of 4 KiB. A call that fails changes nothing.
 */
public final class QueueMemory {
    /** In place of a pool's number: the buffer gets 4 KiB pages of its own. */
    public static final int NO_POOL = -1;

    private static final long MAX_POOL_SIZE = 1L << 36;

    private static final class Pool {
        final HostBuffer memory;
        final BitSet usedSteps = new BitSet();
        final Set<HostBuffer> buffers = new HashSet<>();
        long used;

        Pool(HostBuffer memory) {
            this.memory = memory;
        }
    }

    private final AddressSpace space;
    private final Trace trace;
    private final Map<Integer, Pool> pools = new TreeMap<>();

    @Internal
    public QueueMemory(AddressSpace space, Trace trace) {
        this.space = space;
        this.trace = trace;
    }

    /** Adds a pool of huge pages. Its size is rounded up to a multiple of 4 KiB. */
    public void addPool(int number, long size) {
        if (number < 0 || pools.containsKey(number)) {
            throw new IllegalArgumentException(
                    number < 0 ? "a pool's number can't be negative" : "pool " + number + " exists already");
        }
        if (size <= 0 || size > MAX_POOL_SIZE) {
            throw new IllegalArgumentException("a pool has 1 to " + MAX_POOL_SIZE + " bytes, not " + size);
        }
        Pool pool = new Pool(space.allocateHuge(rounded(size)));
        pools.put(number, pool);
        report(PoolChanged.Action.ADDED, number, pool, pool.memory.length());
    }

    /** Frees a pool, of which nothing may be in use. */
    public void removePool(int number) {
        Pool pool = pool(number);
        if (pool.used > 0) {
            throw new IllegalStateException(pool.used + " bytes of pool " + number + " are still in use");
        }
        pools.remove(number);
        pool.memory.close();
        report(PoolChanged.Action.REMOVED, number, pool, pool.memory.length());
    }

    /** The numbers of the pools, in order. */
    public List<Integer> pools() {
        return List.copyOf(pools.keySet());
    }

    /** The bytes of a pool that are in use. */
    public long used(int number) {
        return pool(number).used;
    }

    /**
     * Allocates zeroed memory: the first run of the pool that is long enough, or pages of its own for {@link #NO_POOL}.
     * Closing the buffer releases it.
     *
     * @throws UnknownPoolException if there is no such pool
     * @throws ExhaustedException if the pool has no such run
     */
    public HostBuffer allocate(int number, long length) {
        if (number == NO_POOL) {
            return space.allocate(length);
        }
        Pool pool = pool(number);
        if (length <= 0) {
            throw new IllegalArgumentException("a buffer has at least 1 byte, not " + length);
        }
        long size = pool.memory.length();
        int steps = (int) AddressSpace.pagesFor(Math.min(length, size + 1));
        int first = firstRun(pool.usedSteps, steps);
        if (bytes(first + steps) > size) {
            throw new ExhaustedException(
                    ExhaustedException.Resource.POOL,
                    size,
                    "pool %d has no run of %d bytes: %d of its %d are in use"
                            .formatted(number, length, pool.used, size));
        }
        long[] pages = new long[steps];
        Arrays.setAll(pages, i -> pool.memory.deviceAddress(bytes(first + i)));
        HostBuffer buffer = space.map(pages);
        buffer.whenUnused(() -> giveBack(number, pool, buffer, first, pages));
        pool.usedSteps.set(first, first + steps);
        pool.buffers.add(buffer);
        pool.used += buffer.length();
        report(PoolChanged.Action.TAKEN, number, pool, buffer.length());
        return buffer;
    }

    /**
     * Releases a buffer to the pool that it was cut from.
     *
     * @throws UnknownPoolException if there is no such pool
     * @throws ExcessReleaseException if these bytes of the pool are not in use
     */
    public void release(int number, HostBuffer buffer) {
        Pool pool = pool(number);
        if (buffer.isFreed() || !pool.buffers.contains(buffer)) {
            throw new ExcessReleaseException(number, buffer.length(), pool.used);
        }
        buffer.close();
    }

    /** Frees every pool, and what is left in it. */
    @Internal
    public void clear() {
        for (int number : pools()) {
            pool(number).buffers.stream()
                    .sorted(Comparator.comparingLong(HostBuffer::address))
                    .forEach(HostBuffer::close);
            removePool(number);
        }
    }

    private void giveBack(int number, Pool pool, HostBuffer buffer, int first, long[] pages) {
        for (long page : pages) {
            space.memory().zero(page, AddressSpace.PAGE_SIZE);
        }
        pool.usedSteps.clear(first, first + pages.length);
        pool.buffers.remove(buffer);
        pool.used -= buffer.length();
        report(PoolChanged.Action.RELEASED, number, pool, buffer.length());
    }

    /** The start of the first run of clear bits, which may reach past the pool's end. */
    private static int firstRun(BitSet used, int steps) {
        int first = used.nextClearBit(0);
        for (int end = used.nextSetBit(first); end >= 0 && end - first < steps; end = used.nextSetBit(first)) {
            first = used.nextClearBit(end);
        }
        return first;
    }

    private Pool pool(int number) {
        Pool pool = pools.get(number);
        if (pool == null) {
            throw new UnknownPoolException(number, pools());
        }
        return pool;
    }

    private static long bytes(long steps) {
        return steps * AddressSpace.PAGE_SIZE;
    }

    private static long rounded(long size) {
        return bytes(AddressSpace.pagesFor(size));
    }

    private void report(PoolChanged.Action action, int number, Pool pool, long length) {
        if (trace.wants(Topic.SERVICE)) {
            trace.emit(new PoolChanged(action, number, length, pool.used, pool.memory.length()));
        }
    }
}
