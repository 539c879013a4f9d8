package org.hcaemu.host.verbs;

import java.util.Set;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;

/** Registered memory: a key with a list of pages. Its addresses are the host's. */
public final class MemoryRegion extends Region {
    private final HostBuffer buffer;
    private final long start;
    private final boolean ownsBuffer;

    MemoryRegion(
            ProtectionDomain domain,
            BufferSlice range,
            boolean ownsBuffer,
            Set<Access> access,
            Consumer<MkeyContext> edit) {
        super(domain, input(range, access), edit);
        this.buffer = range.buffer();
        this.start = range.offset();
        this.ownsBuffer = ownsBuffer;
        buffer.pin();
    }

    /** The buffer that the region lies in. */
    public HostBuffer buffer() {
        return buffer;
    }

    @Override
    void releaseMemory() {
        buffer.unpin();
        if (ownsBuffer) {
            buffer.close();
        }
    }

    @Override
    boolean writeBehind(long offset, DirectBuffer from, int index, int count) {
        buffer.writePinned(start + offset, from, index, count);
        return true;
    }

    private static CreateMkeyIn input(BufferSlice range, Set<Access> access) {
        long[] pages = range.pages();
        CreateMkeyIn in = translatedKey(MkeyAccessMode.MTT, pages.length * Mtt.SIZE, access);
        in.memoryKeyMkeyEntry()
                .startAddr(range.address())
                .len(range.length())
                .logPageSize(range.buffer().pageShift());
        PageLists.putMtts(in.mutableBuffer(), CreateMkeyIn.KLM_PAS_MTT_OFFSET, pages);
        return in;
    }
}
