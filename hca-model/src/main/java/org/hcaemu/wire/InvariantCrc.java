package org.hcaemu.wire;

import java.util.zip.CRC32;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.wire.Bth;
import org.hcaemu.prm.wire.Icrc;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.prm.wire.Ipv6Header;
import org.hcaemu.prm.wire.Lrh;
import org.hcaemu.prm.wire.UdpHeader;

/** Computes the ICRC: CRC-32 over a packet in which all that switches and routers may change is set to ones. */
final class InvariantCrc {
    /** Only a packet that stays in its subnet has its LRH covered. Elsewhere, also in RoCE, ones stand in for it. */
    private static final int ABSENT_LRH = Lrh.SIZE;

    private static final int ONES_4 = 0xf;

    private static final int ONES_8 = 0xff;
    private static final int ONES_16 = 0xffff;
    private static final int ONES_20 = 0xfffff;

    private final CRC32 crc = new CRC32();
    private final byte[] chunk = new byte[512];
    private final UnsafeBuffer masked = new UnsafeBuffer(chunk);
    private final Ipv4Header ipv4 = new Ipv4Header().wrap(masked, ABSENT_LRH);
    private final Ipv6Header ipv6 = new Ipv6Header().wrap(masked, ABSENT_LRH);
    private final UdpHeader udp = new UdpHeader();
    private final Bth bth = new Bth();
    private final Lrh lrh = new Lrh().wrap(masked, 0);

    /** The value of {@link Icrc#icrc()} for the packet from the end of its link's header to {@code end}. */
    int of(Route.Network network, DirectBuffer buffer, int start, int end) {
        int bthAt = ABSENT_LRH + network.length;
        int headers = bthAt + Bth.SIZE - ABSENT_LRH;
        masked.putLong(0, -1L);
        masked.putBytes(ABSENT_LRH, buffer, start, headers);
        if (network == Route.Network.LOCAL) {
            masked.putBytes(0, buffer, start - Lrh.SIZE, Lrh.SIZE);
            lrh.virtualLane(ONES_4);
        } else if (network == Route.Network.IPV4) {
            ipv4.tos(ONES_8).ttl(ONES_8).checksum(ONES_16);
        } else {
            ipv6.trafficClass(ONES_8).flowLabel(ONES_20).hopLimit(ONES_8);
        }
        if (network.hasUdp()) {
            udp.wrap(masked, bthAt - UdpHeader.SIZE).checksum(ONES_16);
        }
        bth.wrap(masked, bthAt).congestion(ONES_8);

        crc.reset();
        crc.update(chunk, 0, ABSENT_LRH + headers);
        for (int at = start + headers; at < end; at += chunk.length) {
            int length = Math.min(chunk.length, end - at);
            buffer.getBytes(at, chunk, 0, length);
            crc.update(chunk, 0, length);
        }
        return Integer.reverseBytes((int) crc.getValue());
    }
}
