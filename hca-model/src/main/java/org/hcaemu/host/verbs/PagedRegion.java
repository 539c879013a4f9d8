package org.hcaemu.host.verbs;

import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreateMkeyOut;
import org.hcaemu.prm.mkey.DestroyMkeyIn;
import org.hcaemu.prm.mkey.Ksm;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.Mtt;

/**
 * A key that pins nothing: its pages are absent until the adapter faults on them. It covers host addresses, and so
 * whatever buffer is at them. An implicit one covers all of the host's; it is a list of KSMs on the null key, each of
 * which gives way to a key with pages when it is first used.
 */
public final class PagedRegion extends Region {
    /** The most bytes of a region that is not implicit. */
    public static final long MAX_LENGTH = 32L << 30;

    private static final int LOG_CHILD = 26;
    private static final long CHILD = 1L << LOG_CHILD;
    private static final int CHILDREN = (int) (AddressSpace.SPAN >>> LOG_CHILD);
    /** A UMR changes whole blocks of 64 bytes. */
    private static final int KSMS_IN_BLOCK = SqProducer.WQEBB / Ksm.SIZE;

    private final Paging paging;
    private final boolean implicit;
    /** By their first addresses. A region that is not implicit has one. */
    private final NavigableMap<Long, PageTable> tables = new TreeMap<>();

    PagedRegion(ProtectionDomain domain, Paging paging, BufferSlice range, Set<Access> access) {
        super(domain, absentPages(range.address(), range.length(), access), key -> {});
        this.paging = paging;
        implicit = false;
        addTable(lkey(), range.address(), range.length());
        paging.add(this);
    }

    PagedRegion(ProtectionDomain domain, Paging paging, Set<Access> access) {
        super(domain, absentChildren(domain.scope.driver, access), key -> {});
        this.paging = paging;
        implicit = true;
        paging.add(this);
    }

    /**
     * Maps the pages of part of a buffer now, which spares their faults.
     *
     * @param writable if not, the first write to them still faults
     */
    public void prefetch(HostBuffer buffer, long offset, long length, boolean writable) {
        long start = addressOf(buffer, offset, length);
        if (writable && !access().contains(Access.LOCAL_WRITE)) {
            throw new IllegalArgumentException(this + " allows no writing");
        }
        paging.change(() -> map(start, length, writable));
    }

    /** How many of the 4 KiB pages that hold part of a buffer the adapter can read without a fault. */
    public long presentPages(HostBuffer buffer, long offset, long length) {
        long start = addressOf(buffer, offset, length);
        return tables.values().stream()
                .mapToLong(table -> table.present(start, length))
                .sum();
    }

    /** False if some of the range is outside the region, or has no memory. */
    boolean map(long start, long length, boolean writable) {
        if (!covers(start, length) || !scope.driver.space().isAllocated(start, length)) {
            return false;
        }
        for (long at = start & -CHILD; implicit && at < start + length; at += CHILD) {
            if (!tables.containsKey(at)) {
                addChild(at);
            }
        }
        List.copyOf(tables.values()).forEach(table -> table.map(start, length, writable));
        return true;
    }

    /** Returns whether any page of the range was present. */
    boolean unmap(long start, long length) {
        boolean any = false;
        for (PageTable table : List.copyOf(tables.values())) {
            any |= table.unmap(start, length);
        }
        return any;
    }

    @Override
    void beforeDestroy() {
        paging.remove(this);
    }

    @Override
    void releaseMemory() {
        if (implicit) {
            tables.values().forEach(child -> commands()
                    .execute(new DestroyMkeyIn()
                            .allocate()
                            .opcode(DestroyMkeyIn.OPCODE)
                            .mkeyIndex(scope.regions.indexOf(child.key))));
        }
    }

    @Override
    boolean writeBehind(long offset, DirectBuffer from, int index, int count) {
        for (int done = 0; done < count; ) {
            long at = address() + offset + done;
            HostBuffer buffer = scope.driver.space().bufferAt(at);
            if (buffer == null) {
                return false;
            }
            int step = (int) Math.min(count - done, AddressSpace.PAGE_SIZE - at % AddressSpace.PAGE_SIZE);
            buffer.writePinned(at - buffer.address(), from, index + done, step);
            done += step;
        }
        return true;
    }

    private boolean covers(long start, long length) {
        return start >= address() && length <= length() - (start - address());
    }

    private long addressOf(HostBuffer buffer, long offset, long length) {
        requireOpen();
        long start = scope.registrable(buffer.slice(offset, length)).address();
        if (!covers(start, length)) {
            throw new IllegalArgumentException(
                    length + " bytes at offset " + offset + " of " + buffer + " are not all in " + this);
        }
        return start;
    }

    private void addTable(int key, long start, long length) {
        tables.put(start, new PageTable(paging, lkey(), key, start, length));
    }

    private void addChild(long start) {
        CreateMkeyIn in = absentPages(start, CHILD, Set.of(Access.LOCAL_WRITE)).opcode(CreateMkeyIn.OPCODE);
        in.memoryKeyMkeyEntry().pd(domain().number()).qpn(ANY_QP);
        addTable(scope.regions.keyOf(commands().execute(in, new CreateMkeyOut()).mkeyIndex(), 0), start, CHILD);
        int first = (int) ((start - address()) >>> LOG_CHILD) & -KSMS_IN_BLOCK;
        UnsafeBuffer block = new UnsafeBuffer(new byte[SqProducer.WQEBB]);
        for (int i = 0; i < KSMS_IN_BLOCK; i++) {
            long at = address() + (first + i) * CHILD;
            PageTable child = tables.get(at);
            new Ksm()
                    .wrap(block, i * Ksm.SIZE)
                    .key(child == null ? scope.driver.nullKey() : child.key)
                    .va(at);
        }
        paging.writer.write(lkey(), (long) first * Ksm.SIZE, block);
    }

    private static CreateMkeyIn absentPages(long start, long length, Set<Access> access) {
        if (length > MAX_LENGTH - start % AddressSpace.PAGE_SIZE) {
            throw new IllegalArgumentException("a paged region lies in at most 32 GiB of pages, and this has " + length
                    + " bytes; an implicit one has no such limit");
        }
        CreateMkeyIn in = translatedKey(MkeyAccessMode.MTT, PageTable.entriesFor(start, length) * Mtt.SIZE, access);
        in.pgAccess(true)
                .memoryKeyMkeyEntry()
                .umrEn(true)
                .startAddr(start)
                .len(length)
                .logPageSize(AddressSpace.PAGE_SHIFT);
        return in;
    }

    private static CreateMkeyIn absentChildren(Driver driver, Set<Access> access) {
        CreateMkeyIn in = translatedKey(MkeyAccessMode.KSM, CHILDREN * Ksm.SIZE, access);
        in.memoryKeyMkeyEntry()
                .umrEn(true)
                .startAddr(driver.space().base())
                .len(AddressSpace.SPAN)
                .logPageSize(LOG_CHILD);
        Ksm ksm = new Ksm();
        for (int i = 0; i < CHILDREN; i++) {
            ksm.wrap(in.buffer(), CreateMkeyIn.KLM_PAS_MTT_OFFSET + i * Ksm.SIZE)
                    .key(driver.nullKey());
        }
        return in;
    }
}
