package org.hcaemu.bus;

import org.agrona.DirectBuffer;
import org.hcaemu.prm.Internal;

/** The check byte of commands, mailboxes, CQEs and WQEs, which makes the XOR of all bytes 0xff. */
@Internal
public final class Signatures {
    /** The XOR of bytes that include a right signature. */
    public static final int VALID = 0xff;

    private Signatures() {}

    /** The XOR of the bytes of a range. */
    public static int xor(DirectBuffer buffer, int offset, int length) {
        long sum = 0;
        int i = 0;
        for (; i + Long.BYTES <= length; i += Long.BYTES) {
            sum ^= buffer.getLong(offset + i);
        }
        for (; i < length; i++) {
            sum ^= buffer.getByte(offset + i) & 0xff;
        }
        return xor(sum);
    }

    /** The XOR of the bytes of a number. */
    public static int xor(long value) {
        long sum = value ^ value >>> 32;
        sum ^= sum >>> 16;
        return (int) (sum ^ sum >>> 8) & 0xff;
    }

    /** The signature of a range in which the signature's own byte is still zero. */
    public static int of(DirectBuffer buffer, int offset, int length) {
        return xor(buffer, offset, length) ^ VALID;
    }
}
