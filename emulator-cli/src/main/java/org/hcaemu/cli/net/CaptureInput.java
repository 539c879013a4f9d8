package org.hcaemu.cli.net;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.Ipv6Header;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/** A capture's bytes, read in the pieces that its format announces. */
final class CaptureInput {
    /** The longest frame, which is the largest snapshot length of tcpdump and Wireshark. */
    static final int MAX_FRAME = 256 << 10;

    private static final int LINK_ETHERNET = 1;
    private static final int LINK_RAW_IP = 101;
    private static final int LINK_COOKED = 113;
    private static final int LINK_ERF = 197;
    private static final int LINK_IPV4 = 228;
    private static final int LINK_IPV6 = 229;
    private static final int LINK_INFINIBAND = 247;
    private static final int LINK_COOKED_V2 = 276;

    private static final int ERF_HEADER = 16;
    private static final int ERF_TYPE_AT = 8;
    private static final int ERF_INFINIBAND = 21;

    private final InputStream in;
    private final String name;
    private ByteOrder order = ByteOrder.BIG_ENDIAN;
    private long frames;
    private boolean sawKnownLink;
    private int unknownLink = -1;

    CaptureInput(InputStream in, String name) {
        this.in = in;
        this.name = name;
    }

    void order(ByteOrder order) {
        this.order = order;
    }

    boolean atEnd() throws IOException {
        in.mark(1);
        boolean end = in.read() < 0;
        in.reset();
        return end;
    }

    ByteBuffer read(int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw cutOff(length - bytes.length);
        }
        return ByteBuffer.wrap(bytes).order(order);
    }

    /** Reads and forgets, since {@code skip} may pass the end of a file unnoticed. */
    void skip(long length) throws IOException {
        for (long left = length; left > 0; ) {
            int got = in.readNBytes((int) Math.min(left, MAX_FRAME)).length;
            if (got == 0) {
                throw cutOff(left);
            }
            left -= got;
        }
    }

    private BadInput cutOff(long missing) {
        return error("the capture is cut off: at least " + missing + (missing == 1 ? " byte is" : " bytes are")
                + " missing");
    }

    BadInput error(String cause) {
        return new BadInput(name + ": " + (frames == 0 ? "" : "after frame " + frames + ": ") + cause);
    }

    /** The bytes that were kept of the next packet. */
    ByteBuffer packet(long kept) throws IOException {
        if (kept > MAX_FRAME) {
            throw error("a frame of " + kept + " bytes is past the limit of " + MAX_FRAME);
        }
        return read((int) kept).order(ByteOrder.BIG_ENDIAN);
    }

    /**
     * A packet as a frame without its FCS, or null if its link carries no IP, Ethernet or InfiniBand. Where the link
     * has no Ethernet header the frame gets one, with zeros for what is unknown.
     */
    @Nullable
    CapturedFrame frame(int linkType, long time, ByteBuffer data, long original, int fcsLength) {
        long whole = Math.max(0, Math.max(original, data.limit()) - fcsLength);
        data.limit((int) Math.min(data.limit(), whole));
        byte[] bytes =
                switch (linkType) {
                    case LINK_ETHERNET, LINK_INFINIBAND -> tail(data, 0, 0);
                    case LINK_ERF -> fromIbdump(data);
                    case LINK_RAW_IP -> rawIp(data);
                    case LINK_IPV4 -> withEthernetHeader(data, 0, EtherType.IPV4, 0);
                    case LINK_IPV6 -> withEthernetHeader(data, 0, EtherType.IPV6, 0);
                    case LINK_COOKED -> cooked(data, 16, 14, 6);
                    case LINK_COOKED_V2 -> cooked(data, 20, 0, 12);
                    default -> null;
                };
        frames++;
        if (bytes == null) {
            unknownLink = linkType;
            return null;
        }
        sawKnownLink = true;
        LinkLayer link =
                linkType == LINK_INFINIBAND || linkType == LINK_ERF ? LinkLayer.INFINIBAND : LinkLayer.ETHERNET;
        return new CapturedFrame(frames, time, link, Bytes.copyOf(bytes), whole - data.limit());
    }

    /** Refuses a capture all of whose packets have been passed over. */
    void requireKnownLink() {
        if (unknownLink >= 0 && !sawKnownLink) {
            throw new BadInput(name + ": link type " + unknownLink
                    + " is not Ethernet, InfiniBand, raw IP or Linux's cooked form");
        }
    }

    /** ibdump puts each packet into an ERF record. */
    private static byte @Nullable [] fromIbdump(ByteBuffer data) {
        return data.limit() >= ERF_HEADER && data.get(ERF_TYPE_AT) == ERF_INFINIBAND ? tail(data, ERF_HEADER, 0) : null;
    }

    private static byte[] rawIp(ByteBuffer data) {
        boolean v6 = data.limit() >= Ipv6Header.SIZE
                && new Ipv6Header().wrap(new UnsafeBuffer(data), 0).version() == 6;
        return withEthernetHeader(data, 0, v6 ? EtherType.IPV6 : EtherType.IPV4, 0);
    }

    /** What {@code tcpdump -i any} writes: a header with the EtherType, and the sender's address in eight bytes. */
    private byte[] cooked(ByteBuffer data, int headerLength, int typeAt, int addressAt) {
        if (data.limit() < headerLength) {
            throw error("a frame of " + data.limit() + " bytes is shorter than its cooked header");
        }
        int type = Short.toUnsignedInt(data.getShort(typeAt));
        return withEthernetHeader(data, headerLength, type, data.getLong(addressAt) >>> Short.SIZE);
    }

    private static byte[] withEthernetHeader(ByteBuffer data, int from, int type, long source) {
        byte[] frame = tail(data, from, EthernetHeader.SIZE);
        new EthernetHeader().wrap(new UnsafeBuffer(frame), 0).smac(source).ethertype(type);
        return frame;
    }

    /** A copy of the data from an index on, after so many bytes of room. */
    private static byte[] tail(ByteBuffer data, int from, int room) {
        byte[] bytes = new byte[room + data.limit() - from];
        data.get(from, bytes, room, data.limit() - from);
        return bytes;
    }
}
