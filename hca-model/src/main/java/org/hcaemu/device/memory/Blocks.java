package org.hcaemu.device.memory;

import org.agrona.DirectBuffer;
import org.hcaemu.prm.mkey.BlockCrc;
import org.hcaemu.prm.mkey.BlockSize;
import org.hcaemu.prm.mkey.BsfFormat;
import org.hcaemu.prm.mkey.BsfInline;
import org.hcaemu.prm.mkey.DifGuard;
import org.hcaemu.prm.mkey.SignatureSyndrome;
import org.jspecify.annotations.Nullable;

/** One domain of a signature key: blocks of data, each followed by a field. */
final class Blocks {
    private static final int APP_TAG_SHIFT = Integer.SIZE;
    private static final long REF_TAG = 0xffff_ffffL;
    private static final long APP_TAG = 0xffffL << APP_TAG_SHIFT;

    /** The bytes of data in a block. */
    final int size;

    final Guard guard;
    final long seed;
    private final Psv psv;
    private final BsfInline dif;

    private Blocks(int size, Guard guard, boolean onesSeed, Psv psv, BsfInline dif) {
        this.size = size;
        this.guard = guard;
        this.psv = psv;
        this.dif = new BsfInline().allocate().copy(dif);
        seed = guard.seed(onesSeed);
    }

    /** Null if the device has no such block size or sum. */
    static @Nullable Blocks of(int selector, BsfFormat format, BsfInline dif, Psv psv) {
        int size =
                switch (selector) {
                    case BlockSize.BYTES_512 -> 512;
                    case BlockSize.BYTES_520 -> 520;
                    case BlockSize.BYTES_4048 -> 4048;
                    case BlockSize.BYTES_4096 -> 4096;
                    case BlockSize.BYTES_4160 -> 4160;
                    default -> 0;
                };
        Guard guard = dif.valid() ? guardOf(dif) : guardOf(format);
        boolean repeats = dif.valid() ? dif.repeat() && format.crc() == BlockCrc.NONE : format.repeat();
        return size == 0 || guard == null || !repeats
                ? null
                : new Blocks(size, guard, dif.valid() ? dif.onesSeed() : !format.zeroSeed(), psv, dif);
    }

    private static @Nullable Guard guardOf(BsfInline dif) {
        return switch (dif.sigType()) {
            case DifGuard.CRC -> Guard.T10_CRC;
            case DifGuard.IP_CHECKSUM -> Guard.IP_CHECKSUM;
            default -> null;
        };
    }

    private static @Nullable Guard guardOf(BsfFormat format) {
        return switch (format.crc()) {
            case BlockCrc.CRC32 -> Guard.CRC32;
            case BlockCrc.CRC32C -> Guard.CRC32C;
            case BlockCrc.CRC64_XP10 -> Guard.CRC64_XP10;
            default -> null;
        };
    }

    /** The bytes of a block with its field. */
    int stride() {
        return size + guard.fieldBytes();
    }

    /** The bytes of data before an offset of this domain. */
    long dataBefore(long offset) {
        return offset / stride() * size + Math.min(size, offset % stride());
    }

    /** The offset at which a byte of data lies. */
    long offsetOf(long data) {
        return data / size * stride() + data % size;
    }

    /** The offset of a block's field. */
    long fieldOffset(long block) {
        return block * stride() + size;
    }

    /** Adds bytes of one block, which follow so many bytes of data, to its sum. */
    long add(long sum, long data, DirectBuffer bytes, int at, int length) {
        long before = data % size;
        return guard.add(before == 0 ? seed : sum, before, bytes, at, length);
    }

    /** The field that is due for a block with this sum. */
    long field(long block, long sum) {
        long field = guard.toField(sum);
        if (!guard.isDif()) {
            return field;
        }
        long appTag = dif.refresh() ? dif.difApptag() : psv.appTag;
        long refTag = (dif.refresh() ? dif.difReftag() : psv.refTag) + (dif.incReftag() ? block : 0);
        return field | (appTag << APP_TAG_SHIFT) | (refTag & REF_TAG);
    }

    /** The first part in which a field is not what is due, as a {@link SignatureSyndrome}, or 0. */
    int compare(long found, long due, long checkedBits) {
        long wrong = (found ^ due) & checkedBits;
        if (!guard.isDif()) {
            return wrong == 0 ? 0 : SignatureSyndrome.GUARD;
        }
        if (escapes(found)) {
            return 0;
        }
        if ((wrong & ~(APP_TAG | REF_TAG)) != 0) {
            return SignatureSyndrome.GUARD;
        }
        if (((wrong >>> APP_TAG_SHIFT) & dif.difAppBitmaskCheck()) != 0) {
            return SignatureSyndrome.APPTAG;
        }
        return (wrong & REF_TAG) == 0 ? 0 : SignatureSyndrome.REFTAG;
    }

    private boolean escapes(long found) {
        return (found & APP_TAG) == APP_TAG
                && (dif.apptagEscape() || (dif.apprefEscape() && (found & REF_TAG) == REF_TAG));
    }
}
