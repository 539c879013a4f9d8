package org.hcaemu.system.ethernet;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.host.DoorbellStyle;
import org.hcaemu.host.ethernet.FrameBuilder;
import org.hcaemu.host.ethernet.FrameCompletion;
import org.hcaemu.host.ethernet.FrameRequest;
import org.hcaemu.host.ethernet.RawSendOptions;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.ethernet.ModifySqIn;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.EthernetSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class RawSendTest {
    private final NicRig rig = new NicRig();
    private final RawSendQueue sq = rig.nic.createSendQueue();

    @AfterEach
    void close() {
        rig.close();
    }

    @ParameterizedTest
    @EnumSource(DoorbellStyle.class)
    void framesLeaveAsTheyAreWhileTheRingWraps(DoorbellStyle style) {
        RawSendQueue small = rig.nic.createSendQueue(
                new RawSendOptions().depth(4).doorbell(style).reservedLkey(true));
        List<byte[]> frames = IntStream.range(60, 100).mapToObj(NicRig::frameOf).toList();
        for (int i = 0; i < frames.size(); i++) {
            FrameRequest request = small.frame(frames.get(i)).inlineHeader(i % 3 * 18);
            Cqe cqe = (i % 2 == 0 ? request : request.inlineData())
                    .post()
                    .await()
                    .check()
                    .cqe();
            assertThat(List.of(cqe.opcode(), cqe.sWqeOpcode(), cqe.qpn()))
                    .containsExactly(CqeOpcode.REQ, WqeOpcode.SEND, small.number());
        }
        assertThat(rig.sent).containsExactlyElementsOf(frames);
    }

    @Test
    void theLastRequestIsNotTheNextOnesObject() {
        FrameRequest first = sq.frame(NicRig.frameOf(100));
        first.post().await().check();
        sq.frame(NicRig.frameOf(200));
        first.post().await().check();
        assertThat(rig.sent).containsExactly(NicRig.frameOf(100), NicRig.frameOf(100));
    }

    @Test
    void aShortFrameIsPaddedWithZeros() {
        sq.send(NicRig.frameOf(200));
        sq.send(NicRig.frameOf(43));

        assertThat(rig.sent.get(1)).isEqualTo(Arrays.copyOf(NicRig.frameOf(43), 60));
    }

    /** The IPv4 header is the worked example of the checksum that textbooks use: it sums to b861. */
    @Test
    void theIpChecksumIsTheKnownOne() {
        String header = "45000073000040004011%sc0a80001c0a800c7";
        byte[] frame =
                Arrays.copyOf(HexFormat.of().parseHex("0200000000990200000000010800" + header.formatted("0000")), 129);

        sq.frame(frame).checksums(true, false).post().await().check();

        assertThat(HexFormat.of().formatHex(rig.sent.get(0), 14, 34)).isEqualTo(header.formatted("b861"));
    }

    @Test
    void checksumsAreFilledInForEachProtocol() {
        List<FrameBuilder> frames = List.of(
                NicRig.tcp(),
                NicRig.udp().payload(NicRig.pattern(0, 333)),
                NicRig.ipv6(NicRig.tcp().vlan(5)),
                NicRig.ipv6(NicRig.udp().serviceVlan(1).vlan(2)));
        List<byte[]> expected = frames.stream().map(FrameBuilder::bytes).toList();

        frames.forEach(frame -> sq.frame(frame.withoutChecksums().bytes())
                .checksums(true, true)
                .post()
                .await());

        assertThat(rig.sent).containsExactlyElementsOf(expected);
    }

    @Test
    void aTagIsInserted() {
        sq.frame(NicRig.tcp().withoutChecksums().bytes())
                .insertVlan(0xa005)
                .checksums(true, true)
                .post()
                .await();

        assertThat(rig.sent).containsExactly(NicRig.tcp().vlan(0xa005).bytes());
    }

    @ParameterizedTest
    @CsvSource({"false, 1448, 5000", "true, 1000, 200000", "false, 100, 100", "false, 7, 2000"})
    void lsoCutsAPacketIntoSegments(boolean ipv6, int mss, int length) {
        FrameBuilder large = segment(ipv6, 0, length, mss, length).withoutChecksums();
        large.tcpFields(tcp -> tcp.cwr(true).psh(true).fin(true));

        Cqe cqe = sq.frame(large.bytes())
                .segment(large.headerLength(), mss)
                .post()
                .await()
                .check()
                .cqe();

        assertThat(cqe.sWqeOpcode()).isEqualTo(WqeOpcode.LSO);
        assertThat(rig.sent).hasSize((length + mss - 1) / mss);
        for (int i = 0; i < rig.sent.size(); i++) {
            byte[] expected = segment(ipv6, i * mss, Math.min(length, (i + 1) * mss), mss, length)
                    .bytes();
            assertThat(rig.sent.get(i)).isEqualTo(Arrays.copyOf(expected, Math.max(60, expected.length)));
        }
    }

    /** The numbers start just below their wrap. */
    private static FrameBuilder segment(boolean ipv6, int from, int to, int mss, int length) {
        FrameBuilder frame = FrameBuilder.tcp()
                .payload(NicRig.pattern(from, to))
                .ipFields(ip -> ip.identification((0xfffe + from / mss) & 0xffff))
                .tcpFields(tcp -> tcp.sequenceNumber(from - 10)
                        .cwr(from == 0)
                        .psh(to == length)
                        .fin(to == length));
        return ipv6 ? NicRig.ipv6(frame) : frame;
    }

    @Test
    void lsoCutsUdpIntoDatagrams() {
        sq.frame(FrameBuilder.udp().payload(NicRig.pattern(0, 150)).bytes())
                .segment(42, 100)
                .post()
                .await()
                .check();

        assertThat(rig.sent)
                .containsExactly(
                        FrameBuilder.udp().payload(NicRig.pattern(0, 100)).bytes(),
                        FrameBuilder.udp()
                                .payload(NicRig.pattern(100, 150))
                                .ipFields(ip -> ip.identification(1))
                                .bytes());
    }

    @Test
    void aMultiPacketWqeSendsEachSegmentAndCompletesOnce() {
        List<byte[]> many = IntStream.range(60, 121).mapToObj(NicRig::frameOf).toList();

        sq.frames(many).post();
        sq.frames(many.subList(0, 5)).inlineData().post();

        assertThat(rig.drain(sq))
                .extracting(done -> done.check().cqe().wqeCounter())
                .containsExactly(0, 16);
        assertThat(rig.sent.subList(0, 61)).containsExactlyElementsOf(many);
        assertThat(rig.sent.subList(61, rig.sent.size())).containsExactlyElementsOf(many.subList(0, 5));
    }

    @ParameterizedTest
    @CsvSource({"1, 14", "2, 34", "3, 54"})
    void theInlineModeIsEnforced(int mode, int headers) {
        RawSendQueue strict = rig.nic.createSendQueue(new RawSendOptions().minInlineMode(mode));

        strict.frame(NicRig.tcp().bytes()).inlineHeader(headers).post().await().check();
        FrameCompletion refused = strict.frame(NicRig.tcp().bytes())
                .inlineHeader(headers - 1)
                .post()
                .await();

        assertThat(refused.syndrome()).isEqualTo(CqeSyndrome.LOCAL_LENGTH_ERR);
        assertThat(rig.sent).hasSize(1);
    }

    @Test
    void aBadWqeStopsTheQueueUntilItIsReset() {
        byte[] frame = NicRig.frameOf(100);
        sq.frame(frame)
                .edit(wqe -> new DataSegment().wrap(wqe, 32).lkey(0x7777))
                .enqueue();
        sq.frame(frame).post();

        assertThat(rig.drain(sq))
                .extracting(FrameCompletion::syndrome)
                .containsExactly(CqeSyndrome.LOCAL_PROT_ERR, CqeSyndrome.WR_FLUSH_ERR);
        assertThat(sq.state()).isEqualTo(EthernetQueueState.ERR);
        assertThat(rig.sent).isEmpty();

        sq.restart();
        assertThat(sq.frame(frame).post().await().check().cqe().wqeCounter()).isZero();
        assertThat(rig.sent).containsExactly(frame);
    }

    @Test
    void wqesThatAnSqCannotRunAreRefused() {
        List<Consumer<MutableDirectBuffer>> faults = List.of(
                wqe -> new ControlSegment().wrap(wqe, 0).opcode(WqeOpcode.RDMA_WRITE),
                wqe -> new ControlSegment().wrap(wqe, 0).opcode(WqeOpcode.UMR),
                wqe -> new ControlSegment().wrap(wqe, 0).opcode(WqeOpcode.LSO),
                wqe -> new ControlSegment().wrap(wqe, 0).ds(1),
                wqe -> new EthernetSegment().wrap(wqe, 16).inlineHeaderSize(1000));
        for (Consumer<MutableDirectBuffer> fault : faults) {
            assertThat(sq.frame(NicRig.frameOf(100)).edit(fault).post().await().syndrome())
                    .isEqualTo(CqeSyndrome.LOCAL_QP_OP_ERR);
            sq.restart();
        }
        assertThat(rig.sent).isEmpty();
    }

    @Test
    void onlyTheAllowedChangesOfStateAreMade() {
        assertThat(move(EthernetQueueState.RST, EthernetQueueState.RDY)).isEqualTo(CommandStatus.BAD_RES_STATE_ERR);
        assertThat(move(EthernetQueueState.RDY, 2)).isEqualTo(CommandStatus.BAD_PARAM_ERR);
        sq.stop();
        assertThat(move(EthernetQueueState.ERR, EthernetQueueState.RDY)).isEqualTo(CommandStatus.BAD_PARAM_ERR);
        assertThat(move(EthernetQueueState.ERR, EthernetQueueState.RST)).isEqualTo(CommandStatus.OK);

        sq.frame(NicRig.frameOf(100)).post();
        assertThat(rig.drain(sq)).isEmpty();
    }

    @Test
    void anOverrunOfItsCqStopsTheQueue() {
        RawSendQueue cramped = rig.nic.createSendQueue(new RawSendOptions().cq(new CqOptions(2)));
        IntStream.range(0, 3).forEach(i -> cramped.frame(NicRig.frameOf(100)).post());
        rig.testbed.runUntilIdle();

        assertThat(cramped.state()).isEqualTo(EthernetQueueState.ERR);
    }

    private int move(int from, int to) {
        ModifySqIn in = new ModifySqIn()
                .allocate()
                .opcode(ModifySqIn.OPCODE)
                .sqn(sq.number())
                .sqState(from);
        in.ctx().state(to);
        return rig.status(in);
    }
}
