package org.hcaemu.kit.rig;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.hcaemu.prm.mkey.BlockCrc;
import org.hcaemu.prm.mkey.BlockSize;
import org.hcaemu.prm.mkey.BsfFormat;
import org.hcaemu.prm.mkey.BsfInline;
import org.hcaemu.prm.mkey.DifGuard;
import org.hcaemu.prm.mkey.SetPsvSegment;

/**
 * The blocks of one domain of a signature key, and their fields, computed bit by bit from the sums' definitions.
 *
 * @param ones the sum starts from all ones, and not from 0
 */
public record RigBlocks(Sum sum, int size, boolean ones, int appTag, int refTag) {
    /** A domain without fields. */
    public static final RigBlocks NONE = new RigBlocks(Sum.NONE, 0, false, 0, 0);

    /** What guards a block, with the bytes of its field. */
    public enum Sum {
        NONE(0),
        T10_CRC(8),
        IP_CHECKSUM(8),
        CRC32(4),
        CRC32C(4),
        CRC64(8);

        public final int bytes;

        Sum(int bytes) {
            this.bytes = bytes;
        }
    }

    /** Any that the device advertises, with blocks of this size. */
    public static RigBlocks any(Rig rig, int size) {
        List<Sum> sums = new ArrayList<>(List.of(Sum.T10_CRC, Sum.IP_CHECKSUM, Sum.CRC32));
        sums.addAll(rig.general.sigCrc32c() ? List.of(Sum.CRC32C) : List.of());
        sums.addAll(rig.general.sigCrc64Xp10() ? List.of(Sum.CRC64) : List.of());
        return new RigBlocks(rig.any.of(sums), size, rig.any.flag(), rig.any.from(0, 0xfffe), rig.any.of(0, -1, (int)
                rig.any.bits()));
    }

    public boolean isDif() {
        return sum == Sum.T10_CRC || sum == Sum.IP_CHECKSUM;
    }

    public int stride() {
        return size + sum.bytes;
    }

    /** Whole blocks of data, each with its field. */
    public byte[] protect(byte[] data) {
        if (sum == Sum.NONE) {
            return data;
        }
        ByteBuffer out = ByteBuffer.allocate(data.length / size * stride());
        for (int index = 0; index < data.length / size; index++) {
            byte[] block = Arrays.copyOfRange(data, index * size, (index + 1) * size);
            out.put(block);
            switch (sum) {
                case CRC32 -> out.putInt(Integer.reverse((int) crc(block, 0xedb88320L, 0xffff_ffffL)));
                case CRC32C -> out.putInt(Integer.reverseBytes((int) crc(block, 0x82f63b78L, 0xffff_ffffL)));
                case CRC64 -> out.putLong(Long.reverseBytes(crc(block, 0x9a6c9329ac4bc9b5L, -1)));
                default ->
                    out.putShort((short) guard(block)).putShort((short) appTag).putInt(refTag + index);
            }
        }
        return out.array();
    }

    private long crc(byte[] block, long polynomial, long allOnes) {
        long crc = ones ? allOnes : 0;
        for (int bit = 0; bit < block.length * Byte.SIZE; bit++) {
            crc = (crc >>> 1) ^ (((crc ^ (block[bit / Byte.SIZE] >> (bit % Byte.SIZE))) & 1) * polynomial);
        }
        return ~crc;
    }

    private int guard(byte[] block) {
        int value = ones ? 0xffff : 0;
        for (ByteBuffer words = ByteBuffer.wrap(block); words.hasRemaining(); ) {
            if (sum == Sum.IP_CHECKSUM) {
                value += words.getChar();
                value -= value > 0xffff ? 0xffff : 0;
            } else {
                value ^= words.getChar();
                for (int bit = 0; bit < Short.SIZE; bit++) {
                    value = (value << 1) ^ (value >= 0x8000 ? 0x18bb7 : 0);
                }
            }
        }
        return sum == Sum.IP_CHECKSUM ? ~value : value;
    }

    int selector() {
        return sum == Sum.NONE
                ? BlockSize.NONE
                : List.of(0, 512, 520, 4096, 4160, 1 << 30, 4048).indexOf(size);
    }

    void describe(BsfFormat format, BsfInline dif, int psv) {
        if (isDif()) {
            format.psv(psv);
            dif.valid(true)
                    .refresh(true)
                    .repeat(true)
                    .incReftag(true)
                    .onesSeed(ones)
                    .sigType(sum == Sum.T10_CRC ? DifGuard.CRC : DifGuard.IP_CHECKSUM)
                    .difApptag(appTag)
                    .difReftag(refTag)
                    .difAppBitmaskCheck(0xffff);
        } else if (sum != Sum.NONE) {
            format.psv(psv)
                    .repeat(true)
                    .zeroSeed(!ones)
                    .crc(sum == Sum.CRC32 ? BlockCrc.CRC32 : sum == Sum.CRC32C ? BlockCrc.CRC32C : BlockCrc.CRC64_XP10);
        }
    }

    SetPsvSegment seed(int psv) {
        int seed = ones ? -1 : 0;
        return new SetPsvSegment()
                .allocate()
                .psvNum(psv)
                .guard(seed & 0xffff)
                .appTag(isDif() ? appTag : seed & 0xffff)
                .refTag(isDif() ? refTag : sum == Sum.CRC64 ? seed : 0);
    }
}
