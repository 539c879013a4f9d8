package org.hcaemu.system.ethernet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.hcaemu.host.CommandException;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.host.ethernet.FlowActions;
import org.hcaemu.host.ethernet.FlowCounter;
import org.hcaemu.host.ethernet.FlowEntry;
import org.hcaemu.host.ethernet.FlowGroup;
import org.hcaemu.host.ethernet.FlowMatch;
import org.hcaemu.host.ethernet.FlowTable;
import org.hcaemu.host.ethernet.FrameBuilder;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.host.ethernet.Tir;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.steering.CreateFlowGroupIn;
import org.hcaemu.prm.steering.FlowAction;
import org.hcaemu.prm.steering.FlowContext;
import org.hcaemu.prm.steering.QueryFteIn;
import org.hcaemu.prm.steering.QueryFteOut;
import org.hcaemu.prm.steering.SetFteIn;
import org.hcaemu.prm.steering.TrafficCounter;
import org.hcaemu.trace.FrameDropped;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class SteeringTest {
    private final NicRig rig = new NicRig();
    private final Nic nic = rig.nic;
    private final RawReceiveQueue rq = nic.createReceiveQueue();
    private final Tir tir = nic.createTir(rq);
    private final FlowTable root = nic.createReceiveTable(1).makeRoot();

    @AfterEach
    void close() {
        rig.close();
    }

    static Stream<Arguments> fields() throws UnknownHostException {
        InetAddress v4 = InetAddress.getByName("10.1.16.0");
        InetAddress v6 = InetAddress.getByName("2001:db8::2");
        return Stream.of(
                row(
                        FlowMatch.any().destinationMac(0x0200_0000_0042L),
                        NicRig.udp().toMac(0x0200_0000_0042L),
                        NicRig.udp()),
                row(
                        FlowMatch.any().field("smac", 0x0400_0000_0001L),
                        NicRig.udp().fromMac(0x0400_0000_0001L),
                        NicRig.udp()),
                row(
                        FlowMatch.any().field("ethertype", 0x86dd),
                        NicRig.ipv6(NicRig.udp()).vlan(1),
                        NicRig.udp()),
                row(
                        FlowMatch.any().vlan(5),
                        NicRig.udp().vlan(0xe005),
                        NicRig.udp().serviceVlan(5)),
                row(FlowMatch.any().untagged(), NicRig.udp(), NicRig.udp().serviceVlan(5)),
                row(
                        FlowMatch.any().field("first_prio", 3),
                        NicRig.udp().vlan(0x6001),
                        NicRig.udp().vlan(0x4001)),
                row(
                        FlowMatch.any().field("outer_second_vid", 9),
                        NicRig.udp().serviceVlan(1).vlan(9),
                        NicRig.udp().vlan(9)),
                row(
                        FlowMatch.any().sourceIp(v4, 20),
                        NicRig.udp().from("10.1.31.9", 1),
                        NicRig.udp().from("10.1.32.9", 1)),
                row(
                        FlowMatch.any().destinationIp(v6, 128),
                        NicRig.ipv6(NicRig.tcp()),
                        NicRig.ipv6(NicRig.tcp()).to("2001:db8::3", 1)),
                row(
                        FlowMatch.any().field("ip_dscp", 46),
                        NicRig.ipv6(NicRig.udp()).ipFields(ip -> ip.dscp(46).ecn(1)),
                        NicRig.udp()),
                row(
                        FlowMatch.any().field("ip_ecn", 3),
                        NicRig.udp().ipFields(ip -> ip.ecn(3)),
                        NicRig.udp().ipFields(ip -> ip.dscp(3))),
                row(FlowMatch.any().field("ttl_hoplimit", 1), NicRig.udp().ipFields(ip -> ip.ttl(1)), NicRig.udp()),
                row(FlowMatch.any().field("frag", 1), NicRig.udp().ipFields(ip -> ip.fragmentOffset(8)), NicRig.udp()),
                row(FlowMatch.any().udpPort(2000), NicRig.udp(), NicRig.udp().ipFields(ip -> ip.fragmentOffset(8))),
                row(FlowMatch.any().tcpPort(2000), NicRig.tcp(), NicRig.udp()),
                row(
                        FlowMatch.any().field("udp_sport", 0x300, 0xff00),
                        NicRig.udp(),
                        NicRig.udp().from("192.0.2.1", 0x400)),
                row(
                        FlowMatch.any().field("tcp_flags", 2, 2),
                        NicRig.tcp().tcpFields(tcp -> tcp.syn(true)),
                        NicRig.tcp()));
    }

    private static Arguments row(FlowMatch match, FrameBuilder hit, FrameBuilder miss) {
        return Arguments.of(match, hit.bytes(), miss.bytes());
    }

    @ParameterizedTest
    @MethodSource("fields")
    void eachFieldIsMatched(FlowMatch match, byte[] hit, byte[] miss) {
        root.add(match, FlowActions.forwardTo(tir));
        rig.arrive(miss, hit);

        assertThat(rig.frames(rq)).containsExactly(hit);
        assertThat(rig.dropped).containsExactly(FrameDropped.Reason.NO_FLOW_ENTRY);
        assertThat(nic.port().diagnostics().nicReceiveSteeringDiscard()).isEqualTo(1);
    }

    @Test
    void theLowestIndexWins() {
        FlowGroup ports = root.createGroup(FlowMatch.any().udpPort(0), 2);
        root.add(FlowMatch.any(), FlowActions.forwardTo(tir).tag(3));
        FlowEntry first = ports.add(
                FlowMatch.any().udpPort(2000), FlowActions.forwardTo(tir).tag(1));
        FlowEntry second = ports.add(
                FlowMatch.any().udpPort(2000), FlowActions.forwardTo(tir).tag(2));

        assertThat(tags()).containsExactly(1);
        first.change(FlowActions.forwardTo(tir).tag(0xabcdef));
        assertThat(tags()).containsExactly(0xabcdef);
        first.close();
        assertThat(tags()).containsExactly(2);
        second.close();
        assertThat(tags()).containsExactly(3);
    }

    @Test
    void tablesChainByEntryAndByMiss() {
        FlowTable middle = nic.createReceiveTable(2);
        FlowTable last = nic.createReceiveTable(3);
        last.add(FlowMatch.any(), FlowActions.forwardTo(tir));
        FlowEntry entry = root.add(FlowMatch.any(), FlowActions.goTo(middle).tag(7));

        assertThat(tags()).isEmpty();
        middle.onMiss(last);
        assertThat(tags()).as("the tag outlasts an entry that has none").containsExactly(7);
        entry.change(FlowActions.goTo(middle, tir, tir).tag(8));
        assertThat(tags()).containsExactly(8, 8, 8);
    }

    @Test
    void aDroppedFrameIsCountedWithItsFcs() {
        FlowCounter counter = nic.createFlowCounter();
        root.add(FlowMatch.any().udpPort(2000), FlowActions.drop().count(counter));
        root.add(FlowMatch.any(), FlowActions.forwardTo(tir));
        rig.arrive(NicRig.frameOf(100), NicRig.tcp().bytes(), NicRig.frameOf(200));

        assertThat(rig.frames(rq)).containsExactly(NicRig.tcp().bytes());
        assertThat(counter.query())
                .extracting(TrafficCounter::packets, TrafficCounter::octets)
                .containsExactly(2L, 308L);
        assertThat(rig.dropped).containsExactly(FrameDropped.Reason.FLOW_ACTION, FrameDropped.Reason.FLOW_ACTION);
    }

    @Test
    void transmitTablesFilterBySender() {
        RawSendQueue allowed = nic.createSendQueue();
        RawSendQueue other = nic.createSendQueue();
        FlowTable table = nic.createTransmitTable(0).makeRoot();
        table.add(FlowMatch.any().field("source_sqn", allowed.number()), FlowActions.allow());
        table.add(FlowMatch.any().udpPort(2000), FlowActions.drop());

        allowed.send(NicRig.frameOf(70));
        other.send(NicRig.frameOf(71));
        other.send(NicRig.tcp().bytes());

        assertThat(rig.sent).containsExactly(NicRig.frameOf(70), NicRig.tcp().bytes());
    }

    @Test
    void eachOfManyEntriesIsFound() {
        FlowGroup group = root.createGroup(FlowMatch.any().udpPort(0), 2000);
        IntStream.range(0, 2000)
                .forEach(i -> group.add(
                        FlowMatch.any().udpPort(i), FlowActions.forwardTo(tir).tag(i)));

        for (int port = 0; port < 2000; port += 7) {
            rig.arrive(NicRig.udp().to("192.0.2.2", port).bytes());
            assertThat(rq.await().cqe().flowTag()).isEqualTo(port);
        }
    }

    @ParameterizedTest
    @CsvSource({"NORMAL, 3", "ALL_MULTICAST, 4", "PROMISCUOUS, 5"})
    void theFiltersLetMoreAndMoreIn(Nic.Filter filter, int taken) {
        nic.receive(tir, filter, 0x0100_5e00_0001L);
        byte[][] frames = LongStream.of(
                        nic.mac(), FrameBuilder.BROADCAST, 0x0100_5e00_0001L, 0x0100_5e00_0002L, 0x0200_0000_0099L)
                .mapToObj(mac -> NicRig.udp().toMac(mac).bytes())
                .toArray(byte[][]::new);
        rig.arrive(frames);

        assertThat(rig.frames(rq)).containsExactly(Arrays.copyOf(frames, taken));
    }

    @Test
    void anEntryReadsBack() {
        FlowTable next = nic.createReceiveTable(2);
        FlowCounter counter = nic.createFlowCounter();
        FlowEntry entry = root.add(
                FlowMatch.any().vlan(12), FlowActions.goTo(next, tir).tag(5).count(counter));

        QueryFteIn in = new QueryFteIn().allocate().opcode(QueryFteIn.OPCODE).tableId(root.number());
        FlowContext context = rig.run(in.flowIndex(entry.number()), CommandChannel.withTail(new QueryFteOut(), 24))
                .flowContext();

        assertThat(List.of(
                        context.action(),
                        context.flowTag(),
                        context.matchValue().outerHeaders().firstVid()))
                .containsExactly(0xc, 5, 12);
        assertThat(IntStream.range(0, 3).map(i -> context.destination(i).destinationId()))
                .containsExactly(tir.number(), next.number(), counter.number());
    }

    @Test
    void whatWouldLoopOrCannotBeMatchedIsRefused() {
        FlowTable lower = nic.createReceiveTable(0);
        FlowTable transmit = nic.createTransmitTable(5);
        List<Runnable> mistakes = List.of(
                () -> root.onMiss(root),
                () -> root.onMiss(transmit),
                () -> root.add(FlowMatch.any(), FlowActions.goTo(lower)),
                () -> root.add(FlowMatch.any(), FlowActions.forwardTo()),
                () -> root.add(FlowMatch.any().field("vxlan_vni", 1), FlowActions.drop()),
                () -> transmit.add(FlowMatch.any(), FlowActions.forwardTo(tir)));

        assertThat(mistakes).allSatisfy(mistake -> assertRefused(mistake, CommandStatus.BAD_PARAM_ERR));
    }

    @Test
    void groupsDoNotOverlapAndValuesStayWithinTheMask() {
        FlowGroup group = root.createGroup(FlowMatch.any().udpPort(0), 4);
        CreateFlowGroupIn overlapping = new CreateFlowGroupIn().allocate().opcode(CreateFlowGroupIn.OPCODE);
        SetFteIn entry = new SetFteIn().allocate().opcode(SetFteIn.OPCODE).tableId(root.number());
        entry.flowContext().groupId(group.number()).action(FlowAction.DROP);

        assertThat(rig.status(
                        overlapping.tableId(root.number()).startFlowIndex(3).endFlowIndex(5)))
                .isEqualTo(CommandStatus.BAD_PARAM_ERR);
        assertThat(rig.status(entry.flowIndex(4))).isEqualTo(CommandStatus.BAD_PARAM_ERR);
        entry.flowIndex(3).flowContext().matchValue().outerHeaders().tcpDport(1);
        assertThat(rig.status(entry)).isEqualTo(CommandStatus.BAD_PARAM_ERR);
    }

    @Test
    void nothingThatIsInUseCanBeDestroyed() {
        FlowTable next = nic.createReceiveTable(2);
        FlowTable missed = nic.createReceiveTable(3);
        FlowCounter counter = nic.createFlowCounter();
        FlowGroup group = root.onMiss(missed).createGroup(FlowMatch.any(), 1);
        group.add(FlowMatch.any(), FlowActions.goTo(next, tir).count(counter));

        assertThat(List.of(root, next, missed, counter, group, tir, rq))
                .allSatisfy(object -> assertRefused(object::close, CommandStatus.BAD_RES_STATE_ERR));
    }

    private static void assertRefused(Runnable command, int status) {
        assertThatThrownBy(command::run).isInstanceOfSatisfying(CommandException.class, e -> assertThat(e.status())
                .isEqualTo(status));
    }

    private List<Integer> tags() {
        rig.arrive(NicRig.udp().bytes());
        return rig.drain(rq).stream().map(done -> done.cqe().flowTag()).toList();
    }
}
