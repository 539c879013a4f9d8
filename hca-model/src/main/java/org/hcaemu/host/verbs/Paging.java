package org.hcaemu.host.verbs;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.host.HostException;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.trace.Topic;
import org.jspecify.annotations.Nullable;

/**
 * What an operating system does for {@link PagedRegion}s: it maps pages when the adapter faults, and takes them away
 * again. Serving a fault takes no virtual time.
 */
public final class Paging {
    final VerbsScope scope;
    final TranslationWriter writer;

    private final Int2ObjectHashMap<PagedRegion> regions = new Int2ObjectHashMap<>();
    private final Deque<PageFault> waiting = new ArrayDeque<>();
    private final Consumer<HostBuffer> onFree = this::withdrawFreed;
    /** The changes that are under way. Faults wait for them, as they do for a kernel's lock. */
    private int busy;

    private boolean held;
    private boolean closed;
    private long faults;

    Paging(RdmaDevice device) {
        scope = device.scope();
        if (!scope.driver.capabilities().pg()) {
            throw new HostException("the adapter has no on-demand paging");
        }
        writer = new TranslationWriter(device);
        scope.driver.events().onPageFault(this::onEvent);
        scope.driver.space().addFreeListener(onFree);
        device.dependents().add(() -> {
            closed = true;
            scope.driver.space().removeFreeListener(onFree);
        });
    }

    /** Evicts a whole buffer. */
    public void evict(HostBuffer buffer) {
        evict(buffer, 0, buffer.length());
    }

    /**
     * Takes the pages that hold a range away from every paged region, and moves their content to other RAM, as swapping
     * them out and in would. Huge pages, and those of a buffer that another kind of region pins, stay where they are.
     * The adapters run meanwhile.
     */
    public void evict(HostBuffer buffer, long offset, long length) {
        scope.requireOpen();
        buffer.requireIn(scope.driver.space());
        buffer.requireRange(offset, length);
        if (length > 0) {
            withdraw(buffer, offset, length, true);
        }
    }

    /** Leaves faults unserved until {@link #releaseFaults}, so that their queues stand still. */
    public void holdFaults() {
        held = true;
    }

    /** Serves the faults that wait, and later ones as they come. */
    public void releaseFaults() {
        held = false;
        serve();
    }

    /** How many faults the adapter has reported. */
    public long faults() {
        return faults;
    }

    void add(PagedRegion region) {
        regions.put(region.lkey(), region);
    }

    void remove(PagedRegion region) {
        regions.remove(region.lkey());
    }

    @Nullable
    PagedRegion region(int key) {
        return regions.get(key);
    }

    /** Runs a change of translations, and then serves the faults that have come meanwhile. */
    void change(Runnable action) {
        busy++;
        try {
            action.run();
        } finally {
            busy--;
        }
        serve();
    }

    void tell(PagesChanged.Change change, int key, long address, long pages) {
        if (scope.driver.trace().wants(Topic.FAULT)) {
            scope.driver.trace().emit(new PagesChanged(change, key, address, pages));
        }
    }

    private void withdrawFreed(HostBuffer buffer) {
        withdraw(buffer, 0, buffer.length(), false);
    }

    /** A page may be reused only when the UMR that removes it has completed. */
    private void withdraw(HostBuffer buffer, long offset, long length, boolean moves) {
        change(() -> {
            for (boolean again = true; again; ) {
                again = false;
                for (PagedRegion region : List.copyOf(regions.values())) {
                    again |= region.isOpen() && region.unmap(buffer.address() + offset, length);
                }
            }
            if (moves) {
                buffer.move(offset, length);
            }
        });
    }

    private void onEvent(Eqe eqe) {
        faults++;
        waiting.add(new PageFault(this, eqe));
        serve();
    }

    private void serve() {
        while (busy == 0 && !held && !closed && !waiting.isEmpty()) {
            busy++;
            try {
                waiting.remove().resolve();
            } finally {
                busy--;
            }
        }
    }
}
