package org.hcaemu.cli.net;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/** pcapng: sections in either byte order, each with its interfaces and their packets. Other blocks are passed over. */
final class PcapngFormat implements CaptureFormat {
    static final int SECTION_HEADER = 0x0a0d0d0a;

    private static final int INTERFACE_DESCRIPTION = 1;
    private static final int SIMPLE_PACKET = 3;
    private static final int ENHANCED_PACKET = 6;
    private static final int BYTE_ORDER_MAGIC = 0x1a2b3c4d;
    private static final int OPTION_END = 0;
    private static final int OPTION_PACKET_FLAGS = 2;
    private static final int OPTION_TIME_RESOLUTION = 9;
    private static final int OPTION_FCS_LENGTH = 13;
    private static final int OPTION_TIME_OFFSET = 14;
    private static final int FLAGS_FCS_SHIFT = 5;
    private static final int FLAGS_FCS_MASK = 0xf;
    private static final int MAX_INTERFACES = 4096;
    private static final int ENHANCED_HEADER = 20;
    private static final int INTERFACE_HEADER = 8;

    /** The type, and the length before and after the body. */
    private static final int BLOCK_FRAMING = 12;

    private static final BigInteger NANOS_PER_SECOND = BigInteger.TEN.pow(9);

    private record Interface(
            int linkType, long snapshotLength, BigInteger ticksPerSecond, long offsetSeconds, int fcsLength) {}

    private final CaptureInput in;
    private final List<Interface> interfaces = new ArrayList<>();

    /** The bytes of the current block's body that have not been read. */
    private long left;

    PcapngFormat(CaptureInput in) {
        this.in = in;
    }

    @Override
    public @Nullable CapturedFrame next() throws IOException {
        CapturedFrame frame = null;
        while (frame == null && !in.atEnd()) {
            ByteBuffer head = in.read(2 * Integer.BYTES);
            int type = head.getInt();
            int magicLength = type == SECTION_HEADER ? startSection(head) : 0;
            int length = head.getInt();
            left = Integer.toUnsignedLong(length) - BLOCK_FRAMING - magicLength;
            if (left < 0 || length % Integer.BYTES != 0) {
                throw in.error("a block cannot be " + Integer.toUnsignedString(length) + " bytes long");
            }
            if (type == INTERFACE_DESCRIPTION) {
                describeInterface();
            } else if (type == ENHANCED_PACKET) {
                frame = enhancedPacket();
            } else if (type == SIMPLE_PACKET) {
                frame = simplePacket();
            }
            in.skip(left);
            if (in.read(Integer.BYTES).getInt() != length) {
                throw in.error("a block's two lengths differ");
            }
        }
        if (frame == null) {
            in.requireKnownLink();
        }
        return frame;
    }

    /** Reads the magic that tells the section's byte order, which also holds for the length in {@code head}. */
    private int startSection(ByteBuffer head) throws IOException {
        int magic = in.read(Integer.BYTES).order(ByteOrder.BIG_ENDIAN).getInt();
        if (magic != BYTE_ORDER_MAGIC && magic != Integer.reverseBytes(BYTE_ORDER_MAGIC)) {
            throw in.error("a section has no byte-order magic");
        }
        head.order(magic == BYTE_ORDER_MAGIC ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        in.order(head.order());
        interfaces.clear();
        return Integer.BYTES;
    }

    private void claim(long length) {
        if (length > left) {
            throw in.error("a block is shorter than what it holds");
        }
        left -= length;
    }

    private ByteBuffer body(int length) throws IOException {
        claim(length);
        return in.read(length);
    }

    private void describeInterface() throws IOException {
        if (interfaces.size() == MAX_INTERFACES) {
            throw in.error("a section has more than " + MAX_INTERFACES + " interfaces");
        }
        ByteBuffer header = body(INTERFACE_HEADER);
        Map<Integer, ByteBuffer> options = options();
        int power = (int) number(options.get(OPTION_TIME_RESOLUTION), 6); // of two if its top bit is set, else of ten
        // The format counts the FCS in bits, and its own example in bytes.
        int fcs = Byte.toUnsignedInt((byte) number(options.get(OPTION_FCS_LENGTH), 0));
        interfaces.add(new Interface(
                header.getChar(0),
                Integer.toUnsignedLong(header.getInt(Integer.BYTES)),
                (power < 0 ? BigInteger.TWO : BigInteger.TEN).pow(power & Byte.MAX_VALUE),
                number(options.get(OPTION_TIME_OFFSET), 0),
                fcs < Byte.SIZE ? fcs : fcs / Byte.SIZE));
    }

    /** Those of the block's options that may be numbers, by their codes. */
    private Map<Integer, ByteBuffer> options() throws IOException {
        Map<Integer, ByteBuffer> options = new HashMap<>();
        while (left > 0) {
            ByteBuffer option = body(Integer.BYTES);
            int code = option.getChar();
            int length = option.getChar();
            if (code == OPTION_END) {
                break;
            }
            ByteBuffer value = body(BitUtil.align(length, Integer.BYTES)).limit(length);
            if (length <= Long.BYTES) {
                options.put(code, value);
            }
        }
        return options;
    }

    private static long number(@Nullable ByteBuffer option, long fallback) {
        if (option == null) {
            return fallback;
        }
        return switch (option.limit()) {
            case Byte.BYTES -> option.get();
            case Integer.BYTES -> option.getInt();
            case Long.BYTES -> option.getLong();
            default -> fallback;
        };
    }

    private Interface find(int number) {
        if (number < 0 || number >= interfaces.size()) {
            throw in.error("a packet names interface " + Integer.toUnsignedString(number) + ", which is not described");
        }
        return interfaces.get(number);
    }

    private @Nullable CapturedFrame enhancedPacket() throws IOException {
        ByteBuffer header = body(ENHANCED_HEADER);
        Interface from = find(header.getInt());
        long ticks = (long) header.getInt() << Integer.SIZE | Integer.toUnsignedLong(header.getInt());
        long time = BigInteger.valueOf(ticks)
                        .multiply(NANOS_PER_SECOND)
                        .divide(from.ticksPerSecond())
                        .longValue()
                + TimeUnit.SECONDS.toNanos(from.offsetSeconds());
        long kept = Integer.toUnsignedLong(header.getInt());
        claim(kept);
        ByteBuffer data = in.packet(kept);
        body((int) (-kept & (Integer.BYTES - 1)));
        int fcs = (int) number(options().get(OPTION_PACKET_FLAGS), 0) >>> FLAGS_FCS_SHIFT & FLAGS_FCS_MASK;
        return in.frame(
                from.linkType(),
                time,
                data,
                Integer.toUnsignedLong(header.getInt()),
                fcs == 0 ? from.fcsLength() : fcs);
    }

    private @Nullable CapturedFrame simplePacket() throws IOException {
        long original = Integer.toUnsignedLong(body(Integer.BYTES).getInt());
        Interface from = find(0);
        long kept = from.snapshotLength() == 0 ? original : Math.min(original, from.snapshotLength());
        claim(kept);
        return in.frame(from.linkType(), 0, in.packet(kept), original, from.fcsLength());
    }
}
