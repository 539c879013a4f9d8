package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSendQueue;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.FenceMode;
import org.hcaemu.prm.wqe.WqeOpcode;

@Chapter(id = "WQE", title = "Work requests")
final class WorkRules {
    private WorkRules() {}

    @Holds(
            number = 1,
            steps = 10,
            says = "A SEND, gathered or inline, is scattered over the next receive WQE, whose CQE has its "
                    + "length and immediate; no other byte changes.",
            evidence = "`mlx5_post_send`, `mlx5_post_recv` and `handle_responder` in rdma-core")
    static void send(Rig rig, Choices any) {
        int pieces = any.of(1, 2, 4, 16);
        RigQp qp = rig.pair(context -> context.logSqSize(any.from(3, 7))
                .logRqSize(any.of(0, 2, 7))
                .logRqStride(Integer.numberOfTrailingZeros(pieces)));
        RigRegion source = rig.region();
        RigRegion sink = rig.region();
        while (any.step()) {
            boolean immediate = any.flag();
            RawWqe wqe = new RawWqe(immediate ? WqeOpcode.SEND_IMM : WqeOpcode.SEND)
                    .with(control -> control.imm(immediate ? (int) any.bits() : 0));
            byte[] message = payload(any, wqe, source, qp);
            List<Extent> buffers = sink.pieces(message.length + any.of(0, 1, 900), pieces);
            int counter = qp.partner.rq.post(buffers);
            qp.succeeds(wqe);
            Cqe cqe = qp.partner.receives(
                    immediate ? CqeOpcode.RESP_SEND_IMM : CqeOpcode.RESP_SEND, counter, message.length);
            that(
                    !immediate || cqe.immediate() == wqe.control.imm(),
                    "the CQE does not have the immediate that was sent");
            Extent.scatter(buffers, message);
            rig.checkMemory();
        }
    }

    @Holds(
            number = 2,
            steps = 10,
            says = "An RDMA WRITE changes exactly its range, and takes a receive WQE, without touching its "
                    + "buffer, only if it has an immediate.",
            evidence = "InfiniBand's RDMA WRITE; `handle_responder` in Linux")
    static void write(Rig rig, Choices any) {
        RigQp qp = rig.pair(context -> context.logSqSize(any.from(3, 7)));
        RigRegion source = rig.region();
        RigRegion sink = rig.region();
        while (any.step()) {
            boolean immediate = any.flag();
            Extent to = sink.any(RigRegion.LONGEST);
            RawWqe wqe = new RawWqe(immediate ? WqeOpcode.RDMA_WRITE_IMM : WqeOpcode.RDMA_WRITE)
                    .remote(to)
                    .with(control ->
                            control.imm(immediate ? (int) any.bits() : 0).se(immediate && any.flag()));
            byte[] message = payload(any, wqe, source, qp);
            int counter = immediate ? qp.partner.rq.post(source.any(8)) : 0;
            qp.succeeds(wqe);
            if (immediate) {
                Cqe cqe = qp.partner.receives(CqeOpcode.RESP_WR_IMM, counter, message.length);
                same("the immediate", wqe.control.imm(), cqe.immediate());
                same("the solicited bit", wqe.control.se(), cqe.solicited());
            }
            qp.partner.cq.expectEmpty();
            to.receives(message);
            rig.checkMemory();
        }
        rig.counters.counted("rx_write_requests");
    }

    @Holds(
            number = 3,
            says = "An RDMA READ scatters the remote bytes over its list, and its CQE has their count.",
            evidence = "InfiniBand's RDMA READ; `handle_good_req` in Linux")
    static void read(Rig rig, Choices any) {
        RigQp qp = rig.pair();
        RigRegion source = rig.region();
        RigRegion sink = rig.region();
        while (any.step()) {
            Extent from = source.any(any.length(qp.mtu(), RigRegion.LONGEST));
            List<Extent> buffers = sink.pieces(from.length(), 9);
            same(
                    "byte_cnt",
                    from.length(),
                    qp.succeeds(new RawWqe(WqeOpcode.RDMA_READ).remote(from).data(buffers))
                            .byteCnt());
            Extent.scatter(buffers, from.bytes());
            rig.checkMemory();
        }
        rig.counters.counted("rx_read_requests");
    }

    @Holds(
            number = 4,
            steps = 10,
            says = "WQEs run in order and only once rung for, by a qword, two dwords or a BlueFlame copy, "
                    + "and the signalled ones alone get CQEs.",
            evidence = "Linux writes one qword, or two dwords on 32-bit machines; rdma-core's `mlx5_bf_copy` "
                    + "writes the WQE")
    static void doorbells(Rig rig, Choices any) {
        RigQp qp = rig.pair();
        RigRegion source = rig.region();
        RigRegion sink = rig.region();
        while (any.step()) {
            List<Integer> signalled = new ArrayList<>();
            int count = any.from(1, 6);
            for (int i = 1; i <= count; i++) {
                Extent to = sink.at(any.from(0, 64), any.from(1, 200));
                byte[] bytes = source.any(to.length()).bytes();
                RawWqe wqe = new RawWqe(WqeOpcode.RDMA_WRITE)
                        .remote(to)
                        .inline(bytes)
                        .signalled(i == count || any.flag());
                int counter = qp.sq.post(wqe);
                signalled.addAll(wqe.control.ce() == CompletionMode.ALWAYS ? List.of(counter) : List.of());
                to.receives(bytes);
            }
            rig.settle();
            qp.cq.expectEmpty();
            qp.sq.ring(any.of(List.of(RigSendQueue.Style.values()).subList(0, count == 1 ? 3 : 2)));
            signalled.forEach(qp::completes);
            qp.cq.expectEmpty();
            rig.checkMemory();
        }
    }

    @Holds(
            number = 5,
            says = "A doorbell on a UAR page other than its queue's does nothing.",
            evidence = "Linux maps each process its own pages, which is all that keeps it from the queues of others")
    static void foreignUar(Rig rig, Choices any) {
        RigQp qp = rig.looped(context -> {});
        int other = rig.newUar();
        while (any.step()) {
            qp.sq.uar = other;
            int counter = qp.sq.post(RawWqe.nop());
            qp.sq.ring(any.of(List.of(RigSendQueue.Style.values())));
            qp.cq.expectEmpty();
            qp.sq.uar = rig.uar;
            qp.sq.ring();
            qp.cq.context.uarPage(other);
            qp.cq.arm(false);
            qp.cq.expectEvent(rig.completions, false);
            qp.completes(counter);
        }
    }

    @Holds(
            number = 6,
            once = true,
            steps = 1,
            says = "The send counter wraps at 16 bits, and `wqe_counter` is not reduced to the ring's size.",
            evidence = "a card's CQE has 0xde14 in a ring of 0x4000: "
                    + "https://git.kernel.org/linus/c326f9c68921e2f14dfcecb2f6b4216313d50248")
    static void counterWrap(Rig rig, Choices any) {
        RigQp qp = rig.looped(context -> context.logSqSize(9));
        int blocks = Math.min(rig.general.maxWqeSzSq() / RawWqe.BLOCK, any.from(13, 15));
        for (int done = 0; done < (1 << Short.SIZE) + 100; ) {
            int counter = 0;
            for (int left = 500 / blocks; left > 0; left--, done += blocks) {
                RawWqe nop = RawWqe.nop()
                        .signalled(left == 1)
                        .spoilt(control -> control.ds(blocks * RawWqe.BLOCK / RawWqe.UNIT));
                counter = qp.sq.post(nop.bytes(qp.sq.producer, qp.number));
                qp.sq.producer = Wrapping.to16(counter + blocks);
            }
            qp.sq.ring();
            qp.completes(counter);
        }
    }

    @Holds(
            number = 7,
            says = "A fenced WQE does not start until the READs before it have completed.",
            evidence = "InfiniBand's fence indicator; rdma-core sets `fm` for IBV_SEND_FENCE")
    static void fence(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        RigRegion region = rig.region();
        while (any.step()) {
            Extent buffer = region.any(any.from(1, 100));
            int read = peer.qp.sq.post(RawWqe.read(buffer, buffer));
            int fence = any.of(FenceMode.FENCE, FenceMode.SMALL_AND_FENCE, FenceMode.STRONG_ORDERING);
            int send = peer.qp.sq.run(RawWqe.send(buffer).with(control -> control.fm(fence)));
            buffer.receives(any.bytes(buffer.length()));
            peer.send(peer.response(peer.takeNew(1).get(0).psn, buffer.bytes()));
            peer.qp.completes(read);
            same(
                    "what the fenced SEND carries",
                    buffer.bytes(),
                    WirePeer.payload(peer.takeNew(1).get(0)));
            peer.acknowledge(peer.devicePsn - 1);
            peer.qp.completes(send);
        }
    }

    /** Gives a WQE data, inline or in pieces, and returns it. */
    static byte[] payload(Choices any, RawWqe wqe, RigRegion source, RigQp qp) {
        if (any.oneIn(3)) {
            byte[] bytes = any.bytes(any.from(0, 400));
            int cut = any.flag() ? any.from(0, bytes.length) : 0;
            wqe.inline(Arrays.copyOf(bytes, cut)).inline(Arrays.copyOfRange(bytes, cut, bytes.length));
            return bytes;
        }
        List<Extent> pieces = source.pieces(any.length(qp.mtu(), RigRegion.LONGEST - 900), 9);
        wqe.data(pieces);
        return Extent.gather(pieces);
    }
}
