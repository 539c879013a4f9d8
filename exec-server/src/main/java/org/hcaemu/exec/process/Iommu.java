package org.hcaemu.exec.process;

import java.nio.ByteOrder;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Memory;
import org.hcaemu.exec.os.Errno;
import org.jspecify.annotations.Nullable;

/**
 * The memory that the adapters see: the server's own RAM, and the mappings of processes.
 *
 * <p>A card's pages are pinned, so its writes always succeed, also into memory that a process has unmapped or that has
 * died with it; nobody sees them then. They succeed here too. Such memory cannot be read, though.
 */
public final class Iommu {
    /** Hears of DMA to memory that a living process has unmapped. */
    public interface StaleDma {
        void report(Mapping mapping, boolean write, long address, int length);
    }

    private static final int MAPPINGS = (1 << (Long.SIZE - 1 - Mapping.SHIFT)) - 1;
    private static final long LONGEST = (1L << Mapping.SHIFT) - (1L << Mapping.LOG_LARGEST_PAGE);

    private static final int VIRTUAL_BITS = 48;

    private final Int2ObjectHashMap<Mapping> mappings = new Int2ObjectHashMap<>();
    private final StaleDma stale;
    private final Bursts bursts;

    /**
     * The payload that an observer has read. It serves again until the step ends or the adapter reads a doorbell
     * record, as the WQEs that it is wanted for until then were in flight when it was read.
     */
    private final Bursts observed;

    private int lastNumber;

    public Iommu(StaleDma stale) {
        this.stale = stale;
        bursts = new Bursts(stale);
        observed = new Bursts(stale);
    }

    /** Lets the adapters reach a range of a process, in whole pages. */
    public Mapping map(Client client, long address, long length) {
        Errno.require(length > 0 && address + length > address, "the range is empty, or wraps");
        if (length > LONGEST || mappings.size() == MAPPINGS) {
            throw new Errno(Errno.ENOMEM, "a range has at most 1023 GiB, and there are at most " + MAPPINGS);
        }
        do {
            lastNumber = lastNumber % MAPPINGS + 1;
        } while (mappings.containsKey(lastNumber));
        Mapping mapping = new Mapping(lastNumber, client, address, length);
        mappings.put(lastNumber, mapping);
        client.mappings.add(mapping);
        return mapping;
    }

    public void unmap(Mapping mapping) {
        settle();
        mappings.remove(mapping.number);
        mapping.client.mappings.remove(mapping);
    }

    /** Completes all writes, and forgets what was read ahead. Call it after each step of an adapter. */
    public void settle() {
        bursts.settle();
        observed.settle();
    }

    /** One adapter's view. An {@code observer} is not the adapter: it only looks, and is never reported. */
    public Memory viewOf(Memory ownRam, boolean observer) {
        return new View(ownRam, observer);
    }

    private final class View implements Memory {
        private final Memory ownRam;
        private final boolean observer;
        private final UnsafeBuffer word = new UnsafeBuffer(new byte[Integer.BYTES]);

        View(Memory ownRam, boolean observer) {
            this.ownRam = ownRam;
            this.observer = observer;
        }

        @Override
        public boolean read(long address, MutableDirectBuffer to, int offset, int length) {
            if (address >>> Mapping.SHIFT == 0 || length == 0) {
                return ownRam.read(address, to, offset, length);
            }
            Mapping mapping = find(address, length);
            if (mapping == null) {
                return false;
            }
            long virtual = mapping.virtual(address);
            if (!mapping.hasLost(virtual, length) && readerOf(length).read(mapping, virtual, to, offset, length)) {
                return true;
            }
            if (!observer && !mapping.client.isDead()) {
                stale.report(mapping, false, virtual, length);
            }
            return false;
        }

        private Bursts readerOf(int length) {
            if (!observer || length < Bursts.PAYLOAD) {
                return bursts;
            }
            bursts.flush();
            return observed;
        }

        @Override
        public long readDword(long address) {
            if (!observer) {
                observed.settle();
            }
            return read(address, word, 0, Integer.BYTES)
                    ? Integer.toUnsignedLong(word.getInt(0, ByteOrder.BIG_ENDIAN))
                    : UNMAPPED;
        }

        @Override
        public boolean write(long address, DirectBuffer from, int offset, int length) {
            if (address >>> Mapping.SHIFT == 0 || length == 0) {
                return ownRam.write(address, from, offset, length);
            }
            Mapping mapping = find(address, length);
            if (mapping == null) {
                return false;
            }
            long virtual = mapping.virtual(address);
            if (!mapping.hasLost(virtual, length)) {
                bursts.write(mapping, virtual, from, offset, length);
            } else if (!mapping.client.isDead()) {
                stale.report(mapping, true, virtual, length);
            }
            return true;
        }

        /** Every write keeps that order. */
        @Override
        public boolean publish(long address, DirectBuffer from, int offset, int length) {
            return write(address, from, offset, length);
        }

        /** Registrations of one process may overlap. */
        @Override
        public long identify(long address) {
            Mapping mapping = find(address, 1);
            return mapping == null ? address : mapping.virtual(address) ^ (long) mapping.client.pid() << VIRTUAL_BITS;
        }

        private @Nullable Mapping find(long address, int length) {
            Mapping mapping = mappings.get((int) (address >>> Mapping.SHIFT));
            return mapping != null && mapping.covers(mapping.virtual(address), length) ? mapping : null;
        }
    }
}
