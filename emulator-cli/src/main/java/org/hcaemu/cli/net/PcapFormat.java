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

    private final CaptureInput in;
    private final TimeUnit fractionUnit;
    private final int linkType;

    PcapFormat(CaptureInput in) throws IOException {
        this.in = in;
        int magic = in.read(Integer.BYTES).getInt();
        if (magic != MAGIC_MICROSECONDS && magic != MAGIC_NANOSECONDS) {
            magic = Integer.reverseBytes(magic);
            in.order(ByteOrder.LITTLE_ENDIAN);
        }
        fractionUnit = magic == MAGIC_NANOSECONDS ? TimeUnit.NANOSECONDS : TimeUnit.MICROSECONDS;
        linkType = (char) in.read(HEADER_AFTER_MAGIC).getInt(LINK_TYPE_AT); // the upper half describes the FCS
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
        return in.frame(linkType, time, unsigned(header), unsigned(header));
    }

    private static long unsigned(ByteBuffer buffer) {
        return Integer.toUnsignedLong(buffer.getInt());
    }
}
