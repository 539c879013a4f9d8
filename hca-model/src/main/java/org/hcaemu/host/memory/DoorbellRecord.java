package org.hcaemu.host.memory;

import org.hcaemu.bus.Memory;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Internal;

/** The place of a queue's doorbell record, which is stored a dword at a time. */
@Internal
public final class DoorbellRecord implements AutoCloseable {
    private final DoorbellPages pages;
    private final DoorbellPages.Page page;
    private final Memory memory;
    private final long deviceAddress;
    private final boolean allocated;
    private boolean closed;

    DoorbellRecord(DoorbellPages pages, DoorbellPages.Page page, int offset, boolean allocated) {
        this.pages = pages;
        this.page = page;
        this.memory = page.buffer.memory();
        this.deviceAddress = page.buffer.deviceAddress(offset);
        this.allocated = allocated;
    }

    public long deviceAddress() {
        return deviceAddress;
    }

    public long hostAddress() {
        return page.buffer.address() + offsetInPage();
    }

    /** Stores the dword at this offset of the record. */
    public void store(int offset, int dword) {
        if (!memory.writeDword(deviceAddress + offset, dword)) {
            throw HostBuffer.noRam(deviceAddress);
        }
    }

    /** Loads the record into a flyweight. */
    public <T extends Flyweight<T>> T load(T value) {
        page.buffer.get(offsetInPage(), value.mutableBuffer(), value.offset(), value.size());
        return value;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            pages.release(page, offsetInPage(), allocated);
        }
    }

    private int offsetInPage() {
        return (int) deviceAddress & (AddressSpace.PAGE_SIZE - 1);
    }
}
