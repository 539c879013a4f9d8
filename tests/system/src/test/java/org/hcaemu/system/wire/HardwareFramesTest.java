package org.hcaemu.system.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.system.Reported;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.Route;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Frames that real adapters sent. */
class HardwareFramesTest {
    @ParameterizedTest
    @CsvSource({
        "cnp, IPV4, 129, 280, 0, 16, ethernet_header ipv4_header udp_header bth icrc",
        "v1-write, GRH, 10, 266, 10979516, 5, ethernet_header grh bth reth icrc",
        "v1-ack, GRH, 17, 265, 10979520, 0, ethernet_header grh bth aeth icrc",
        "vlan-send, IPV4, 4, 14593517, 16703469, 192, ethernet_header vlan_tag ipv4_header udp_header bth icrc",
        "vlan-ack, IPV4, 17, 14593517, 13597687, 0, ethernet_header vlan_tag ipv4_header udp_header bth aeth icrc",
        "v2-write, IPV4, 10, 17, 1193046, 64, ethernet_header ipv4_header udp_header bth reth icrc",
        "v2-ack, IPV4, 17, 18, 1193048, 0, ethernet_header ipv4_header udp_header bth aeth icrc"
    })
    void aFrameParsesAndIsRebuiltToTheByte(
            String dump, Route.Network network, int opcode, int qp, int psn, int payload, String headers) {
        byte[] frame = Reported.bytes(dump).get(0);
        PacketCodec codec = new PacketCodec();
        Packet packet = new Packet();
        byte[] rebuilt = new byte[frame.length];

        assertThat(codec.decode(new UnsafeBuffer(frame), 0, frame.length, packet))
                .isEqualTo(PacketCodec.Result.OK);
        codec.encode(packet, new UnsafeBuffer(rebuilt), 0);

        assertThat(List.of(
                        packet.route.network,
                        packet.opcode,
                        packet.destinationQp,
                        packet.psn,
                        packet.payload.capacity()))
                .isEqualTo(List.of(network, opcode, qp, psn, payload));
        assertThat(rebuilt).isEqualTo(frame);
        assertThat(new FrameSent(Bytes.copyOf(frame)).parts())
                .extracting(part -> part.structure().name())
                .containsExactly(headers.split(" "));
    }
}
