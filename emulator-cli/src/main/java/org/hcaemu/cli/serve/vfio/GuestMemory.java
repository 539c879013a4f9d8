package org.hcaemu.cli.serve.vfio;

import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Extents;
import org.hcaemu.bus.Memory;
import org.hcaemu.bus.WholeWords;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.Libc;
import org.jspecify.annotations.Nullable;

/** The guest's RAM, mapped into this process from the descriptors that the client sent. The guest runs during DMA. */
final class GuestMemory implements Memory {
    /** Below Linux's default limit on the mappings of a process. */
    static final int MAX_REGIONS = 16384;

    private static final Region NOWHERE = new Region(0, 0, null, false, false);
    /** Less is cheap to copy, and then its words stay whole wherever the device takes them, as into a CQE. */
    private static final int SHORTEST_VIEW = 256;

    /** A range of the guest's addresses, which has no mapping if the guest does not share it. */
    private record Region(long start, long size, @Nullable FileMapping mapping, boolean readable, boolean writable) {
        boolean contains(long address) {
            return Long.compareUnsigned(address - start, size) < 0;
        }

        long last() {
            return start + size - 1;
        }
    }

    // Sorted by address; the array is what the data path searches.
    private final List<Region> regions = new ArrayList<>();
    private final UnsafeBuffer window = new UnsafeBuffer();
    private final WholeWords words = new WholeWords();
    private final Consumer<String> complaints;
    private Region recent = NOWHERE;

    GuestMemory(Consumer<String> complaints) {
        this.complaints = complaints;
    }

    /** Adds a range. Without a descriptor (-1), as for a ROM, the range is known but out of the device's reach. */
    void map(long start, long size, int descriptor, long offset, int protection) throws Refusal {
        long last = start + size - 1;
        Refusal.unless(size > 0 && Long.compareUnsigned(last, start) >= 0, "the range is empty or wraps");
        int before = lastStartingBy(last);
        if (before >= 0 && Long.compareUnsigned(regions.get(before).last(), start) >= 0) {
            throw new Refusal(Errno.EEXIST, "the range overlaps one that is mapped");
        }
        if (regions.size() == MAX_REGIONS) {
            throw new Refusal(Errno.ENOSPC, "more than " + MAX_REGIONS + " ranges");
        }
        FileMapping mapping = descriptor < 0 ? null : FileMapping.of(descriptor, offset, size, protection);
        boolean readable = (protection & Libc.PROT_READ) != 0;
        regions.add(before + 1, new Region(start, size, mapping, readable, (protection & Libc.PROT_WRITE) != 0));
    }

    /** Removes the ranges within these bounds, which must not cut one. */
    void unmap(long start, long size) throws Refusal {
        long last = start + size - 1;
        Refusal.unless(size != 0 && Long.compareUnsigned(last, start) >= 0, "the range is empty or wraps");
        int end = lastStartingBy(last) + 1;
        int first = end;
        while (first > 0 && Long.compareUnsigned(regions.get(first - 1).last(), start) >= 0) {
            first--;
        }
        if (first == end) {
            throw new Refusal(Errno.ENOENT, "the range is not mapped");
        }
        Refusal.unless(
                Long.compareUnsigned(regions.get(first).start(), start) >= 0
                        && Long.compareUnsigned(regions.get(end - 1).last(), last) <= 0,
                "the range cuts through a mapping");
        release(regions.subList(first, end));
    }

    void unmapAll() {
        release(regions);
    }

    private void release(List<Region> released) {
        recent = NOWHERE;
        for (Region region : released) {
            if (region.mapping() != null) {
                region.mapping().unmap();
            }
        }
        released.clear();
    }

    @Override
    public boolean read(long address, MutableDirectBuffer to, int offset, int length) {
        for (int done = 0; done < length; done += window.capacity()) {
            if (!open(address + done, length - done, false)) {
                return false;
            }
            words.copy(window, 0, to, offset + done, window.capacity());
        }
        VarHandle.acquireFence();
        return true;
    }

    @Override
    public boolean write(long address, DirectBuffer from, int offset, int length) {
        for (int done = 0; done < length; done += window.capacity()) {
            if (!open(address + done, length - done, true)) {
                return false;
            }
            words.copy(from, offset + done, window, 0, window.capacity());
        }
        return true;
    }

    /** Every write stores its last byte last. */
    @Override
    public boolean publish(long address, DirectBuffer from, int offset, int length) {
        return write(address, from, offset, length);
    }

    @Override
    public long readDword(long address) {
        if (!open(address, Integer.BYTES, false) || window.capacity() < Integer.BYTES) {
            return Memory.super.readDword(address);
        }
        int value = window.getInt(0, ByteOrder.BIG_ENDIAN);
        VarHandle.acquireFence();
        return Integer.toUnsignedLong(value);
    }

    @Override
    public boolean view(long address, int length, DirectBuffer view) {
        if (length < SHORTEST_VIEW || !open(address, length, false) || window.capacity() < length) {
            return false;
        }
        view.wrap(window.addressOffset(), length);
        return true;
    }

    @Override
    public int extend(DirectBuffer view, Extents more) {
        int next = 0;
        while (next < more.count()
                && view.byteArray() == null
                && open(more.address(next), more.length(next), false)
                && window.capacity() == more.length(next)
                && window.addressOffset() == view.addressOffset() + view.capacity()) {
            view.wrap(view.addressOffset(), view.capacity() + more.length(next++));
        }
        return more.offset(next);
    }

    /** Points the window at as much of a range as lies in one region. */
    private boolean open(long address, int length, boolean forWriting) {
        if (!recent.contains(address)) {
            int index = lastStartingBy(address);
            if (index < 0 || !regions.get(index).contains(address)) {
                return false;
            }
            recent = regions.get(index);
        }
        FileMapping mapping = recent.mapping();
        if (mapping == null) {
            complaints.accept("DMA to memory that the guest does not share; give QEMU a memory backend with share=on");
            return false;
        }
        long inRegion = address - recent.start();
        window.wrap(mapping.address() + inRegion, (int) Math.min(length, recent.size() - inRegion));
        return forWriting ? recent.writable() : recent.readable();
    }

    private int lastStartingBy(long address) {
        int low = 0;
        int high = regions.size();
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (Long.compareUnsigned(regions.get(middle).start(), address) <= 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low - 1;
    }
}
