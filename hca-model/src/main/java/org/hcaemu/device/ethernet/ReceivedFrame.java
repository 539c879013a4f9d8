package org.hcaemu.device.ethernet;

import java.nio.ByteOrder;
import java.util.zip.CRC32;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.port.Port;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeL3Type;
import org.hcaemu.prm.cq.CqeL4Type;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.IpProtocol;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.prm.wire.Ipv6Header;
import org.hcaemu.prm.wire.VlanTag;

/** The frame that is being received: the bytes that an RQ scatters, and the fields of its CQE. */
final class ReceivedFrame {
    final FrameHeaders headers = new FrameHeaders();
    final ReceiveHash hash = new ReceiveHash();
    int flowTag;

    /** After {@link #prepare}, exactly what is scattered. */
    final UnsafeBuffer bytes = new UnsafeBuffer(0L, 0);

    /** After {@link #prepare}, the CQE less what only the queue knows. */
    final Cqe cqe = new Cqe().allocate();

    private final ExpandableArrayBuffer copy = new ExpandableArrayBuffer(0);
    private final CRC32 fcs = new CRC32();

    /** Applies an RQ's offloads. Only a customer tag is stripped; the FCS is that of the frame as it was sent. */
    void prepare(boolean stripVlan, boolean scatterFcs) {
        boolean strips = stripVlan && headers.tagType(0) == EtherType.VLAN;
        int length = headers.length();
        bytes.wrap(headers.bytes);
        if (strips || scatterFcs) {
            copy.checkLimit(length + Port.FCS_BYTES);
            byte[] array = copy.byteArray();
            headers.bytes.getBytes(0, array, 0, length);
            if (scatterFcs) {
                fcs.reset();
                fcs.update(array, 0, length);
                copy.putInt(length, (int) fcs.getValue(), ByteOrder.LITTLE_ENDIAN);
                length += Port.FCS_BYTES;
            }
            int start = strips ? VlanTag.SIZE : 0;
            System.arraycopy(array, 0, array, start, EthernetHeader.ETHERTYPE_OFFSET);
            bytes.wrap(array, start, length - start);
        }
        describe(strips);
    }

    int length() {
        return bytes.capacity();
    }

    private void describe(boolean stripped) {
        cqe.clear()
                .opcode(CqeOpcode.RESP_SEND)
                .byteCnt(length())
                .flowTag(flowTag)
                .rssHashResult(hash.value)
                .rssHashType(hash.type.value())
                .checkSum(Checksums.sumAfterEthernet(bytes, length()))
                .l2Ok(true)
                .cv(stripped)
                .vlanInfo(stripped ? headers.tag(0).tci() : 0);
        if (headers.ipVersion != 0) {
            int plainHeader = headers.isIpv4() ? Ipv4Header.SIZE : Ipv6Header.SIZE;
            cqe.l3HdrType(headers.isIpv4() ? CqeL3Type.IPV4 : CqeL3Type.IPV6)
                    .l3Ok(Checksums.isIpOk(headers))
                    .ipFrag(headers.fragment)
                    .ipExtOpts(headers.transportOffset - headers.ipOffset > plainHeader)
                    .l4HdrType(transportType())
                    .l4Ok(Checksums.isTransportOk(headers));
        }
    }

    private int transportType() {
        if (headers.transport != IpProtocol.TCP) {
            return headers.transport == IpProtocol.UDP ? CqeL4Type.UDP : CqeL4Type.NONE;
        }
        if (!headers.tcp.ack()) {
            return CqeL4Type.TCP_NO_ACK;
        }
        return headers.ipEnd > headers.payloadOffset ? CqeL4Type.TCP_ACK_AND_DATA : CqeL4Type.TCP_ACK_NO_DATA;
    }
}
