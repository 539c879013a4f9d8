package org.hcaemu.host.verbs;

import java.util.Locale;
import org.hcaemu.prm.cq.SignatureErrorCqe;
import org.hcaemu.prm.mkey.SignatureDomain;
import org.hcaemu.prm.mkey.SignatureSyndrome;

/**
 * The first block of a {@link SignatureRegion} whose field was wrong.
 *
 * @param fromWire the block came from the wire, and not from memory
 * @param block counted from the region's start
 * @param found the part as the field had it; a CRC's bytes are read big-endian
 * @param computed the part as the device computed it
 */
public record SignatureError(Part part, boolean fromWire, long block, long found, long computed) {
    /** The first part of the field that was wrong. */
    public enum Part {
        /** The guard of T10-DIF, or a CRC. */
        GUARD,
        APP_TAG,
        REF_TAG
    }

    /** From a CQE, for blocks of so many bytes with their field, whose guard or CRC has so many bits. */
    static SignatureError of(SignatureErrorCqe cqe, int stride, int guardBits) {
        Part part =
                switch (cqe.syndrome()) {
                    case SignatureSyndrome.APPTAG -> Part.APP_TAG;
                    case SignatureSyndrome.REFTAG -> Part.REF_TAG;
                    default -> Part.GUARD;
                };
        return new SignatureError(
                part,
                cqe.domain() == SignatureDomain.WIRE,
                cqe.errOffset() / stride,
                valueOf(part, guardBits, cqe.expectedTransSig(), cqe.expectedReftag()),
                valueOf(part, guardBits, cqe.actualTransSig(), cqe.actualReftag()));
    }

    private static long valueOf(Part part, int guardBits, int first, int second) {
        return switch (part) {
            case APP_TAG -> (char) first;
            case REF_TAG -> Integer.toUnsignedLong(second);
            case GUARD -> (((long) first << Integer.SIZE) | Integer.toUnsignedLong(second)) >>> (Long.SIZE - guardBits);
        };
    }

    @Override
    public String toString() {
        return "block %d %s has a bad %s: 0x%x, where 0x%x is due"
                .formatted(
                        block,
                        fromWire ? "from the wire" : "in memory",
                        part.name().toLowerCase(Locale.ROOT),
                        found,
                        computed);
    }
}
