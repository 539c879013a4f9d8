package org.hcaemu.device.ethernet;

import org.agrona.DirectBuffer;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.IpProtocol;
import org.hcaemu.wire.InternetChecksum;

/** Checksum offload: fills in the checksums of a frame to be sent, and checks those of one received. */
final class Checksums {
    private static final int UDP_ZERO = 0xffff;

    private Checksums() {}

    static void fillIp(FrameHeaders frame) {
        if (frame.isIpv4()) {
            frame.ipv4.checksum(0).checksum(ipChecksum(frame));
        }
    }

    /** The pseudo-header is summed here, so it does not matter what the driver left in the checksum's place. */
    static void fillTransport(FrameHeaders frame) {
        if (frame.transport == IpProtocol.TCP) {
            frame.tcp.checksum(0).checksum(transportChecksum(frame));
        } else if (frame.transport == IpProtocol.UDP) {
            frame.udp.checksum(0);
            int checksum = transportChecksum(frame);
            frame.udp.checksum(checksum == 0 ? UDP_ZERO : checksum);
        }
    }

    /** Whether the frame holds a whole IP packet with a sound header. */
    static boolean isIpOk(FrameHeaders frame) {
        return frame.ipVersion != 0
                && frame.ipEnd >= frame.transportOffset
                && frame.ipEnd <= frame.length()
                && (frame.isIpv6() || ipChecksum(frame) == 0);
    }

    /** Whether the frame holds TCP or UDP with the right checksum. UDP over IPv4 may go without one. */
    static boolean isTransportOk(FrameHeaders frame) {
        if (frame.transport == FrameHeaders.NO_TRANSPORT
                || frame.ipEnd < frame.payloadOffset
                || frame.ipEnd > frame.length()) {
            return false;
        }
        if (frame.transport == IpProtocol.UDP && frame.udp.checksum() == 0) {
            return frame.isIpv4();
        }
        return transportChecksum(frame) == 0;
    }

    /** What a CQE reports as its checksum: the plain sum of all that follows the Ethernet header. */
    static int sumAfterEthernet(DirectBuffer frame, int length) {
        return InternetChecksum.fold(InternetChecksum.sum(frame, EthernetHeader.SIZE, length - EthernetHeader.SIZE));
    }

    private static int ipChecksum(FrameHeaders frame) {
        return InternetChecksum.of(frame.bytes, frame.ipOffset, frame.transportOffset - frame.ipOffset);
    }

    private static int transportChecksum(FrameHeaders frame) {
        int end = frame.ipEnd >= frame.payloadOffset ? Math.min(frame.ipEnd, frame.length()) : frame.length();
        int length = end - frame.transportOffset;
        return InternetChecksum.complement(
                InternetChecksum.sum(frame.bytes, frame.sourceAddressOffset(), frame.addressLength())
                        + InternetChecksum.sum(frame.bytes, frame.finalDestinationOffset, frame.addressLength())
                        + frame.transport
                        + length
                        + InternetChecksum.sum(frame.bytes, frame.transportOffset, length));
    }
}
