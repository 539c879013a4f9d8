package org.hcaemu.host.memory;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Memory;
import org.hcaemu.host.Checks;
import org.hcaemu.host.HostException;
import org.hcaemu.prm.Internal;
import org.jspecify.annotations.Nullable;

/** Memory of a host. It is zero at first, and only the pages that are written take room in the JVM. */
public final class HostBuffer implements AutoCloseable {
    private static final int COPY_STEP = 64 * 1024;

    private final AddressSpace space;
    private final Memory memory;
    private final long address;
    private final long length;
    private final int pageShift;
    private final long[] pages;
    private final @Nullable PageFrames owner;
    private @Nullable Runnable whenUnused;
    private int pins;
    private boolean freed;

    HostBuffer(AddressSpace space, long address, long length, int pageShift, long[] pages, @Nullable PageFrames owner) {
        this.space = space;
        this.memory = space.memory();
        this.address = address;
        this.length = length;
        this.pageShift = pageShift;
        this.pages = pages;
        this.owner = owner;
    }

    /** The host address of the first byte, which is what WQEs and peers name. */
    public long address() {
        return address;
    }

    public long length() {
        return length;
    }

    public BufferSlice slice(long offset, long count) {
        return new BufferSlice(this, offset, count);
    }

    public BufferSlice whole() {
        return slice(0, length);
    }

    public HostBuffer put(long offset, byte[] bytes) {
        return put(offset, new UnsafeBuffer(bytes), 0, bytes.length);
    }

    /** Copies bytes in, without allocating. */
    public HostBuffer put(long offset, DirectBuffer from, int index, int count) {
        requireRange(offset, count);
        writePinned(offset, from, index, count);
        return this;
    }

    public byte[] get(long offset, int count) {
        requireRange(offset, count);
        byte[] bytes = new byte[count];
        get(offset, new UnsafeBuffer(bytes), 0, count);
        return bytes;
    }

    /** Copies bytes out, without allocating. */
    public void get(long offset, MutableDirectBuffer to, int index, int count) {
        requireRange(offset, count);
        for (int done = 0; done < count; ) {
            int step = stepAt(offset + done, count - done);
            check(memory.read(deviceAddress(offset + done), to, index + done, step), offset + done);
            done += step;
        }
    }

    /** Stores text as UTF-8. */
    public HostBuffer putString(long offset, String text) {
        return put(offset, text.getBytes(StandardCharsets.UTF_8));
    }

    /** Loads {@code count} bytes of UTF-8. */
    public String getString(long offset, int count) {
        return new String(get(offset, count), StandardCharsets.UTF_8);
    }

    /** Stores eight bytes as the host does, and as its atomics do: the least significant first. */
    public HostBuffer putLong(long offset, long value) {
        return put(
                offset,
                ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(value)
                        .array());
    }

    public long getLong(long offset) {
        return ByteBuffer.wrap(get(offset, Long.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
    }

    public HostBuffer fill(long offset, long count, byte value) {
        requireRange(offset, count);
        byte[] run = new byte[(int) Math.min(count, COPY_STEP)];
        Arrays.fill(run, value);
        DirectBuffer source = new UnsafeBuffer(run);
        for (long done = 0; done < count; done += run.length) {
            put(offset + done, source, 0, (int) Math.min(run.length, count - done));
        }
        return this;
    }

    /** As {@link #put(long, byte[])}, for bytes that never change. A whole page is copied only when it is used. */
    @Internal
    public void preset(long offset, byte[] bytes) {
        requireRange(offset, bytes.length);
        if (bytes.length == AddressSpace.PAGE_SIZE && offset % AddressSpace.PAGE_SIZE == 0) {
            check(memory.preset(deviceAddress(offset), bytes), offset);
        } else {
            put(offset, bytes);
        }
    }

    /** Frees the buffer. As under Linux, pages that are still registered stay pinned until their keys are closed. */
    @Override
    public void close() {
        if (freed) {
            return;
        }
        freed = true;
        pin();
        space.announceFree(this);
        space.unreserve(address, (long) pages.length << pageShift, pageShift);
        unpin();
    }

    /** The address at which the device finds a byte. */
    @Internal
    public long deviceAddress(long offset) {
        return pages[(int) (offset >>> pageShift)] + (offset & ((1L << pageShift) - 1));
    }

    @Internal
    public int pageShift() {
        return pageShift;
    }

    /** The device addresses of the pages that hold a range, which must not be empty. */
    @Internal
    public long[] pageList(long offset, long count) {
        requireRange(offset, count);
        return Arrays.copyOfRange(pages, (int) (offset >>> pageShift), (int) ((offset + count - 1) >>> pageShift) + 1);
    }

    /** The device addresses of all pages. */
    @Internal
    public long[] pageList() {
        return pageList(0, length);
    }

    @Internal
    public void requireIn(AddressSpace expected) {
        if (space != expected) {
            throw new IllegalArgumentException(this + " is another host's");
        }
    }

    /** Keeps the pages from other use until {@link #unpin}, even if the buffer is freed. */
    @Internal
    public void pin() {
        pins++;
    }

    @Internal
    public void unpin() {
        if (--pins > 0 || !freed) {
            return;
        }
        if (owner != null) {
            owner.giveBack(pages);
        }
        if (whenUnused != null) {
            whenUnused.run();
        }
    }

    /** Moves the small pages that hold a range to other RAM, unless they are pinned. */
    @Internal
    public void move(long offset, long count) {
        if (owner == null || pins > 0 || freed || pageShift != AddressSpace.PAGE_SHIFT) {
            return;
        }
        UnsafeBuffer content = new UnsafeBuffer(new byte[AddressSpace.PAGE_SIZE]);
        byte[] zeros = new byte[AddressSpace.PAGE_SIZE];
        for (int page = (int) (offset >>> pageShift); page < AddressSpace.pagesFor(offset + count); page++) {
            long[] old = {pages[page]};
            long[] fresh = owner.take(1);
            // A page that was never written goes on taking no room.
            if (!memory.read(old[0], content, 0, zeros.length)
                    || !(Arrays.equals(content.byteArray(), zeros)
                            || memory.write(fresh[0], content, 0, zeros.length))) {
                owner.giveBack(fresh);
                throw noRam(fresh[0]);
            }
            pages[page] = fresh[0];
            owner.giveBack(old);
        }
    }

    /** Writes to the pages as the device would, whether or not the buffer has been freed. */
    @Internal
    public void writePinned(long offset, DirectBuffer from, int index, int count) {
        for (int done = 0; done < count; ) {
            int step = stepAt(offset + done, count - done);
            check(memory.write(deviceAddress(offset + done), from, index + done, step), offset + done);
            done += step;
        }
    }

    /** Throws unless the buffer is allocated and holds this range. */
    @Internal
    public void requireRange(long offset, long count) {
        if (freed) {
            throw new IllegalStateException(this + " has been freed");
        }
        Checks.requireRange(offset, count, length, "the buffer");
    }

    @Override
    public String toString() {
        return "the buffer of " + length + " bytes at 0x" + Long.toHexString(address);
    }

    boolean isFreed() {
        return freed;
    }

    /** Runs an action once the buffer is freed and no longer pinned. */
    void whenUnused(Runnable action) {
        whenUnused = action;
    }

    Memory memory() {
        return memory;
    }

    private int stepAt(long offset, int left) {
        return (int) Math.min(left, (1L << pageShift) - (offset & ((1L << pageShift) - 1)));
    }

    private void check(boolean mapped, long offset) {
        if (!mapped) {
            throw noRam(deviceAddress(offset));
        }
    }

    static HostException noRam(long deviceAddress) {
        return new HostException("the machine has no RAM for device address 0x" + Long.toHexString(deviceAddress));
    }
}
