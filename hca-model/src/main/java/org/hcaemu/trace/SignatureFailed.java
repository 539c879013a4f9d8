package org.hcaemu.trace;

import org.hcaemu.prm.mkey.SignatureDomain;
import org.hcaemu.prm.mkey.SignatureSyndrome;

/**
 * A signature key has met a block whose field is not what its data and tags call for. The message goes on.
 *
 * @param domain a {@link SignatureDomain}: where the block came from
 * @param syndrome a {@link SignatureSyndrome}: the first part that is wrong
 * @param dif the field is T10-DIF, and not a CRC
 * @param block counted from the key's start
 * @param offset that of the field's last byte, in its domain
 * @param found the field that came with the block, its first byte in the top bits
 * @param computed the field that was due, likewise
 */
public record SignatureFailed(
        int qpn,
        int key,
        int domain,
        int syndrome,
        boolean dif,
        long block,
        long offset,
        long found,
        long computed,
        Report report)
        implements Event {
    /** Whether the driver is told. */
    public enum Report {
        BY_CQE,
        /** No: the key has had its CQE since a UMR last changed it. */
        NOT_THE_FIRST,
        /** No, and none has been since a UMR last changed the key: {@code expected_sigerr_count} does not arm it. */
        NOT_ARMED
    }

    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }

    @Override
    public String summary() {
        return QueueKind.SEND.label(qpn) + ": key 0x" + Integer.toHexString(key) + ": " + explanation()
                + (report == Report.BY_CQE ? "" : "; no CQE tells of it");
    }

    /** The block and its wrong part, with both values. */
    public String explanation() {
        String part =
                switch (syndrome) {
                    case SignatureSyndrome.APPTAG -> "application tag";
                    case SignatureSyndrome.REFTAG -> "reference tag";
                    default -> dif ? "guard" : "CRC";
                };
        return "block " + block + (domain == SignatureDomain.WIRE ? " from the wire" : " in memory") + " has the "
                + part + " 0x" + Long.toHexString(partOf(found)) + ", and 0x" + Long.toHexString(partOf(computed))
                + " is due";
    }

    /** The part of a field that the syndrome names. */
    public long partOf(long field) {
        return switch (syndrome) {
            case SignatureSyndrome.APPTAG -> (char) (field >>> Integer.SIZE);
            case SignatureSyndrome.REFTAG -> Integer.toUnsignedLong((int) field);
            default -> dif ? field >>> (Long.SIZE - Short.SIZE) : isNarrow() ? field >>> Integer.SIZE : field;
        };
    }

    private boolean isNarrow() {
        return (int) (found | computed) == 0;
    }
}
