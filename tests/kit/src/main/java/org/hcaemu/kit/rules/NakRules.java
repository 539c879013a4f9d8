package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.within;

import java.util.List;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.wire.Packet;

@Chapter(id = "NAK", title = "Invalid requests")
final class NakRules {
    private NakRules() {}

    @Holds(
            number = 1,
            says = "A packet whose opcode does not follow from the one before is an invalid request, which "
                    + "ends the QP.",
            evidence = "InfiniBand's opcode sequence check, as in soft-RoCE's `check_op_seq`")
    static void opcodeSequence(Rig rig, Choices any) {
        RigRegion region = rig.region();
        while (any.step()) {
            WirePeer peer = rig.peer();
            Extent to = region.any(3 * peer.qp.mtu());
            byte[] full = peer.slice(to.bytes(), 0);
            boolean started = any.flag();
            if (started) {
                peer.send(peer.request(BthOperation.WRITE_FIRST, to, full));
                peer.expectAnswer(AethSyndrome.ACK, peer.psn - 1);
            }
            peer.qp.rq.post(to);
            int operation = started
                    ? any.of(
                            BthOperation.WRITE_FIRST,
                            BthOperation.SEND_MIDDLE,
                            BthOperation.SEND_ONLY,
                            BthOperation.READ_REQUEST)
                    : any.of(
                            BthOperation.WRITE_MIDDLE,
                            BthOperation.WRITE_LAST,
                            BthOperation.SEND_MIDDLE,
                            BthOperation.SEND_LAST);
            expectInvalid(
                    peer, peer.request(operation, to, operation == BthOperation.READ_REQUEST ? new byte[0] : full));
        }
    }

    @Holds(
            number = 2,
            says = "So is a packet that is longer than the path MTU, or shorter and not the last.",
            evidence = "InfiniBand's length checks; a card's CQE where the path MTUs differed: "
                    + "https://github.com/charmplusplus/charm/issues/2532")
    static void lengths(Rig rig, Choices any) {
        rig.port.carry(4096);
        RigRegion region = rig.region();
        while (any.step()) {
            WirePeer peer = rig.peer(context -> context.mtu(any.from(PathMtu.BYTES_256, PathMtu.BYTES_2048)));
            int mtu = peer.qp.mtu();
            int[] shape = any.of(List.of(
                    new int[] {BthOperation.WRITE_ONLY, mtu + 4, mtu + 4},
                    new int[] {BthOperation.WRITE_FIRST, mtu - 4, 2 * mtu},
                    new int[] {BthOperation.WRITE_FIRST, 2 * mtu, 3 * mtu}));
            Extent to = region.any(shape[2]);
            expectInvalid(peer, peer.request(shape[0], to, any.bytes(shape[1])));
            to.undefined();
        }
    }

    @Holds(
            number = 3,
            says = "A READ, WRITE or atomic that the QP has not enabled, or an atomic that is not aligned, "
                    + "is refused and changes nothing.",
            evidence =
                    "InfiniBand's checks of the operation, as in soft-RoCE's `check_op_valid`; either NAK is accepted")
    static void notEnabled(Rig rig, Choices any) {
        RigRegion region = rig.region();
        while (any.step()) {
            int kind = any.from(0, rig.general.atomic() ? 3 : 1);
            WirePeer peer =
                    rig.peer(context -> context.rwe(kind != 0).rre(kind != 1).rae(context.rae() && kind != 2));
            int operation = new int[] {BthOperation.WRITE_ONLY, BthOperation.READ_REQUEST, BthOperation.FETCH_ADD}
                    [Math.min(kind, 2)];
            Packet request = peer.request(
                    operation,
                    region.at(kind == 3 ? any.from(1, 7) : 0, Long.BYTES),
                    any.bytes(kind == 0 ? Long.BYTES : 0));
            request.swapOrAdd = 1;
            peer.send(request);
            within(
                    "the AETH's syndrome",
                    AethSyndrome.NAK_INVALID_REQUEST,
                    AethSyndrome.NAK_REMOTE_ACCESS,
                    peer.take(request.psn, 1).get(0).syndrome);
            peer.qp.expectState(QpState.ERR);
        }
    }

    static void expectInvalid(WirePeer peer, Packet request) {
        peer.send(request);
        peer.expectAnswer(AethSyndrome.NAK_INVALID_REQUEST, request.psn);
        peer.qp.expectState(QpState.ERR);
    }
}
