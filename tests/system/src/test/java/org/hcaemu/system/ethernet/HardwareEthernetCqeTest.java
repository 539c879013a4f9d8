package org.hcaemu.system.ethernet;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.List;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.ethernet.FrameBuilder;
import org.hcaemu.host.ethernet.FrameCompletion;
import org.hcaemu.host.ethernet.FrameRequest;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.RawSendOptions;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.host.ethernet.TirOptions;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.ethernet.EthernetQueueState;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.system.Reported;
import org.junit.jupiter.api.Test;

/** Provokes the errors of Ethernet queues that real adapters were seen to report, and compares the CQEs. */
class HardwareEthernetCqeTest {
    private final NicRig rig = new NicRig();

    /** The WQE is the one that caused the real error. */
    @Test
    void sendWithoutTheInlineHeader() {
        RawSendQueue sq = rig.nic.createSendQueue(new RawSendOptions().minInlineMode(InlineMode.L2));
        byte[] real = Reported.bytes("no-inline-header-wqe").get(0);
        FrameRequest request = sq.frame(NicRig.frameOf(0x2b)).edit(wqe -> wqe.putBytes(7, real, 7, 29));

        assertSame(request.post().await(), "no-inline-header", "qpn", "wqe_counter", "signature");
    }

    /** The report has only the frame's kind and length, and its queue split off the headers. */
    @Test
    void receiveIntoAKeyThatIsGone() {
        RawReceiveQueue rq = rig.nic.createReceiveQueue();
        rig.nic.receive(rig.nic.createTir(TirOptions.rss(List.of(rq))), Nic.Filter.NORMAL);
        DataSegment stale = new DataSegment()
                .allocate()
                .byteCount(2048)
                .lkey(rig.host.device().allocatePd().createFastRegion(1).lkey());
        rq.receiveRing().ring().write(0, stale.buffer(), 0, DataSegment.SIZE);
        rig.arrive(FrameBuilder.tcp()
                .tcpFields(tcp -> tcp.ack(false).syn(true))
                .payload(new byte[20])
                .bytes());

        FrameCompletion done = rq.await();
        done.cqe().mutableBuffer().putInt(Cqe.TIMESTAMP_OFFSET, 0x3bc7, ByteOrder.BIG_ENDIAN);
        assertSame(done, "ethernet-receive-key", "lro_tcppsh_abort_dupack", "lro_min_ttl", "check_sum", "signature");
        assertThat(rq.state()).isEqualTo(EthernetQueueState.ERR);
    }

    private static void assertSame(FrameCompletion done, String dump, String... runDependent) {
        UnsafeBuffer real = new UnsafeBuffer(Reported.bytes(dump).get(0));
        MutableDirectBuffer ours = done.cqe().mutableBuffer();
        for (String name : runDependent) {
            Field field = Cqe.layout().field(name);
            field.set(ours, 0, field.get(real, 0));
        }
        assertThat(HexFormat.of().formatHex(ours.byteArray()))
                .isEqualTo(HexFormat.of().formatHex(real.byteArray()));
    }
}
