package org.hcaemu.system.ethernet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.hcaemu.host.CommandException;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.NicPort;
import org.hcaemu.host.ethernet.RawReceiveOptions;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.RawSendOptions;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.host.ethernet.TirOptions;
import org.hcaemu.host.verbs.AsyncEvent;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.prm.register.CounterGroup;
import org.hcaemu.prm.register.IeeeCounters;
import org.hcaemu.prm.register.InterfaceCounters;
import org.hcaemu.prm.register.LinkMode;
import org.hcaemu.prm.register.LinkProtocol;
import org.hcaemu.prm.register.MadIfcIn;
import org.hcaemu.prm.register.MadIfcOut;
import org.hcaemu.prm.register.MonitoringCounters;
import org.hcaemu.prm.register.NodeDescription;
import org.hcaemu.prm.register.Pddr;
import org.hcaemu.prm.register.PerformanceMad;
import org.hcaemu.prm.register.PhysicalCounters;
import org.hcaemu.prm.register.Pmtu;
import org.hcaemu.prm.register.Ppcnt;
import org.hcaemu.prm.register.PriorityCounters;
import org.hcaemu.prm.register.Ptys;
import org.hcaemu.prm.register.QueryVportCounterOut;
import org.hcaemu.prm.register.RegisterId;
import org.hcaemu.prm.steering.TrafficCounter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NicPortTest {
    private static final long OTHER = 0x0200_0000_0099L;

    private final NicRig rig = new NicRig();
    private final Nic nic = rig.nic;
    private final NicPort port = nic.port();
    private final RawSendQueue sq = nic.createSendQueue();
    private final RawReceiveQueue rq = rig.receiveAll(new RawReceiveOptions().buffers(16, 10_000));

    @AfterEach
    void close() {
        rig.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {1522, 9022, 10_000})
    void theMtuHoldsBothWays(int mtu) {
        assertThat(port.mtu()).isEqualTo(1522);
        port.mtu(mtu).localLoopback(false, false);
        for (int length = mtu - 4; length <= mtu - 3; length++) {
            sq.send(NicRig.frameOf(length));
            rig.arrive(NicRig.frameOf(length));
        }

        assertThat(rig.sent).containsExactly(NicRig.frameOf(mtu - 4));
        assertThat(rig.frames(rq)).containsExactly(NicRig.frameOf(mtu - 4));
        assertThat(port.counters(CounterGroup.RFC_2863_COUNTERS_GROUP, new InterfaceCounters()))
                .extracting(InterfaceCounters::ifInErrors, InterfaceCounters::ifOutErrors)
                .containsExactly(1L, 1L);
        assertThatThrownBy(() -> port.mtu(10_001)).isInstanceOf(CommandException.class);
    }

    @Test
    void aTirTakesItsOwnDomainsFramesOnlyIfItAsks() {
        byte[] own = NicRig.udp().toMac(nic.mac()).bytes();
        byte[] broadcast = NicRig.udp().bytes();
        RawSendQueue stranger = nic.createSendQueue(new RawSendOptions().domain(nic.createTransportDomain()));

        assertThat(echoes(sq, own, broadcast)).isEmpty();
        assertThat(echoes(stranger, own, broadcast)).containsExactly(own, broadcast);
        nic.receive(nic.createTir(TirOptions.direct(rq).selfLoopback(true, false)), Nic.Filter.PROMISCUOUS);
        assertThat(echoes(sq, own, broadcast)).containsExactly(own);
        nic.receive(nic.createTir(TirOptions.direct(rq).selfLoopback(false, true)), Nic.Filter.PROMISCUOUS);
        assertThat(echoes(sq, own, broadcast)).containsExactly(broadcast);
        assertThat(rig.sent).hasSize(4).containsOnly(broadcast);
    }

    @Test
    void theVportSaysWhatLoopsBack() {
        byte[] other = NicRig.udp().toMac(OTHER).bytes();
        RawSendQueue stranger = nic.createSendQueue(new RawSendOptions().domain(nic.createTransportDomain()));

        assertThat(echoes(stranger, other)).isEmpty();
        port.unicastAddresses(OTHER);
        assertThat(echoes(stranger, other)).containsExactly(other);
        port.localLoopback(false, false);
        assertThat(echoes(stranger, other, NicRig.udp().bytes())).isEmpty();
        assertThat(rig.sent).containsExactly(other, other, NicRig.udp().bytes());
    }

    private List<byte[]> echoes(RawSendQueue from, byte[]... frames) {
        Stream.of(frames).forEach(from::send);
        return rig.frames(rq);
    }

    @ParameterizedTest
    @CsvSource({"true, 1", "false, 1024"})
    void theLinkGoesDownAndComesBackWithEvents(boolean byCommand, int trouble) {
        Consumer<Boolean> link = byCommand ? port::enable : rig.host.adapter().port()::carrier;
        link.accept(false);
        sq.send(NicRig.udp().toMac(OTHER).bytes());
        rig.arrive(NicRig.frameOf(70));

        assertThat(rig.host.device().awaitAsyncEvent()).isEqualTo(new AsyncEvent(AsyncEvent.Kind.PORT_DOWN, 1));
        assertThat(List.of(port.isUp(), port.speed())).containsExactly(false, 0);
        assertThat(port.read(RegisterId.PDDR, new Pddr().allocate().pageSelect(1))
                        .monitorOpcode())
                .isEqualTo(trouble);
        assertThat(rig.sent).isEmpty();
        assertThat(rig.frames(rq)).isEmpty();

        link.accept(true);
        assertThat(rig.host.device().awaitAsyncEvent().kind()).isEqualTo(AsyncEvent.Kind.PORT_ACTIVE);
        assertThat(List.of(port.isUp(), port.speed())).containsExactly(true, 100_000);
        assertThat(port.counters(CounterGroup.PHYSICAL_LAYER_COUNTERS_GROUP, new PhysicalCounters())
                        .linkDownEvents())
                .isEqualTo(1);
    }

    @Test
    void theLinkTakesTheFastestModeThatIsAllowed() {
        Ptys ptys = new Ptys().allocate().localPort(1).protoMask(LinkProtocol.ETHERNET);
        port.write(RegisterId.PTYS, ptys.ethProtoAdmin(LinkMode.CR_25G | LinkMode.CR_10G));

        assertThat(port.speed()).isEqualTo(25_000);
    }

    @Test
    void theCountersCount() {
        byte[] pause = Arrays.copyOf(HexFormat.of().parseHex("0180c200000102000000009988080001ffff"), 60);
        rig.arrive(
                NicRig.frameOf(60),
                NicRig.frameOf(61),
                NicRig.frameOf(1514),
                NicRig.frameOf(1515),
                pause,
                new byte[13]);
        rig.arrive(NicRig.udp().toMac(OTHER).vlan(0xa001).bytes());
        sq.send(NicRig.udp().toMac(OTHER).bytes());
        sq.send(NicRig.udp().toMac(nic.mac()).bytes());

        assertThat(rig.frames(rq)).hasSize(5);
        assertThat(port.counters(CounterGroup.IEEE_802_3_COUNTERS_GROUP, new IeeeCounters()))
                .hasToString(
                        "ieee_counters{a_frames_transmitted_ok=1 a_frames_received_ok=6 a_octets_transmitted_ok=0x6e"
                                + " a_octets_received_ok=0xd10 a_multicast_frames_received_ok=1"
                                + " a_broadcast_frames_received_ok=4"
                                + " a_mac_control_frames_received=1 a_pause_mac_ctrl_frames_received=1}");
        assertThat(port.counters(CounterGroup.RFC_2819_COUNTERS_GROUP, new MonitoringCounters())
                        .toString())
                .endsWith("undersize_pkts=1 ether_stats_pkts64octets=2 ether_stats_pkts65to127octets=2"
                        + " ether_stats_pkts1024to1518octets=1 ether_stats_pkts1519to2047octets=1}");
        QueryVportCounterOut vport = port.vportCounters();
        assertThat(List.of(
                        vport.receivedEthBroadcast(),
                        vport.receivedEthUnicast(),
                        vport.transmittedEthUnicast(),
                        vport.localLoopback()))
                .extracting(TrafficCounter::packets)
                .containsExactly(4L, 2L, 2L, 1L);
        assertThat(List.of(priorityFive(true), priorityFive(false))).containsExactly(1L, 0L);
    }

    private long priorityFive(boolean clear) {
        Ppcnt in = new Ppcnt()
                .allocate()
                .localPort(1)
                .grp(CounterGroup.PER_PRIORITY_COUNTERS_GROUP)
                .prioTc(5)
                .clr(clear);
        Ppcnt out = port.read(RegisterId.PPCNT, in);
        return new PriorityCounters()
                .wrap(out.buffer(), out.offset() + Ppcnt.COUNTER_SET_OFFSET)
                .rxFrames();
    }

    /** The syndrome is the one that a ConnectX gives. */
    @Test
    void thereIsNoSecondPortAndNoUnknownRegister() {
        assertThatThrownBy(
                        () -> port.read(RegisterId.PPCNT, new Ppcnt().allocate().localPort(2)))
                .isInstanceOfSatisfying(CommandException.class, e -> assertThat(List.of(e.status(), e.syndrome()))
                        .containsExactly(3, 0x1e5585));
        assertThatThrownBy(() -> port.read(0x5fff, new Pmtu().allocate())).isInstanceOf(CommandException.class);
    }

    @Test
    void theNodeKeepsItsDescription() {
        port.write(RegisterId.NODE_DESC, new NodeDescription().allocate().nodeDescription(new byte[] {'a', 'b'}));

        assertThat(port.read(RegisterId.NODE_DESC, new NodeDescription().allocate())
                        .getNodeDescription(new byte[3]))
                .containsExactly('a', 'b', 0);
    }

    @Test
    void roceIsCountedApartAndReachesNoRq() {
        RdmaDevice device = rig.host.device();
        ProtectionDomain pd = device.allocatePd();
        try (pd;
                CompletionQueue cq = device.createCq(4);
                QueuePair qp = pd.createQp(cq);
                MemoryRegion region = pd.allocateRegion(64)) {
            qp.connect(qp);
            qp.write(region.remote(), 32).from(region, 0, 8).post();
            cq.await().check();
        }

        MadIfcIn in = new MadIfcIn().allocate().opcode(MadIfcIn.OPCODE).port(1);
        new PerformanceMad()
                .wrap(in.buffer(), MadIfcIn.MAD_OFFSET)
                .baseVersion(1)
                .mgmtClass(4)
                .classVersion(1)
                .method(1)
                .attributeId(0x1d);
        DirectBuffer answer = rig.run(in, new MadIfcOut()).buffer();
        assertThat(answer.getLong(0x10 + 64 + 24, ByteOrder.BIG_ENDIAN))
                .as("PortXmitPkts")
                .isEqualTo(2);
        assertThat(port.vportCounters().receivedIbUnicast().packets())
                .as("the request and its ACK")
                .isEqualTo(2);
        assertThat(rig.frames(rq)).isEmpty();
    }
}
