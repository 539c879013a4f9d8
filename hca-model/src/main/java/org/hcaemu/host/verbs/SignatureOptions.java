package org.hcaemu.host.verbs;

import java.util.Set;
import org.hcaemu.host.Checks;
import org.hcaemu.prm.mkey.Bsf;
import org.hcaemu.prm.mkey.BsfSize;
import org.jspecify.annotations.Nullable;

/** What a {@link SignatureRegion} does to its data. A side without a format has no fields. The setters chain. */
public final class SignatureOptions {
    /** In a mask, every byte of a field. Bit 7 stands for the first. */
    public static final int ALL = 0xff;

    /** In a mask, the guard of T10-DIF. */
    public static final int GUARD = 0xc0;

    public static final int APP_TAG = 0x30;
    public static final int REF_TAG = 0x0f;

    private static final int LIKE_BYTES = -1;

    @Nullable
    BlockFormat memory;

    @Nullable
    BlockFormat wire;

    IndirectRegion.@Nullable Part fields;
    Set<Access> access = Set.of(Access.LOCAL_WRITE, Access.REMOTE_READ, Access.REMOTE_WRITE);
    private int checkMask = ALL;
    private int copyMask = LIKE_BYTES;

    public SignatureOptions memory(BlockFormat format) {
        memory = format;
        return this;
    }

    public SignatureOptions wire(BlockFormat format) {
        wire = format;
        return this;
    }

    /** Keeps memory's fields here, one after the other, and not behind their blocks. */
    public SignatureOptions fieldsIn(IndirectRegion.Part part) {
        fields = part;
        return this;
    }

    /** The bytes of an incoming field that are checked; all by default. */
    public SignatureOptions check(int mask) {
        checkMask = Checks.within("the check mask", mask, 0, ALL);
        return this;
    }

    /** The bytes that pass from one side's field to the other's; by default, those that both formats have alike. */
    public SignatureOptions copy(int mask) {
        copyMask = Checks.within("the copy mask", mask, 0, ALL);
        return this;
    }

    /** By default, every right but that to atomics, which a signature key does not serve. */
    public SignatureOptions access(Set<Access> rights) {
        access = Set.copyOf(rights);
        return this;
    }

    /** Checks the options against so many bytes of memory, and returns those of data among them. */
    long dataIn(long bytes) {
        if (memory == null && fields != null) {
            throw new IllegalArgumentException("memory has no format, and so no fields to keep apart");
        }
        if (copyMask != LIKE_BYTES && (memory == null || wire == null || !memory.pairsWith(wire))) {
            throw new IllegalArgumentException(
                    "a copy mask needs blocks of one size and kind in memory and on the wire");
        }
        long data = bytes;
        if (memory != null) {
            long blocks = blocksIn(bytes, memory.size + (fields == null ? memory.fieldSize() : 0), "memory");
            if (fields != null && fields.length() < blocks * memory.fieldSize()) {
                throw new IllegalArgumentException("the fields of " + blocks + " blocks take "
                        + blocks * memory.fieldSize() + " bytes, and their part has " + fields.length());
            }
            data = blocks * memory.size;
        }
        if (wire != null) {
            blocksIn(data, wire.size, "data");
        }
        return data;
    }

    private static long blocksIn(long bytes, int each, String what) {
        if (bytes % each != 0) {
            throw new IllegalArgumentException(
                    bytes + " bytes of " + what + " are no whole number of blocks of " + each);
        }
        return bytes / each;
    }

    static long withFields(long data, @Nullable BlockFormat format) {
        return format == null ? data : data + data / format.size * format.fieldSize();
    }

    void writeTo(Bsf bsf, long data, int memoryPsv, int wirePsv) {
        bsf.bsfSize(BsfSize.WITH_INLINE).checkByteMask(checkMask).rawDataSize(data);
        if (memory != null) {
            memory.writeTo(bsf.memBsSelector(memory.selector).mem(), bsf.mInl(), memoryPsv);
        }
        if (wire != null) {
            wire.writeTo(bsf.wire(), bsf.wInl(), wirePsv);
            if (memory != null && memory.pairsWith(wire)) {
                bsf.sbs(true).copyByteMask(copyMask == LIKE_BYTES ? memory.bytesSharedWith(wire) : copyMask);
            } else {
                bsf.wireBsSelector(wire.selector);
            }
        }
    }
}
