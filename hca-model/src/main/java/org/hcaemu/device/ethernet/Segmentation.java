package org.hcaemu.device.ethernet;

import org.hcaemu.prm.wire.IpProtocol;
import org.hcaemu.prm.wire.Ipv6Header;
import org.hcaemu.prm.wire.TcpHeader;

/** Large send offload: turns a copy of a large packet's headers into the headers of one of its segments. */
final class Segmentation {
    private static final int IP_ID_MASK = 0xffff;

    private Segmentation() {}

    /**
     * Rewrites the lengths, numbers and flags of a frame that holds the original headers and one segment's payload.
     * The lengths in the original are not read: those of a packet above 64 KiB are zero.
     */
    static void rewrite(FrameHeaders frame, int index, int mss, boolean last) {
        frame.ipEnd = frame.length();
        if (frame.isIpv4()) {
            frame.ipv4
                    .totalLength(frame.ipEnd - frame.ipOffset)
                    .identification((frame.ipv4.identification() + index) & IP_ID_MASK);
        } else if (frame.isIpv6()) {
            frame.ipv6.payloadLength(frame.ipEnd - frame.ipOffset - Ipv6Header.SIZE);
        }
        if (frame.transport == IpProtocol.UDP) {
            frame.udp.length(frame.ipEnd - frame.transportOffset);
        } else if (frame.transport == IpProtocol.TCP) {
            TcpHeader tcp = frame.tcp;
            tcp.sequenceNumber(tcp.sequenceNumber() + index * mss)
                    .cwr(tcp.cwr() && index == 0)
                    .psh(tcp.psh() && last)
                    .fin(tcp.fin() && last);
        }
    }
}
