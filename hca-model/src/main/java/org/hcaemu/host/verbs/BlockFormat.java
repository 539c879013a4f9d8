package org.hcaemu.host.verbs;

import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.hcaemu.host.Checks;
import org.hcaemu.prm.mkey.BlockCrc;
import org.hcaemu.prm.mkey.BlockSize;
import org.hcaemu.prm.mkey.BsfFormat;
import org.hcaemu.prm.mkey.BsfInline;
import org.hcaemu.prm.mkey.DifGuard;
import org.hcaemu.prm.mkey.SetPsvSegment;

/** The blocks of one side of a {@link SignatureRegion}, and the field that follows each. The setters chain. */
public final class BlockFormat {
    private static final int ONES = 0xffff;

    /** What a field holds. */
    public enum Type {
        /** T10-DIF: a CRC-16, an application tag of 2 bytes, and a reference tag of 4. */
        T10DIF,
        /** The same with the Internet checksum for its guard, as in DIX. */
        T10DIF_IP,
        CRC32,
        CRC32C,
        CRC64
    }

    /** Which T10-DIF blocks are not checked. */
    public enum Escape {
        NONE,
        /** Those whose application tag is all ones. */
        APP_TAG,
        /** Those whose tags are both all ones. */
        BOTH_TAGS
    }

    final Type type;
    final int size;
    final int selector;
    private boolean onesSeed;
    private int appTag;
    private int refTag;
    private boolean increments = true;
    private Escape escape = Escape.NONE;

    /** Blocks with 512, 520, 4,048, 4,096 or 4,160 bytes of data. The sum has its standard's seed, and tags are 0. */
    public BlockFormat(Type type, int size) {
        this.type = type;
        this.size = size;
        selector = switch (size) {
            case 512 -> BlockSize.BYTES_512;
            case 520 -> BlockSize.BYTES_520;
            case 4048 -> BlockSize.BYTES_4048;
            case 4096 -> BlockSize.BYTES_4096;
            case 4160 -> BlockSize.BYTES_4160;
            default ->
                throw new IllegalArgumentException("a block has 512, 520, 4048, 4096 or 4160 bytes, not " + size);
        };
        onesSeed = !isDif();
    }

    /** Whether the sum starts from all ones, as a CRC's does, or from 0, as T10-DIF's does. */
    public BlockFormat onesSeed(boolean on) {
        onesSeed = on;
        return this;
    }

    public BlockFormat appTag(int tag) {
        requireDif().appTag = Checks.within("appTag", tag, 0, ONES);
        return this;
    }

    /** The first block's reference tag. */
    public BlockFormat refTag(int tag) {
        requireDif().refTag = tag;
        return this;
    }

    /** Whether the reference tag grows by one with each block, as it does by default. */
    public BlockFormat increments(boolean on) {
        requireDif().increments = on;
        return this;
    }

    public BlockFormat escape(Escape blocks) {
        requireDif().escape = blocks;
        return this;
    }

    /** The bytes of a field. */
    public int fieldSize() {
        return type == Type.CRC32 || type == Type.CRC32C ? Integer.BYTES : Long.BYTES;
    }

    boolean isDif() {
        return type == Type.T10DIF || type == Type.T10DIF_IP;
    }

    /** Whether bytes of this format's fields can be copied to the other's. */
    boolean pairsWith(BlockFormat other) {
        return size == other.size && (type == other.type || (isDif() && other.isDif()));
    }

    /** The mask of the bytes that are the same in both formats' fields. */
    int bytesSharedWith(BlockFormat other) {
        boolean sameSum = type == other.type && onesSeed == other.onesSeed;
        if (!isDif()) {
            return sameSum ? SignatureOptions.ALL : 0;
        }
        return (sameSum ? SignatureOptions.GUARD : 0)
                | (appTag == other.appTag ? SignatureOptions.APP_TAG : 0)
                | (refTag == other.refTag && increments == other.increments ? SignatureOptions.REF_TAG : 0);
    }

    void writeTo(BsfFormat format, BsfInline dif, int psv) {
        format.psv(psv);
        if (isDif()) {
            dif.valid(true)
                    .refresh(true)
                    .repeat(true)
                    .sigType(type == Type.T10DIF ? DifGuard.CRC : DifGuard.IP_CHECKSUM)
                    .onesSeed(onesSeed)
                    .difApptag(appTag)
                    .difReftag(refTag)
                    .incReftag(increments)
                    .apptagEscape(escape == Escape.APP_TAG)
                    .apprefEscape(escape == Escape.BOTH_TAGS)
                    .difAppBitmaskCheck(ONES);
        } else {
            format.repeat(true)
                    .zeroSeed(!onesSeed)
                    .crc(
                            switch (type) {
                                case CRC32 -> BlockCrc.CRC32;
                                case CRC32C -> BlockCrc.CRC32C;
                                default -> BlockCrc.CRC64_XP10;
                            });
        }
    }

    void writeTo(SetPsvSegment segment) {
        int seed = onesSeed ? -1 : 0;
        segment.guard(seed & ONES).appTag(isDif() ? appTag : seed & ONES).refTag(type == Type.CRC64 ? seed : refTag);
    }

    private BlockFormat requireDif() {
        if (!isDif()) {
            throw new IllegalArgumentException("a " + type + " field has no tags");
        }
        return this;
    }
}
