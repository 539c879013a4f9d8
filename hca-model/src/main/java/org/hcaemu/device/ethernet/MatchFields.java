package org.hcaemu.device.ethernet;

import org.agrona.MutableDirectBuffer;
import org.hcaemu.prm.ethernet.TcpFlagBits;
import org.hcaemu.prm.ethernet.TrafficClass;
import org.hcaemu.prm.steering.MatchHeaders;
import org.hcaemu.prm.steering.MatchMisc;
import org.hcaemu.prm.steering.MatchParameters;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.IpProtocol;
import org.hcaemu.prm.wire.VlanTag;

/** Lays a frame's fields out as flow entries see them. Fields of headers that the frame lacks are zero. */
final class MatchFields {
    private final TcpFlagBits tcp = new TcpFlagBits();
    private final TrafficClass trafficClass = new TrafficClass().allocate();
    private final MatchParameters fields = new MatchParameters().allocate();
    private final MatchHeaders outer = fields.outerHeaders();
    private final MatchMisc misc = fields.miscParameters();

    /** The frame's fields, valid until the next call. */
    MatchParameters of(FrameHeaders frame, int sourceSq) {
        outer.clear().dmac(frame.ethernet.dmac()).smac(frame.ethernet.smac()).ethertype(frame.etherType);
        misc.clear().sourceSqn(sourceSq);
        addTags(frame);
        if (frame.ipVersion != 0) {
            addIp(frame);
        }
        if (frame.transport == IpProtocol.TCP) {
            outer.tcpSport(frame.sourcePort()).tcpDport(frame.destinationPort());
            outer.tcpFlags(tcp.wrap(frame.bytes, frame.transportOffset).flags());
        } else if (frame.transport == IpProtocol.UDP) {
            outer.udpSport(frame.sourcePort()).udpDport(frame.destinationPort());
        }
        return fields;
    }

    private void addTags(FrameHeaders frame) {
        if (frame.tags > 0) {
            VlanTag tag = frame.tag(0);
            outer.firstPrio(tag.pcp()).firstCfi(tag.dei()).firstVid(tag.vid());
            outer.cvlanTag(frame.tagType(0) == EtherType.VLAN).svlanTag(!outer.cvlanTag());
        }
        if (frame.tags > 1) {
            VlanTag tag = frame.tag(1);
            misc.outerSecondPrio(tag.pcp()).outerSecondCfi(tag.dei()).outerSecondVid(tag.vid());
            misc.outerSecondCvlanTag(frame.tagType(1) == EtherType.VLAN);
            misc.outerSecondSvlanTag(!misc.outerSecondCvlanTag());
        }
    }

    private void addIp(FrameHeaders frame) {
        trafficClass.value(frame.isIpv4() ? frame.ipv4.tos() : frame.ipv6.trafficClass());
        outer.ipVersion(frame.ipVersion)
                .ipProtocol(frame.protocol)
                .frag(frame.fragment)
                .ipDscp(trafficClass.dscp())
                .ipEcn(trafficClass.ecn())
                .ttlHoplimit(frame.isIpv4() ? frame.ipv4.ttl() : frame.ipv6.hopLimit());
        if (frame.isIpv6()) {
            misc.outerIpv6FlowLabel(frame.ipv6.flowLabel());
        }
        int size = frame.addressLength();
        int at = outer.offset() + MatchHeaders.SRC_IPV4_SRC_IPV6_COUNT - size;
        MutableDirectBuffer bytes = outer.mutableBuffer();
        bytes.putBytes(at + MatchHeaders.SRC_IPV4_SRC_IPV6_OFFSET, frame.bytes, frame.sourceAddressOffset(), size);
        bytes.putBytes(at + MatchHeaders.DST_IPV4_DST_IPV6_OFFSET, frame.bytes, frame.destinationAddressOffset(), size);
    }
}
