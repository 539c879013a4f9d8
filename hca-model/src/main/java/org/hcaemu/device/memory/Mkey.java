package org.hcaemu.device.memory;

import java.util.Arrays;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.PageList;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.trace.KeyAccess;
import org.jspecify.annotations.Nullable;

/** A memory key: its context, and its translations as the driver wrote them. */
final class Mkey extends DeviceObject {
    static final int ANY_QP = Wrapping.to24(-1);
    static final int OCTWORD = 16;

    private static final byte[] NO_BYTES = {};

    final MkeyContext context = new MkeyContext().allocate();

    /** Grows as UMRs fill it, so that a large free key costs little. */
    final UnsafeBuffer translations = new UnsafeBuffer(NO_BYTES);

    DeviceObject protectionDomain;

    /** The memory of a key that was made from a UMEM, in place of translations. */
    @Nullable
    PageList umemPages;

    /** Changes whenever a check that has passed might now fail. */
    long version;

    // What each access needs of the context, decoded whenever that changes.
    int variant;
    int pd;
    int qpn;
    int mode;
    int pageShift;
    boolean free;
    boolean unbounded;
    long start;
    long length;

    private @Nullable KlmList klms;

    Mkey(MkeyContext from, DeviceObject protectionDomain) {
        this.protectionDomain = protectionDomain;
        context.copy(from);
        contextChanged();
    }

    void contextChanged() {
        version++;
        variant = context.mkey7_0();
        pd = context.pd();
        qpn = context.qpn();
        mode = context.accessMode1_0();
        pageShift = context.logPageSize();
        free = context.free();
        unbounded = context.length64();
        start = context.startAddr();
        length = context.len();
    }

    boolean allows(KeyAccess access) {
        return switch (access) {
            case LOCAL_READ -> context.lr();
            case LOCAL_WRITE -> context.lw();
            case REMOTE_READ -> context.rr();
            case REMOTE_WRITE -> context.rw();
            case REMOTE_ATOMIC -> context.a();
        };
    }

    boolean covers(long address, long bytes) {
        return unbounded
                || (Long.compareUnsigned(address, start) >= 0
                        && Long.compareUnsigned(bytes, length) <= 0
                        && Long.compareUnsigned(address - start, length - bytes) <= 0);
    }

    /** Makes room for translations up to this many bytes. False if context memory has run out. */
    boolean growTranslations(long bytes, Inventory inventory) {
        long more = bytes - translations.capacity();
        if (more > 0) {
            if (bytes > Integer.MAX_VALUE - OCTWORD || !inventory.charge(this, more * costPerByte())) {
                return false;
            }
            translations.wrap(Arrays.copyOf(translations.byteArray(), (int) bytes));
        }
        if (klms != null) {
            klms.changed();
        }
        return true;
    }

    /** A list of KLMs also has its index. */
    int costPerByte() {
        return mode == MkeyAccessMode.KLMS ? 2 : 1;
    }

    /** The index of a key whose translations are KLMs. */
    KlmList klms() {
        if (klms == null) {
            klms = new KlmList(translations);
        }
        return klms;
    }

    /** The low byte of an MTT holds its flags. */
    static long pageOf(Mtt mtt) {
        return mtt.page() << Byte.SIZE;
    }
}
