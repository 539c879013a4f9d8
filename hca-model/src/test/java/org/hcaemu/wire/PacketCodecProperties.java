package org.hcaemu.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import java.util.SplittableRandom;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.prm.wire.Icrc;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.wire.PacketCodec.Result;

class PacketCodecProperties {
    private static final int OFFSET = 3;

    private final PacketCodec codec = new PacketCodec();
    private final UnsafeBuffer buffer = new UnsafeBuffer(new byte[5000]);

    /** A packet with a valid opcode, in which every field that travels is random. */
    private static Packet randomPacket(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Packet packet = new Packet();
        packet.route = randomRoute(random);
        do {
            packet.opcode = random.nextInt(256);
        } while (!Opcodes.isValid(packet.opcode));
        int opcode = packet.opcode;
        packet.ipId = packet.route.network == Route.Network.IPV4 ? random.nextInt(1 << 16) : 0;
        packet.solicited = random.nextBoolean();
        packet.migrated = random.nextBoolean();
        packet.fecn = random.nextBoolean();
        packet.becn = random.nextBoolean();
        packet.ackRequest = random.nextBoolean();
        packet.pkey = random.nextInt(1 << 16);
        packet.destinationQp = random.nextInt(1 << 24);
        packet.psn = random.nextInt(1 << 24);
        randomExtensions(packet, random);
        byte[] payload = new byte[Opcodes.hasPayload(opcode) ? random.nextInt(random.nextBoolean() ? 9 : 4097) : 0];
        random.nextBytes(payload);
        packet.payload.wrap(payload);
        return packet;
    }

    private static void randomExtensions(Packet packet, SplittableRandom random) {
        int opcode = packet.opcode;
        if (Opcodes.hasReth(opcode) || Opcodes.hasAtomicEth(opcode)) {
            packet.virtualAddress = random.nextLong();
            packet.rkey = random.nextInt();
        }
        if (Opcodes.hasAtomicEth(opcode)) {
            packet.swapOrAdd = random.nextLong();
            packet.compare = random.nextLong();
        }
        if (Opcodes.hasAeth(opcode)) {
            packet.syndrome = random.nextInt(256);
            packet.msn = random.nextInt(1 << 24);
        }
        if (Opcodes.hasDeth(opcode)) {
            packet.qkey = random.nextInt();
            packet.sourceQp = random.nextInt(1 << 24);
        }
        packet.dmaLength = Opcodes.hasReth(opcode) ? random.nextLong(1L << 32) : 0;
        packet.original = Opcodes.hasAtomicAckEth(opcode) ? random.nextLong() : 0;
        packet.xrcSrq = Opcodes.hasXrcEth(opcode) ? random.nextInt(1 << 24) : 0;
        packet.immediate = Opcodes.hasImmediate(opcode) || Opcodes.hasInvalidate(opcode) ? random.nextInt() : 0;
    }

    private static Route randomRoute(SplittableRandom random) {
        Route route = new Route();
        route.network = Route.Network.values()[random.nextInt(3)];
        boolean v4 = route.network == Route.Network.IPV4;
        route.destinationAddress = random.nextLong(1L << 48);
        route.sourceAddress = random.nextLong(1L << 48);
        route.vlanTag = random.nextBoolean() ? Route.UNTAGGED : random.nextInt(1 << 16);
        route.sourceGidHigh = v4 ? 0 : random.nextLong();
        route.destinationGidHigh = v4 ? 0 : random.nextLong();
        route.sourceGidLow = v4 ? Route.IPV4_MAPPED | random.nextLong(1L << 32) : random.nextLong();
        route.destinationGidLow = v4 ? Route.IPV4_MAPPED | random.nextLong(1L << 32) : random.nextLong();
        route.trafficClass = random.nextInt(256);
        route.hopLimit = random.nextInt(256);
        route.flowLabel = v4 ? 0 : random.nextInt(1 << 20);
        route.udpSourcePort = route.network == Route.Network.GRH ? 0 : random.nextInt(1 << 16);
        return route;
    }

    private Result decode(int length, Packet into) {
        return codec.decode(new UnsafeBuffer(buffer, 0, OFFSET + length), OFFSET, length, into);
    }

    @Property(tries = 300, seed = "1")
    void everyFieldSurvivesTheWireWhateverPaddingFollows(@ForAll long seed, @ForAll boolean padded) {
        Packet sent = randomPacket(seed);
        buffer.setMemory(0, buffer.capacity(), (byte) 0xff);
        int length = codec.encode(sent, buffer, OFFSET);
        Packet received = new Packet();

        assertThat(length).isEqualTo(PacketCodec.frameLength(sent));
        assertThat(decode(length + (padded ? 6 : 0), received)).isEqualTo(Result.OK);
        assertThat(received)
                .usingRecursiveComparison()
                .ignoringFields("payload")
                .isEqualTo(sent);
        assertThat((Object) received.payload).isEqualTo(sent.payload);
    }

    @Property(tries = 40, seed = "2")
    void aFrameThatIsCutShortIsNeverAccepted(@ForAll long seed) {
        int length = codec.encode(randomPacket(seed), buffer, OFFSET);
        for (int cut = 0; cut < length; cut++) {
            assertThat(decode(cut, new Packet())).isIn(Result.NOT_ROCE, Result.MALFORMED);
            Bytes frame = Bytes.copyOf(buffer, OFFSET, cut);
            assertThat(new FrameSent(frame).parts()).noneMatch(part -> part.structure() == Icrc.layout());
        }
    }

    @Property(tries = 60, seed = "3")
    void aFlippedBitIsCaughtUnlessTheWayMayChangeIt(@ForAll long seed) {
        Packet sent = randomPacket(seed);
        int length = codec.encode(sent, buffer, OFFSET);
        int networkAt = sent.route.vlanTag == Route.UNTAGGED ? 14 : 18;
        int accepted = 0;
        for (int bit = networkAt * 8; bit < Math.min(length, 160) * 8; bit++) {
            byte before = buffer.getByte(OFFSET + bit / 8);
            buffer.putByte(OFFSET + bit / 8, (byte) (before ^ 1 << bit % 8));
            accepted += decode(length, new Packet()) == Result.OK ? 1 : 0;
            assertThat(new FrameSent(Bytes.copyOf(buffer, OFFSET, length)).parts())
                    .isNotEmpty();
            buffer.putByte(OFFSET + bit / 8, before);
        }
        // BTH byte 4; the UDP checksum; traffic class, flow label and hop limit. IPv4's checksum guards its own.
        int variant =
                switch (sent.route.network) {
                    case IPV4 -> 8 + 16;
                    case IPV6 -> 8 + 16 + 8 + 20 + 8;
                    default -> 8 + 8 + 20 + 8;
                };
        assertThat(accepted).isEqualTo(variant);
    }

    @Property(tries = 50, seed = "4")
    void theScatteredGrhIsTheNetworkHeaderAtTheEndOfFortyBytes(@ForAll long seed) {
        Packet packet = randomPacket(seed);
        codec.encode(packet, buffer, 0);
        int size = packet.route.network == Route.Network.IPV4 ? 20 : 40;
        byte[] expected = new byte[40];
        buffer.getBytes(packet.route.vlanTag == Route.UNTAGGED ? 14 : 18, expected, 40 - size, size);
        UnsafeBuffer grh = new UnsafeBuffer(new byte[40]);
        grh.setMemory(0, 40, (byte) 1);

        codec.writeGrh(packet, grh, 0);

        assertThat(grh.byteArray()).isEqualTo(expected);
    }

    @Property(tries = 200, seed = "5")
    void onInfinibandEveryFieldSurvivesAndEveryFlippedBitIsCaught(@ForAll long seed, @ForAll boolean global) {
        Packet sent = randomPacket(seed);
        SplittableRandom random = new SplittableRandom(seed);
        sent.ipId = 0;
        sent.route = new Route().local(random.nextInt(1 << 16), random.nextInt(1 << 16), random.nextInt(16));
        if (global) {
            sent.route.network = Route.Network.GLOBAL;
            sent.route.sourceGidLow = random.nextLong();
            sent.route.destinationGidHigh = random.nextLong();
        }
        int length = codec.encode(sent, buffer, OFFSET);
        Packet received = new Packet();

        assertThat(length).isEqualTo(PacketCodec.frameLength(sent));
        assertThat(codec.decode(LinkLayer.INFINIBAND, buffer, OFFSET, length, received))
                .isEqualTo(Result.OK);
        assertThat(received)
                .usingRecursiveComparison()
                .ignoringFields("payload")
                .isEqualTo(sent);
        assertThat((Object) received.payload).isEqualTo(sent.payload);

        int at = OFFSET + random.nextInt(length);
        buffer.putByte(at, (byte) (buffer.getByte(at) ^ 1 << random.nextInt(8)));
        assertThat(codec.decode(LinkLayer.INFINIBAND, buffer, OFFSET, length, received))
                .isNotEqualTo(Result.OK);
    }

    /** The example of the InfiniBand specification's chapter on the link layer. */
    @Example
    void bothCrcsAreThoseOfTheSpecificationsLocalPacket() {
        UnsafeBuffer frame = new UnsafeBuffer(HexFormat.of()
                .parseHex("7012375c000e17d20a2024870087b1b3000dec2a01710a1c015d400238f27a05"
                        + "0000000ebb884d85fd5cfba4728bc0690ed40000" + "9625b75a" + "45fa"));
        Packet packet = new Packet();

        assertThat(codec.decode(LinkLayer.INFINIBAND, frame, 0, frame.capacity(), packet))
                .isEqualTo(Result.OK);
        assertThat(packet.route.destinationAddress).isEqualTo(0x375c);
        assertThat(packet.payload.capacity()).isEqualTo(14);
    }

    @Example
    void theInternetChecksumIsThatOfTheExampleInRfc1071() {
        UnsafeBuffer bytes = new UnsafeBuffer(HexFormat.of().parseHex("0001f203f4f5f6f7"));
        assertThat(InternetChecksum.fold(InternetChecksum.sum(bytes, 0, 8))).isEqualTo(0xddf2);
        assertThat(InternetChecksum.fold(InternetChecksum.sum(bytes, 0, 7))).isEqualTo(0xddf2 - 0xf7);
        assertThat(InternetChecksum.of(bytes, 0, 8)).isEqualTo(0x220d);
    }
}
