package org.hcaemu.system.ethernet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import org.hcaemu.host.CommandException;
import org.hcaemu.host.ethernet.FlowActions;
import org.hcaemu.host.ethernet.FlowMatch;
import org.hcaemu.host.ethernet.FlowTable;
import org.hcaemu.host.ethernet.FrameBuilder;
import org.hcaemu.host.ethernet.FrameCompletion;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.RawQueue;
import org.hcaemu.host.ethernet.RawReceiveOptions;
import org.hcaemu.host.ethernet.RawReceivePool;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.Tir;
import org.hcaemu.host.ethernet.TirOptions;
import org.hcaemu.host.verbs.CounterSet;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.ethernet.MiniCqeFormat;
import org.hcaemu.trace.FrameDropped;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RawReceiveTest {
    private final NicRig rig = new NicRig();

    @AfterEach
    void close() {
        rig.close();
    }

    @ParameterizedTest
    @CsvSource({
        "tcp, 2, 4, 0x7", "ack, 2, 3, 0x7", "syn, 2, 1, 0x7", "udp6, 1, 2, 0x7", "fragment, 2, 0, 0x3",
        "bad ip, 2, 2, 0x5", "bad udp, 2, 2, 0x3", "no udp sum, 2, 2, 0x7", "cut, 2, 2, 0x1", "arp, 0, 0, 0x1"
    })
    void theCqeDescribesTheHeaders(String kind, int l3, int l4, int okBits) {
        RawReceiveQueue rq = rig.receiveAll(new RawReceiveOptions());
        byte[] frame = frameOfKind(kind);
        rig.arrive(frame);

        FrameCompletion done = rq.await();
        Cqe cqe = done.cqe();
        assertThat(done.bytes()).isEqualTo(frame);
        assertThat(List.of(cqe.opcode(), cqe.l3HdrType(), cqe.l4HdrType())).containsExactly(2, l3, l4);
        assertThat(cqe.buffer().getByte(0x1c)).as("l4_ok, l3_ok, l2_ok").isEqualTo((byte) okBits);
        assertThat(cqe.ipFrag()).isEqualTo(kind.equals("fragment"));
        assertThat(cqe.checkSum()).isEqualTo(sumAfterEthernet(frame));
    }

    private static byte[] frameOfKind(String kind) {
        ByteBuffer udp = ByteBuffer.wrap(NicRig.udp().bytes());
        return switch (kind) {
            case "tcp" -> NicRig.tcp().bytes();
            case "ack" -> Arrays.copyOf(FrameBuilder.tcp().bytes(), 60);
            case "syn" ->
                NicRig.tcp().tcpFields(tcp -> tcp.ack(false).syn(true)).bytes();
            case "udp6" ->
                NicRig.ipv6(NicRig.udp()).payload(NicRig.pattern(0, 33)).bytes();
            case "fragment" ->
                NicRig.udp().ipFields(ip -> ip.moreFragments(true)).bytes();
            case "bad ip" -> udp.put(22, (byte) 1).array();
            case "bad udp" -> udp.put(50, (byte) 1).array();
            case "no udp sum" -> udp.putShort(40, (short) 0).array();
            case "cut" -> Arrays.copyOf(udp.array(), 70);
            default -> udp.putShort(12, (short) 0x0806).array();
        };
    }

    /** RFC 1071, byte by byte. */
    private static int sumAfterEthernet(byte[] frame) {
        int sum = 0;
        for (int i = 14; i < frame.length; i++) {
            sum += (frame[i] & 0xff) << (i % 2 == 0 ? 8 : 0);
            sum = (sum & 0xffff) + (sum >>> 16);
        }
        return sum;
    }

    @Test
    void onlyACustomerTagIsStrippedAndOnlyWhenAsked() {
        RawReceiveQueue rq = rig.receiveAll(new RawReceiveOptions().stripVlan(true));
        byte[] tagged = NicRig.udp().vlan(0x6007).bytes();
        byte[] service = NicRig.udp().serviceVlan(3).vlan(7).bytes();
        rig.arrive(tagged, service);
        rq.stripVlan(false);
        rig.arrive(tagged);

        List<FrameCompletion> done = rig.drain(rq);
        assertThat(done)
                .extracting(FrameCompletion::bytes)
                .containsExactly(NicRig.udp().bytes(), service, tagged);
        assertThat(done).extracting(d -> d.cqe().cv() ? d.cqe().vlanInfo() : -1).containsExactly(0x6007, -1, -1);
        assertThat(done.get(0).cqe().checkSum())
                .isEqualTo(sumAfterEthernet(NicRig.udp().bytes()));
    }

    /** The CRC-32 of any frame followed by its FCS is one constant. */
    @Test
    void theFcsIsScattered() {
        RawReceiveQueue rq = rig.receiveAll(new RawReceiveOptions().scatterFcs(true));
        rig.arrive(NicRig.frameOf(100));

        byte[] frame = rq.receive();
        CRC32 crc = new CRC32();
        crc.update(frame);
        assertThat(frame).hasSize(104).startsWith(NicRig.frameOf(100));
        assertThat(crc.getValue()).isEqualTo(0x2144df1cL);
    }

    @Test
    void theNextCqeCountsTheFramesThatFoundNoWqe() {
        CounterSet counters = rig.host.device().allocateCounterSet();
        RawReceiveQueue rq =
                rig.receiveAll(new RawReceiveOptions().refill(false).counterSet(counters));
        byte[] frame = NicRig.frameOf(80);
        rig.arrive(frame, frame, frame);
        rq.post(2);
        rig.arrive(frame, frame);
        IntStream.range(0, 300).forEach(i -> rig.arrive(frame));
        rq.post(1);
        rig.arrive(frame);

        assertThat(rig.drain(rq)).extracting(done -> done.cqe().rxDropCounter()).containsExactly(3, 0, 255);
        assertThat((long) counters.query().outOfBuffer()).isEqualTo(303);
        assertThat(rig.dropped).hasSize(303).containsOnly(FrameDropped.Reason.NO_RECEIVE_WQE);
    }

    @Test
    void aFrameThatIsLongerThanItsWqeFailsAlone() {
        RawReceiveQueue rq =
                rig.receiveAll(new RawReceiveOptions().buffers(4, 100).pieces(3));
        rig.arrive(NicRig.frameOf(101), NicRig.frameOf(100));

        assertThat(rq.await().syndrome()).isEqualTo(CqeSyndrome.LOCAL_LENGTH_ERR);
        assertThat(rq.receive()).isEqualTo(NicRig.frameOf(100));
        assertThat(rig.nic.port().diagnostics().ethWqeTooSmall()).isEqualTo(1);
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "false, true", "true, true"})
    void aStoppedQueueFlushesAndWorksAgainAfterAReset(boolean linked, boolean striding) {
        RawReceiveOptions options = new RawReceiveOptions().buffers(3, 2048).linked(linked);
        RawReceiveQueue rq = rig.receiveAll(striding ? options.striding(128) : options);
        rig.arrive(NicRig.frameOf(90));
        rq.receive();
        rq.stop();
        rig.arrive(NicRig.frameOf(91));

        assertThat(rig.drain(rq)).hasSize(3).allMatch(done -> done.syndrome() == CqeSyndrome.WR_FLUSH_ERR);
        assertThat(rig.dropped).containsExactly(FrameDropped.Reason.QUEUE_NOT_READY);

        rq.restart();
        rig.arrive(NicRig.frameOf(92));
        assertThat(rig.frames(rq)).containsExactly(NicRig.frameOf(92));
    }

    @Test
    void queuesShareAPool() {
        RawReceivePool pool = rig.nic.createReceivePool(3, 256);
        RawReceiveQueue dns = rig.nic.createReceiveQueue(new RawReceiveOptions().pool(pool));
        RawReceiveQueue rest = rig.nic.createReceiveQueue(new RawReceiveOptions().pool(pool));
        FlowTable table = rig.nic.createReceiveTable(0).makeRoot();
        table.add(FlowMatch.any().udpPort(53), FlowActions.forwardTo(rig.nic.createTir(dns)));
        table.add(FlowMatch.any(), FlowActions.forwardTo(rig.nic.createTir(rest)));
        byte[] query = NicRig.udp().to("192.0.2.2", 53).bytes();
        for (int i = 60; i < 70; i++) {
            rig.arrive(NicRig.frameOf(i), query, query, query);

            assertThat(rig.frames(dns)).containsExactly(query, query);
            assertThat(rig.frames(rest)).containsExactly(NicRig.frameOf(i));
        }
        assertThatThrownBy(pool::close).isInstanceOf(CommandException.class);
    }

    /** As Linux reads them: the stride in wqe_counter, and filler, strides and bytes in byte_cnt. */
    @Test
    void aStridingQueuePacksFramesAndFillsTheRest() {
        RawReceiveQueue rq = rig.receiveAll(
                new RawReceiveOptions().buffers(2, 512).striding(64).twoByteShift(true));
        rig.arrive(NicRig.frameOf(62), NicRig.frameOf(63), NicRig.frameOf(330), NicRig.frameOf(511));

        assertThat(IntStream.range(0, 4).mapToObj(i -> entry(rq, i)))
                .extracting(Cqe::wqeId, Cqe::wqeCounter, Cqe::byteCnt)
                .containsExactly(
                        tuple(0, 0, 0x0001_003eL),
                        tuple(0, 1, 0x0002_003fL),
                        tuple(0, 3, 0x8005_0000L),
                        tuple(1, 0, 0x0006_014aL));
        assertThat(rig.frames(rq)).containsExactly(NicRig.frameOf(62), NicRig.frameOf(63), NicRig.frameOf(330));
        assertThat(rig.dropped).containsExactly(FrameDropped.Reason.RECEIVE_TOO_SHORT);
    }

    /** As Linux reads it: the title, then mini CQEs in the next entry and in the eighth after the title. */
    @Test
    void aRunOfLikeFramesIsCompressed() {
        RawReceiveQueue rq = rig.receiveAll(new RawReceiveOptions().compress(MiniCqeFormat.CSUM));
        byte[][] frames = IntStream.range(100, 110).mapToObj(NicRig::frameOf).toArray(byte[][]::new);
        rig.arrive(frames);
        rig.arrive(NicRig.tcp().bytes());
        rig.testbed.runUntilIdle();

        assertThat(entry(rq, 0))
                .extracting(Cqe::cqeFormat, Cqe::byteCnt, Cqe::owner)
                .containsExactly(3, 10L, 0);
        for (int i = 0; i < 10; i++) {
            ByteBuffer minis = ByteBuffer.wrap(entry(rq, i < 8 ? 1 : 8).buffer().byteArray());
            assertThat(minis.getChar(i % 8 * 8)).isEqualTo((char) sumAfterEthernet(frames[i]));
            assertThat(minis.getInt(i % 8 * 8 + 4)).isEqualTo(100 + i);
        }
        assertThat(entry(rq, 10)).extracting(Cqe::cqeFormat, Cqe::wqeCounter).containsExactly(0, 10);
        assertThat(rig.drain(rq).stream().filter(FrameCompletion::wasCompressed))
                .hasSize(10);
    }

    private static Cqe entry(RawQueue queue, int index) {
        Cqe cqe = new Cqe().allocate();
        queue.cq().completionRing().ring().read(index, cqe.mutableBuffer(), 0, Cqe.SIZE);
        return cqe;
    }

    @ParameterizedTest
    @CsvSource({"-1", "0"})
    void thePublishedHashChoosesTheQueue(int miniCqeFormat) {
        RawReceiveOptions options = miniCqeFormat < 0 ? new RawReceiveOptions() : new RawReceiveOptions().compress(0);
        List<RawReceiveQueue> queues = Stream.generate(() -> rig.nic.createReceiveQueue(options))
                .limit(4)
                .toList();
        Tir tir = rig.nic.createTir(TirOptions.rss(queues));
        rig.nic.receive(tir, Nic.Filter.NORMAL);
        byte[] first = NicRig.tcp()
                .from("66.9.149.187", 2794)
                .to("161.142.100.80", 1766)
                .bytes();
        byte[] second = NicRig.tcp()
                .from("199.92.111.2", 14230)
                .to("65.69.140.83", 4739)
                .bytes();
        byte[] third = NicRig.tcp()
                .from("24.19.198.95", 12898)
                .to("12.22.207.184", 38024)
                .bytes();
        rig.arrive(first, second, third);

        assertThat(rig.drain(queues.get(0)))
                .extracting(
                        done -> done.cqe().rssHashResult(), done -> done.cqe().rssHashType())
                .containsExactly(tuple(0x51ccc178, 0x55));
        assertThat(rig.drain(queues.get(2)))
                .extracting(done -> done.cqe().rssHashResult())
                .containsExactly(0xc626b0ea, 0x5c2b394a);

        assertThatThrownBy(queues.get(0)::close).isInstanceOf(CommandException.class);
        tir.spreadOver(List.of(queues.get(3)));
        queues.get(0).close();
        rig.arrive(first);
        assertThat(rig.frames(queues.get(3))).containsExactly(first);
    }
}
