package org.hcaemu.host.verbs;

import java.util.Set;
import org.agrona.DirectBuffer;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.jspecify.annotations.Nullable;

/** A key that starts free, and that WQEs fill and invalidate without a command. Each fill changes its variant byte. */
public final class FastRegion extends Region {
    /** A UMR counts its translations in 16 bits. */
    static final int MAX_PAGES = 1 << 16;

    private final int maxPages;
    private final HostBuffer translations;
    private @Nullable BufferSlice range;

    FastRegion(ProtectionDomain domain, int maxPages) {
        super(
                domain,
                freeKey(MkeyAccessMode.MTT, maxPages * Mtt.SIZE),
                key -> key.logPageSize(AddressSpace.PAGE_SHIFT));
        this.maxPages = maxPages;
        // The device reads a long list from one run of its own addresses, which only a huge page is.
        int bytes = maxPages * Mtt.SIZE;
        AddressSpace space = scope.driver.space();
        translations = bytes > AddressSpace.PAGE_SIZE ? space.allocateHuge(bytes) : space.allocate(bytes);
    }

    /** Where the device reads a page list that is too long for the WQE. */
    HostBuffer translations() {
        return translations;
    }

    long[] pagesOf(BufferSlice wanted) {
        long[] pages = wanted.pages();
        if (pages.length > maxPages) {
            throw new IllegalArgumentException(this + " has room for " + maxPages + " pages, not " + pages.length);
        }
        return pages;
    }

    /** The pages stay pinned until the next fill, as a peer may invalidate the key without this host's knowing. */
    void fill(MkeyContext context, BufferSlice filled, Set<Access> access) {
        renew(context, filled.address(), filled.length(), access);
        filled.buffer().pin();
        unpin();
        range = filled;
    }

    @Override
    void releaseMemory() {
        unpin();
        translations.close();
    }

    @Override
    boolean writeBehind(long offset, DirectBuffer from, int index, int count) {
        if (range == null) {
            return false;
        }
        range.buffer().writePinned(range.offset() + offset, from, index, count);
        return true;
    }

    private void unpin() {
        if (range != null) {
            range.buffer().unpin();
        }
    }
}
