package org.hcaemu.system.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.ExpandableArrayBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.fabric.PcapWriter;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.Route;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the codec against Wireshark: every opcode, under every network header, with and without a VLAN tag. */
@Tag("lane")
@Tag("tshark")
class TsharkCodecTest {
    private static final String[] FIELDS = {
        "vlan.id",
        "infiniband.bth.opcode",
        "infiniband.bth.destqp",
        "infiniband.bth.psn",
        "infiniband.bth.padcnt",
        "infiniband.reth.va",
        "infiniband.reth.r_key",
        "infiniband.reth.dmalen",
        "infiniband.atomiceth.swapdt",
        "infiniband.atomiceth.cmpdt",
        "infiniband.aeth.syndrome",
        "infiniband.aeth.msn",
        "infiniband.atomicacketh.origremdt",
        "infiniband.deth.q_key",
        "infiniband.deth.srcqp",
        "infiniband.immdt",
        "infiniband.ieth"
    };

    private static Packet packet(Route.Network network, int vlanTag, int opcode) {
        Packet packet = new Packet();
        packet.route.network = network;
        packet.route.vlanTag = vlanTag;
        packet.route.hopLimit = 64;
        packet.route.sourceAddress = 0x020000000001L;
        packet.route.destinationAddress = 0x020000000002L;
        packet.route.udpSourcePort = 50_000;
        packet.route.sourceGidLow = Route.IPV4_MAPPED | 0xc0000201L;
        packet.route.destinationGidLow = Route.IPV4_MAPPED | 0xc0000202L;
        if (network.link == LinkLayer.INFINIBAND) {
            packet.route.sourceAddress = 0x1234;
            packet.route.destinationAddress = 0x2468;
        }
        packet.opcode = opcode;
        packet.pkey = 0xffff;
        packet.destinationQp = 0x123456;
        packet.psn = 1000;
        packet.virtualAddress = 0x1122334455667788L;
        packet.rkey = 0x1a2b3c4d;
        packet.dmaLength = 2000;
        packet.swapOrAdd = 3000;
        packet.compare = 4000;
        packet.syndrome = 31;
        packet.msn = 5000;
        packet.original = 6000;
        packet.qkey = 0x11111111;
        packet.sourceQp = 0x654321;
        packet.immediate = 0x0badcafe;
        packet.payload.wrap("thirty-three bytes of the payload".getBytes(StandardCharsets.US_ASCII));
        return packet;
    }

    private static String only(boolean present, String value) {
        return present ? value : "";
    }

    /** What Wireshark must find. Debian 12's knows the extension headers of RC, UC and UD alone. */
    private static List<String> expected(int vlanTag, int opcode) {
        boolean reth = Opcodes.hasReth(opcode);
        boolean atomic = Opcodes.hasAtomicEth(opcode);
        List<String> fields = List.of(
                only(vlanTag != Route.UNTAGGED, "7"),
                String.valueOf(opcode),
                "0x123456",
                "1000",
                Opcodes.hasPayload(opcode) ? "3" : "0",
                only(reth || atomic, "0x1122334455667788"),
                only(reth || atomic, "0x1a2b3c4d"),
                only(reth, "2000"),
                only(atomic, "3000"),
                only(atomic, "4000"),
                only(Opcodes.hasAeth(opcode), "31"),
                only(Opcodes.hasAeth(opcode), "5000"),
                only(Opcodes.hasAtomicAckEth(opcode), "6000"),
                only(Opcodes.hasDeth(opcode), "0x0000000011111111"),
                only(Opcodes.hasDeth(opcode), "0x00654321"),
                only(Opcodes.hasImmediate(opcode), "0badcafe"),
                only(Opcodes.hasInvalidate(opcode), "0badcafe"));
        return opcode < BthTransport.CNP ? fields : fields.subList(0, 5);
    }

    @ParameterizedTest
    @EnumSource
    void wiresharkReadsEachFieldWhereTheCodecPutIt(LinkLayer link, @TempDir Path folder) throws Exception {
        Path capture = folder.resolve("all.pcap");
        Trace trace = new Trace(new VirtualClock()).on(link);
        List<List<String>> expected = new ArrayList<>();
        ExpandableArrayBuffer frame = new ExpandableArrayBuffer();
        PcapWriter writer = PcapWriter.capture(trace, capture);
        for (Route.Network network : Arrays.stream(Route.Network.values())
                .filter(each -> each.link == link)
                .toList()) {
            for (int vlanTag : link == LinkLayer.ETHERNET ? List.of(Route.UNTAGGED, 0x6007) : List.of(Route.UNTAGGED)) {
                IntStream.range(0, 256).filter(Tshark::isPublic).forEach(opcode -> {
                    int length = new PacketCodec().encode(packet(network, vlanTag, opcode), frame, 0);
                    trace.emit(new FrameSent(Bytes.copyOf(frame, 0, length), link));
                    expected.add(expected(vlanTag, opcode));
                });
            }
        }
        writer.close();

        assertThat(Tshark.complaints(capture)).isEmpty();
        assertThat(Tshark.fields(capture, FIELDS))
                .zipSatisfy(expected, (found, wanted) -> assertThat(found.subList(0, wanted.size()))
                        .isEqualTo(wanted));
    }
}
