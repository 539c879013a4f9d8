package org.hcaemu.cli.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Classic pcap, in either byte order, with times in microseconds or nanoseconds. */
final class PcapFormat implements CaptureFormat {
    private static final int MAGIC_MICROSECONDS = 0xa1b2c3d4;
    private static final int MAGIC_NANOSECONDS = 0xa1b23c4d;
    private static final int HEADER_AFTER_MAGIC = 20;
    private static final int LINK_TYPE_AT = 16;
    private static final int RECORD_HEADER = 16;

    /** With this bit beside the link type, the top four count the 16-bit words of each frame's FCS. */
    private static final int HAS_FCS = 1 << 26;

    private static final int FCS_WORDS_SHIFT = 28;

    private final CaptureInput in;
    private final TimeUnit fractionUnit;
    private final int linkType;
    private final int fcsLength;

    PcapFormat(CaptureInput in) throws IOException {
        this.in = in;
        int magic = in.read(Integer.BYTES).getInt();
        if (magic != MAGIC_MICROSECONDS && magic != MAGIC_NANOSECONDS) {
            magic = Integer.reverseBytes(magic);
            in.order(ByteOrder.LITTLE_ENDIAN);
        }
        fractionUnit = magic == MAGIC_NANOSECONDS ? TimeUnit.NANOSECONDS : TimeUnit.MICROSECONDS;
        int link = in.read(HEADER_AFTER_MAGIC).getInt(LINK_TYPE_AT);
        linkType = (char) link;
        fcsLength = (link & HAS_FCS) == 0 ? 0 : (link >>> FCS_WORDS_SHIFT) * Short.BYTES;
    }

    static boolean hasMagic(int first) {
        return IntStream.of(first, Integer.reverseBytes(first))
                .anyMatch(magic -> magic == MAGIC_MICROSECONDS || magic == MAGIC_NANOSECONDS);
    }

    @Override
    public @Nullable CapturedFrame next() throws IOException {
        if (in.atEnd()) {
            return null;
        }
        ByteBuffer header = in.read(RECORD_HEADER);
        long time = TimeUnit.SECONDS.toNanos(unsigned(header)) + fractionUnit.toNanos(unsigned(header));
        CapturedFrame frame = in.frame(linkType, time, in.packet(unsigned(header)), unsigned(header), fcsLength);
        in.requireKnownLink();
        return frame;
    }

    private static long unsigned(ByteBuffer buffer) {
        return Integer.toUnsignedLong(buffer.getInt());
    }
}
