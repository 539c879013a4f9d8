package org.hcaemu.kit.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigEthernet;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSendQueue;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeL3Type;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.ethernet.CreateRqtIn;
import org.hcaemu.prm.ethernet.CreateRqtOut;
import org.hcaemu.prm.ethernet.RqNum;
import org.hcaemu.prm.ethernet.RxHashField;
import org.hcaemu.prm.ethernet.RxHashFunction;
import org.hcaemu.prm.ethernet.TirContext;
import org.hcaemu.prm.ethernet.TirDispatch;
import org.hcaemu.prm.steering.DeleteFteIn;
import org.hcaemu.prm.steering.FlowDestinationType;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.IpProtocol;
import org.hcaemu.prm.wire.Ipv4Header;

@Chapter(
        id = "ETH",
        title = "Ethernet and steering",
        needs = {"eth_net_offloads", "nic_flow_table"})
final class EthernetRules {
    private static final int FIRST_PORT = 5000;
    private static final int DROP = 2;

    private EthernetRules() {}

    @Holds(
            number = 1,
            steps = 12,
            says = "A send WQE leaves as one frame: its inline header, then its pieces.",
            evidence = "Linux's `mlx5e_sq_xmit_wqe`")
    static void sending(Rig rig, Choices any) {
        RigEthernet ethernet = new RigEthernet(rig);
        RigCq cq = rig.cq();
        RigSendQueue sq = ethernet.sq(cq);
        RigRegion region = rig.region();
        while (any.step()) {
            byte[] frame = ethernet.frame(false, FIRST_PORT, any.from(60, 1514));
            int counter = sq.post(RigEthernet.send(frame, region));
            sq.ring(any.of(List.of(RigSendQueue.Style.values())));
            same("wqe_counter", counter, cq.next(CqeOpcode.REQ).wqeCounter());
            List<byte[]> frames = rig.device.takeFrames();
            same("the count of frames", 1, frames.size());
            same("the frame", frame, frames.get(0));
        }
    }

    @Holds(
            number = 2,
            steps = 12,
            says = "A frame is scattered over the next receive WQE, and its CQE has its length and the "
                    + "verdict on its IP checksum; with no WQE it is dropped.",
            evidence = "Linux's `mlx5e_handle_rx_cqe`")
    static void receiving(Rig rig, Choices any) {
        RigEthernet ethernet = new RigEthernet(rig);
        RigEthernet.Inlet inlet = ethernet.inlet();
        ethernet.catchAll(inlet.tir());
        RigRegion region = rig.region();
        while (any.step()) {
            byte[] frame = ethernet.frame(true, FIRST_PORT, any.from(60, 1514));
            boolean damaged = any.oneIn(3);
            frame[EthernetHeader.SIZE + Ipv4Header.TTL_OFFSET] ^= (byte) (damaged ? 1 : 0);
            if (any.oneIn(3)) {
                arrive(rig, frame);
                rig.counters.counted("out_of_buffer");
            }
            List<Extent> pieces = region.pieces(frame.length + any.of(0, 500), 2);
            int counter = inlet.rq().post(pieces);
            arrive(rig, frame);
            Cqe cqe = inlet.cq().next(CqeOpcode.RESP_SEND);
            same("wqe_counter", counter, cqe.wqeCounter());
            same("byte_cnt", frame.length, cqe.byteCnt());
            same("l3_hdr_type", CqeL3Type.IPV4, cqe.l3HdrType());
            same("l3_ok", !damaged, cqe.l3Ok());
            inlet.cq().expectEmpty();
            Extent.scatter(pieces, frame);
        }
    }

    @Holds(
            number = 3,
            steps = 16,
            says = "Of the entries that match a frame, that of the lowest index decides: it drops it, or "
                    + "forwards it to a TIR or a later table, with its flow tag.",
            evidence = "Linux's `mlx5e` steering, which ends each table with a group that matches everything")
    static void steering(Rig rig, Choices any) {
        RigEthernet ethernet = new RigEthernet(rig);
        List<RigEthernet.Inlet> inlets = List.of(ethernet.inlet(), ethernet.inlet());
        Extent buffer = rig.region().any(60);
        inlets.forEach(inlet -> inlet.rq().post(buffer));
        int last = ethernet.table(1);
        ethernet.entry(
                last,
                ethernet.group(last, 0, 0, mask -> {}),
                0,
                RigEthernet.destination(FlowDestinationType.TIR, inlets.get(0).tir()),
                context -> {});
        int root = ethernet.table(0);
        int byPort = ethernet.group(
                root, 0, 3, mask -> mask.ethertype(0xffff).ipProtocol(0xff).udpDport(0xffff));
        ethernet.entry(
                root,
                ethernet.group(root, 4, 4, mask -> {}),
                4,
                RigEthernet.destination(FlowDestinationType.FLOW_TABLE, last),
                context -> {});
        Map<Integer, Integer> entries = new HashMap<>();
        while (any.step()) {
            int index = any.from(0, 3);
            if (entries.remove(index) != null) {
                rig.firmware.run(new DeleteFteIn().allocate().tableId(root).flowIndex(index));
            } else {
                int fate = any.from(0, DROP);
                entries.put(index, fate);
                ethernet.entry(
                        root,
                        byPort,
                        index,
                        fate == DROP
                                ? null
                                : RigEthernet.destination(
                                        FlowDestinationType.TIR,
                                        inlets.get(fate).tir()),
                        context -> context.flowTag(index + 1)
                                .matchValue()
                                .outerHeaders()
                                .ethertype(EtherType.IPV4)
                                .ipProtocol(IpProtocol.UDP)
                                .udpDport(FIRST_PORT + index));
            }
            int port = any.from(0, 3);
            byte[] frame = ethernet.frame(true, FIRST_PORT + port, buffer.length());
            arrive(rig, frame);
            int fate = entries.getOrDefault(port, 0);
            if (fate != DROP) {
                same(
                        "flow_tag",
                        entries.containsKey(port) ? port + 1 : 0,
                        inlets.get(fate).cq().next(CqeOpcode.RESP_SEND).flowTag());
                buffer.receives(frame);
                inlets.get(fate).rq().post(buffer);
            }
            inlets.forEach(inlet -> inlet.cq().expectEmpty());
        }
    }

    @Holds(
            number = 4,
            steps = 12,
            needs = "log_max_rqt",
            says = "RSS sends a frame to the queue that the low bits of its Toeplitz hash pick, and the CQE "
                    + "has that hash.",
            evidence = "the definition of the Toeplitz hash in Microsoft's RSS; Linux hands `rss_hash_result` to"
                    + " its stack")
    static void spreading(Rig rig, Choices any) {
        RigEthernet ethernet = new RigEthernet(rig);
        List<RigEthernet.Inlet> inlets = List.of(ethernet.inlet(), ethernet.inlet());
        Extent buffer = rig.region().any(60);
        inlets.forEach(inlet -> inlet.rq().post(buffer));
        CreateRqtIn in = new CreateRqtIn().allocate();
        in.rqtContext().rqtMaxSize(2).rqtActualSize(2);
        byte[] list = inlets.stream()
                .map(inlet -> Flyweights.bytes(new RqNum().allocate().rqNum(inlet.number())))
                .reduce(new byte[0], Flyweights::join);
        int table = rig.firmware.run(in, list, new CreateRqtOut()).rqtn();
        byte[] key = any.bytes(TirContext.RX_HASH_TOEPLITZ_KEY_COUNT * Integer.BYTES);
        ethernet.catchAll(ethernet.tir(context -> {
            context.dispType(TirDispatch.INDIRECT)
                    .indirectTable(table)
                    .rxHashFn(RxHashFunction.TOEPLITZ)
                    .rxHashFieldSelectorOuter()
                    .selectedFields(RxHashField.SRC_IP | RxHashField.DST_IP);
            context.mutableBuffer().putBytes(context.offset() + TirContext.RX_HASH_TOEPLITZ_KEY_OFFSET, key);
        }));
        while (any.step()) {
            byte[] frame = ethernet.frame(true, FIRST_PORT, buffer.length());
            long addresses = ByteBuffer.wrap(frame).getLong(EthernetHeader.SIZE + Ipv4Header.SOURCE_IP_OFFSET);
            int hash = 0;
            for (int bit = 0; bit < Long.SIZE; bit++) {
                hash ^= addresses << bit < 0
                        ? new BigInteger(1, key)
                                .shiftRight(key.length * Byte.SIZE - Integer.SIZE - bit)
                                .intValue()
                        : 0;
            }
            arrive(rig, frame);
            same(
                    "rss_hash_result",
                    hash,
                    inlets.get(hash & 1).cq().next(CqeOpcode.RESP_SEND).rssHashResult());
            inlets.get(hash & 1).rq().post(buffer);
            buffer.receives(frame);
        }
    }

    static void arrive(Rig rig, byte[] frame) {
        rig.device.note("a frame arrives");
        rig.device.frameIn(frame);
        rig.settle();
    }
}
