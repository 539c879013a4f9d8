package org.hcaemu.device.memory;

import org.agrona.collections.Long2ObjectHashMap;
import org.hcaemu.prm.mkey.BlockCrc;
import org.hcaemu.prm.mkey.BlockSize;
import org.hcaemu.prm.mkey.Bsf;
import org.hcaemu.prm.mkey.BsfFormat;
import org.hcaemu.prm.mkey.BsfInline;
import org.hcaemu.prm.mkey.BsfSize;
import org.jspecify.annotations.Nullable;

/**
 * The BSF of a key, decoded, and how far a message has got in its current blocks. The key's addresses count the bytes
 * on the wire, and its translations those in memory; data is what the two have in common.
 */
final class SignatureFormat {
    private static final int BYTE = 0xff;

    /** Only messages that were given up can leave this many fields unfinished. */
    private static final int MOST_PARTS = 4096;

    /** As much of a field as has arrived, and the bits that this makes up. */
    record Part(long value, long bits) {
        static final Part NOTHING = new Part(0, 0);

        Part with(long more, long moreBits) {
            return new Part(Signer.merge(value, more, moreBits), bits | moreBits);
        }
    }

    /** Null where the domain has no fields. */
    final @Nullable Blocks memory;

    final @Nullable Blocks wire;

    /** The two domains' fields come in pairs, so that bits can be copied. */
    final boolean paired;

    final long checkedBits;
    final long copiedBits;

    // The offset on the wire and the direction at which the last move ended, and the sums of the blocks before it.
    long next;
    boolean incoming;
    long memorySum;
    long wireSum;

    /** The fields that have arrived in part, by the offset on the wire at which each goes on. */
    private final Long2ObjectHashMap<Part> parts = new Long2ObjectHashMap<>();

    private final long mostData;

    private SignatureFormat(Bsf bsf, @Nullable Blocks memory, @Nullable Blocks wire) {
        this.memory = memory;
        this.wire = wire;
        paired = bsf.sbs();
        checkedBits = bitsOf(bsf.checkByteMask());
        copiedBits = paired ? bitsOf(bsf.copyByteMask()) : 0;
        mostData = bsf.rawDataSize();
    }

    /** What came before has no bearing on the next move. */
    void startAnew() {
        next = -1;
        parts.clear();
    }

    Part partBefore(long offset) {
        return parts.getOrDefault(offset, Part.NOTHING);
    }

    /** So many more bytes of a field have come at an offset, and it is still not whole. */
    void keepPart(long offset, int bytes, Part part) {
        forgetPart(offset);
        if (parts.size() == MOST_PARTS) {
            parts.clear();
        }
        parts.put(offset + bytes, part);
    }

    void forgetPart(long offset) {
        parts.remove(offset);
    }

    /** Gives a key the format in a BSF, if it passes; with {@code apply} false, only judges it. */
    static Umr.Result load(Bsf bsf, Mkey key, int pd, Psvs psvs, boolean apply) {
        boolean inMemory = bsf.memBsSelector() != BlockSize.NONE || hasFields(bsf.mem(), bsf.mInl());
        int wireSelector = bsf.sbs() ? bsf.memBsSelector() : bsf.wireBsSelector();
        boolean onWire = wireSelector != BlockSize.NONE || hasFields(bsf.wire(), bsf.wInl());
        Psv memoryPsv = psvs.find(bsf.mem().psv(), pd);
        Psv wirePsv = psvs.find(bsf.wire().psv(), pd);
        if ((inMemory && memoryPsv == null) || (onWire && wirePsv == null)) {
            return Umr.Result.NO_SUCH_PSV;
        }
        Blocks memory = blocksOf(bsf.memBsSelector(), bsf.mem(), bsf.mInl(), memoryPsv);
        Blocks wire = blocksOf(wireSelector, bsf.wire(), bsf.wInl(), wirePsv);
        if (inMemory != (memory != null) || onWire != (wire != null) || !isSupported(bsf, memory, wire)) {
            return Umr.Result.BAD_FORMAT;
        }
        if (apply) {
            key.format = inMemory || onWire ? new SignatureFormat(bsf, memory, wire) : null;
        }
        return Umr.Result.DONE;
    }

    private static @Nullable Blocks blocksOf(int selector, BsfFormat format, BsfInline dif, @Nullable Psv psv) {
        return psv == null ? null : Blocks.of(selector, format, dif, psv);
    }

    private static boolean hasFields(BsfFormat format, BsfInline dif) {
        return dif.valid() || format.crc() != BlockCrc.NONE;
    }

    private static boolean isSupported(Bsf bsf, @Nullable Blocks memory, @Nullable Blocks wire) {
        boolean alike = memory != null
                && wire != null
                && (memory.guard == wire.guard || (memory.guard.isDif() && wire.guard.isDif()));
        return bsf.bsfSize() == BsfSize.WITH_INLINE
                && (bsf.tInitGenProSize() | bsf.wTfsPsv() | bsf.mTfsPsv()) == 0
                && (alike || !bsf.sbs());
    }

    /** A mask has a bit for each byte of a field. */
    private static long bitsOf(int mask) {
        long bits = 0;
        for (int i = 0; i < Long.BYTES; i++) {
            bits |= ((mask >>> i) & 1) == 0 ? 0 : (long) BYTE << (i * Byte.SIZE);
        }
        return bits;
    }

    /** The bytes on the wire of a key that covers so many in memory. Data whose field does not fit is left out. */
    long wireLength(long memoryLength) {
        long bounded = memoryLength < 0 ? Long.MAX_VALUE : memoryLength;
        long data = memory == null ? bounded : Math.min(memory.dataBefore(bounded), wholeBlocksEnd(memory, bounded));
        return wire == null ? Math.min(data, mostData) : wire.offsetOf(Math.min(data, mostData));
    }

    /** The data of the blocks that fit, and of one more but for its last byte, which would need the field. */
    private static long wholeBlocksEnd(Blocks blocks, long length) {
        return length / blocks.stride() * blocks.size + blocks.size - 1;
    }

    /** The bytes of data before an offset on the wire. */
    long dataBefore(long offset) {
        return wire == null ? offset : wire.dataBefore(offset);
    }

    /** The offset in memory of a byte of data. */
    long inMemory(long data) {
        return memory == null ? data : memory.offsetOf(data);
    }

    /** How far an offset on the wire lies in a field; negative if it lies in data. */
    int intoField(long offset) {
        return wire == null ? -1 : (int) (offset % wire.stride()) - wire.size;
    }

    /** The bytes on the wire from an offset to the end of its field, or to the next end of a block in either domain. */
    long runAt(long offset) {
        long inWire = Long.MAX_VALUE;
        if (wire != null) {
            int into = intoField(offset);
            if (into >= 0) {
                return (long) wire.guard.fieldBytes() - into;
            }
            inWire = -into;
        }
        return memory == null ? inWire : Math.min(inWire, memory.size - dataBefore(offset) % memory.size);
    }
}
