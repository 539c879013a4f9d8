package org.hcaemu.kit.storm;

import java.util.Arrays;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigEthernet;
import org.hcaemu.kit.rig.RigSendQueue;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.UdpPort;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.EthernetSegment;
import org.hcaemu.prm.wqe.WqeOpcode;

/** Hostile frames for an RQ behind a flow table, and hostile WQEs for an SQ. */
final class EthernetStorm {
    private static final int LIFETIME = 40;

    private final Rig rig;
    private final Mangler mangler;
    private final KeyStorm keys;
    private final RigEthernet ethernet;
    private RigSendQueue sq;
    private RigEthernet.Inlet inlet;

    EthernetStorm(Rig rig, Mangler mangler, KeyStorm keys) {
        this.rig = rig;
        this.mangler = mangler;
        this.keys = keys;
        ethernet = new RigEthernet(rig);
        sq = ethernet.sq(rig.cq(context -> context.oi(true)));
        inlet = ethernet.inlet();
        ethernet.catchAll(inlet.tir());
    }

    void strike() {
        byte[] frame = ethernet.frame(
                !mangler.oneIn(3), mangler.oneIn(4) ? UdpPort.ROCE_V2 : 1, mangler.oneOf(List.of(60, 128, 1514, 9000)));
        byte[] headers =
                mangler.scribble(Arrays.copyOf(frame, 60), EthernetHeader.ETHERTYPE_OFFSET, mangler.random.nextInt(3));
        System.arraycopy(headers, 0, frame, 0, headers.length);
        if (mangler.oneIn(LIFETIME)) {
            sq = ethernet.sq(
                    rig.cq(context -> context.oi(true)),
                    context -> context.packetPacingRateLimitIndex(mangler.oneIn(3) ? 1 : 0));
            inlet = ethernet.inlet();
            List.of(inlet.number(), inlet.tir()).forEach(mangler::learn);
            ethernet.catchAll(inlet.tir());
        } else if (mangler.oneIn(2)) {
            inlet.rq()
                    .post(mangler.scribble(
                            Flyweights.bytes(keys.extent(2048).segment()), 0, mangler.oneIn(20) ? 1 : 0));
            rig.device.frameIn(
                    Arrays.copyOf(frame, mangler.oneIn(4) ? mangler.random.nextInt(frame.length) : frame.length));
        } else {
            RawWqe wqe = RigEthernet.send(frame, keys.region);
            wqe.control.opcode(
                    mangler.oneIn(8)
                            ? mangler.oneOf(List.of(WqeOpcode.LSO, WqeOpcode.ENHANCED_MPSW, WqeOpcode.UMR))
                            : WqeOpcode.SEND);
            byte[] bytes = wqe.bytes(sq.producer, sq.number);
            mangler.spoil(
                    EthernetSegment.layout(), new UnsafeBuffer(bytes), ControlSegment.SIZE, mangler.random.nextInt(3));
            sq.post(mangler.scribble(bytes, 0, mangler.oneIn(20) ? 1 : 0));
            sq.ring();
        }
    }
}
