package org.hcaemu.kit.storm;

import java.util.EnumSet;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.collections.LongHashSet;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.Memory;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.kit.bus.ModelDevice;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;

/** The model behind an IOMMU. It is never run until idle, as one WQE can rightly be a GiB of work. */
final class StormDevice extends ModelDevice {
    private static final int STEPS_PER_CALL = 6;

    /** A step that makes more accesses than this does not do bounded work. */
    private static final int MAX_ACCESSES = 1 << 20;

    private static final long COMMANDS_FROM = 0x1000_0000;
    private static final long COMMANDS_TO = 0x2000_0000;

    /** The pages of the QP that is left alone. The device has business there only while that is in use. */
    final LongHashSet guarded = new LongHashSet();

    boolean guardIsOpen = true;
    boolean keepsAdapter;

    private final LongHashSet given = new LongHashSet();
    private final boolean fenced;
    private final boolean traced;
    private int accesses;

    /** A fenced device is given no address but those of real pages, so any other access is its own fault. */
    StormDevice(AdapterConfig config, boolean fenced, boolean traced) {
        super(config);
        this.fenced = fenced;
        this.traced = traced;
        // An odd number of MTTs is padded with a zero, and a command that is made up has zeros for its pages.
        give(0, 4 * HostMemory.PAGE_SIZE, false);
    }

    void give(long address, int size, boolean guard) {
        for (long page = address; page < address + size; page += HostMemory.PAGE_SIZE) {
            (guard ? guarded : given).add(page / HostMemory.PAGE_SIZE);
        }
        if (keepsAdapter) {
            write(address, new byte[size]);
        }
    }

    @Override
    public void reset() {
        if (keepsAdapter) {
            adapter().reset();
            adapter().enable();
        } else {
            super.reset();
        }
    }

    @Override
    protected void runUntil(long time) {
        accesses = 0;
        if (!work(time, STEPS_PER_CALL)) {
            skipTo(time);
        }
    }

    @Override
    protected boolean advance(long deadline) {
        accesses = 0;
        return super.advance(deadline);
    }

    /** Formatting an event is part of what must not throw. */
    @Override
    protected void listenTo(Trace trace) {
        if (traced) {
            trace.subscribe(EnumSet.allOf(Topic.class), (nanos, source, event) -> {
                if (event.summary().isEmpty()) {
                    throw new IllegalStateException(event.getClass() + " has no summary");
                }
            });
        }
    }

    @Override
    protected Memory dma(Memory ram) {
        return new Memory() {
            @Override
            public boolean read(long address, MutableDirectBuffer to, int offset, int length) {
                return isMapped(address, length) && ram.read(address, to, offset, length);
            }

            @Override
            public boolean write(long address, DirectBuffer from, int offset, int length) {
                return isMapped(address, length) && ram.write(address, from, offset, length);
            }

            @Override
            public boolean view(long address, int length, DirectBuffer view) {
                return isMapped(address, length) && ram.view(address, length, view);
            }
        };
    }

    private boolean isMapped(long address, int length) {
        if (++accesses > MAX_ACCESSES) {
            throw new IllegalStateException("one step has made " + accesses + " accesses to memory");
        }
        boolean mapped = address >= 0;
        for (long at = address; mapped && at - address < length; at = (at | (HostMemory.PAGE_SIZE - 1)) + 1) {
            long page = at / HostMemory.PAGE_SIZE;
            mapped = given.contains(page)
                    || (at >= COMMANDS_FROM && at < COMMANDS_TO)
                    || (guardIsOpen && guarded.contains(page));
        }
        if (!mapped && fenced && !keepsAdapter) {
            throw new IllegalStateException("DMA of " + length + " bytes at 0x" + Long.toHexString(address)
                    + ", which the driver has not given");
        }
        return mapped;
    }
}
