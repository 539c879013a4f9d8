package org.hcaemu.host.verbs;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.driver.QpTable;
import org.hcaemu.host.memory.BufferSlice;
import org.jspecify.annotations.Nullable;

/** The open objects of a device or of a lite context, and the tables in which polling finds them. */
final class VerbsScope {
    /** A QP's number has 24 bits, however few QPs the device allows at once. */
    private static final int QP_NUMBERS = 1 << 24;

    final Driver driver;
    final QpTable<WorkQueues> qps = new QpTable<>(QP_NUMBERS);
    final Int2ObjectHashMap<SharedReceiveQueue> xrcSrqs = new Int2ObjectHashMap<>();
    final Int2ObjectHashMap<DcTarget> dcTargets = new Int2ObjectHashMap<>();
    final RegionTable regions;
    final Neighbour neighbour;

    private @Nullable VerbsObject newest;
    private boolean closed;

    VerbsScope(Driver driver, RegionTable regions, Neighbour neighbour) {
        this.driver = driver;
        this.regions = regions;
        this.neighbour = neighbour;
        neighbour.scopes().addFirst(this);
    }

    void add(VerbsObject object) {
        object.older = newest;
        if (newest != null) {
            newest.newer = object;
        }
        newest = object;
    }

    void remove(VerbsObject object) {
        if (object.older != null) {
            object.older.newer = object.newer;
        }
        if (object.newer != null) {
            object.newer.older = object.older;
        } else {
            newest = object.older;
        }
        object.older = null;
        object.newer = null;
    }

    /** The open objects of a kind, newest first. */
    <T> Stream<T> open(Class<T> kind) {
        return Stream.iterate(newest, Objects::nonNull, object -> object.older)
                .filter(kind::isInstance)
                .map(kind::cast);
    }

    BufferSlice registrable(BufferSlice slice) {
        slice.buffer().requireIn(driver.space());
        if (slice.length() == 0) {
            throw new IllegalArgumentException("a region has at least 1 byte");
        }
        return slice;
    }

    boolean isClosed() {
        return closed;
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the device or context is closed");
        }
    }

    /** Closes the newest objects first, as they are the users of the others. A window may be older than its region. */
    void close() {
        while (newest != null) {
            List<VerbsObject> open = new ArrayList<>();
            for (VerbsObject each = newest; each != null; each = each.older) {
                open.add(each);
            }
            boolean stuck = true;
            for (VerbsObject each : open) {
                if (each.isOpen() && !each.isUsed()) {
                    each.close();
                    stuck = false;
                }
            }
            if (stuck) {
                // This throws, and names the users.
                open.get(open.size() - 1).close();
            }
        }
        closed = true;
        neighbour.scopes().remove(this);
    }
}
