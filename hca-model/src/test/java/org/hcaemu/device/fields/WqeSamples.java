package org.hcaemu.device.fields;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigBlocks;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigDct;
import org.hcaemu.kit.rig.RigEthernet;
import org.hcaemu.kit.rig.RigExtension;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSendQueue;
import org.hcaemu.kit.rig.RigSignatureKey;
import org.hcaemu.kit.rig.RigSrq;
import org.hcaemu.kit.rig.RigTags;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.kit.rules.SrqRules;
import org.hcaemu.kit.rules.UmrRules;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.mkey.Bsf;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.mkey.QueryMkeyIn;
import org.hcaemu.prm.mkey.QueryMkeyOut;
import org.hcaemu.prm.mkey.SetPsvSegment;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.Ipv4Header;
import org.hcaemu.prm.wqe.AtomicSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.EthernetSegment;
import org.hcaemu.prm.wqe.InlineSegment;
import org.hcaemu.prm.wqe.MaskedAtomic32Segment;
import org.hcaemu.prm.wqe.MaskedAtomicSegment;
import org.hcaemu.prm.wqe.MaskedAtomicSize;
import org.hcaemu.prm.wqe.MkeyMaskBit;
import org.hcaemu.prm.wqe.MmoOperation;
import org.hcaemu.prm.wqe.NextSegment;
import org.hcaemu.prm.wqe.RemoteAddressSegment;
import org.hcaemu.prm.wqe.TagMessage;
import org.hcaemu.prm.wqe.TagOperation;
import org.hcaemu.prm.wqe.TagSegment;
import org.hcaemu.prm.wqe.UmrControlSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.prm.wqe.XrcSegment;
import org.hcaemu.wire.Route;

/** A WQE of each kind. What one does is seen from outside alone: in memory, on the wire, and in the key of a UMR. */
final class WqeSamples {
    private static final int BYTES = 16;

    private final Rig rig;
    private final RigRegion region;
    private final Extent from;
    private final Extent to;

    private WqeSamples(LinkLayer link) {
        rig = Probed.rig(link);
        rig.start();
        region = rig.region();
        from = region.at(64, BYTES);
        to = region.at(128, BYTES).holding(new byte[BYTES]);
    }

    /** Each supplier starts a new device. */
    static List<Supplier<Sample>> all() {
        return Stream.of(
                        on(LinkLayer.ETHERNET, particular()),
                        on(LinkLayer.ETHERNET, byOpcode()),
                        on(
                                LinkLayer.INFINIBAND,
                                List.of(WqeSamples::datagramToPeer, them -> them.tag(0), them -> them.tag(-1))))
                .flatMap(samples -> samples)
                .toList();
    }

    private static Stream<Supplier<Sample>> on(LinkLayer link, List<Function<WqeSamples, Sample>> kinds) {
        return kinds.stream().map(kind -> () -> kind.apply(new WqeSamples(link)));
    }

    private static List<Function<WqeSamples, Sample>> particular() {
        return List.of(
                them -> them.connected(WqeOpcode.NOP),
                them -> them.connected(
                        WqeOpcode.SEND,
                        new InlineSegment().allocate().inline(true).byteCount(8)),
                them -> them.connected(WqeOpcode.RDMA_READ, them.remote(them.from), them.to.segment()),
                them -> them.masked(
                        WqeOpcode.ATOMIC_MASKED_FA,
                        MaskedAtomicSize.BYTES_8,
                        new AtomicSegment().allocate().swapAdd(-1)),
                them -> them.masked(
                        WqeOpcode.ATOMIC_MASKED_CS,
                        MaskedAtomicSize.BYTES_8,
                        new MaskedAtomicSegment()
                                .allocate()
                                .swapAdd(-1)
                                .swapAddMask(-1)
                                .compareMask(-1)),
                them -> them.masked(
                        WqeOpcode.ATOMIC_MASKED_CS,
                        MaskedAtomicSize.BYTES_8,
                        new MaskedAtomicSegment()
                                .allocate()
                                .swapAdd(-1)
                                .swapAddMask(-1)
                                .compare(-1)),
                them -> them.masked(
                        WqeOpcode.ATOMIC_MASKED_CS,
                        MaskedAtomicSize.BYTES_4,
                        new MaskedAtomic32Segment()
                                .allocate()
                                .swapAdd(-1)
                                .swapAddMask(-1)
                                .compare(-1)),
                them -> them.masked(
                        WqeOpcode.ATOMIC_MASKED_CS,
                        MaskedAtomicSize.BYTES_4,
                        new MaskedAtomic32Segment()
                                .allocate()
                                .swapAdd(-1)
                                .swapAddMask(-1)
                                .compareMask(-1)),
                WqeSamples::xrc,
                WqeSamples::copy,
                WqeSamples::dynamic,
                WqeSamples::datagram,
                them -> them.umr(false),
                them -> them.umr(true),
                them -> them.signature(WqeOpcode.UMR, RigBlocks.Sum.T10_CRC, RigBlocks.Sum.IP_CHECKSUM),
                them -> them.signature(WqeOpcode.UMR, RigBlocks.Sum.CRC32, RigBlocks.Sum.CRC32C),
                them -> them.signature(WqeOpcode.SET_PSV, RigBlocks.Sum.T10_CRC, RigBlocks.Sum.T10_CRC),
                them -> them.frame(WqeOpcode.SEND, new EthernetSegment().allocate()),
                them -> them.frame(
                        WqeOpcode.SEND, new EthernetSegment().allocate().insertVlan(true)),
                them -> them.frame(
                        WqeOpcode.LSO, new EthernetSegment().allocate().mss(50)),
                them -> them.frame(WqeOpcode.ENHANCED_MPSW, new EthernetSegment().allocate()),
                WqeSamples::receive);
    }

    private static List<Function<WqeSamples, Sample>> byOpcode() {
        List<Function<WqeSamples, Sample>> kinds = new ArrayList<>();
        for (int opcode : new int[] {WqeOpcode.SEND, WqeOpcode.SEND_IMM, WqeOpcode.SEND_INVAL}) {
            kinds.add(them -> them.connected(opcode, them.from.segment()));
        }
        for (int opcode : new int[] {WqeOpcode.RDMA_WRITE, WqeOpcode.RDMA_WRITE_IMM}) {
            kinds.add(them -> them.connected(opcode, them.remote(them.to), them.from.segment()));
        }
        for (int opcode : new int[] {WqeOpcode.ATOMIC_CS, WqeOpcode.ATOMIC_FA}) {
            kinds.add(them ->
                    them.masked(opcode, 0, new AtomicSegment().allocate().swapAdd(2)));
        }
        return kinds;
    }

    private RemoteAddressSegment remote(Extent extent) {
        return new RemoteAddressSegment().allocate().raddr(extent.address()).rkey(extent.key());
    }

    private Sample connected(int opcode, Flyweight<?>... segments) {
        RigQp qp = rig.pair();
        qp.partner.rq.post(region.at(256, 2 * BYTES));
        RawWqe wqe = new RawWqe(opcode);
        if (opcode == WqeOpcode.SEND_INVAL) {
            wqe.control.imm(rig.region(context -> context.enRinval(true)).key);
        }
        return sample(qp.sq, qp.cq, wqe, (Object[]) segments);
    }

    /** The operand is 0, but for a bit that lets an addition carry. */
    private Sample masked(int opcode, int size, Flyweight<?> operands) {
        if (opcode == WqeOpcode.ATOMIC_MASKED_FA) {
            to.holding(new byte[] {1});
        }
        RigQp qp = rig.pair(context -> context.atomicMode(AtomicMode.UP_TO_8B));
        return sample(
                qp.sq,
                qp.cq,
                new RawWqe(opcode).with(control -> control.opmod(size)),
                remote(to),
                operands,
                from.segment());
    }

    private Sample copy() {
        RigQp qp = RigExtension.copying(rig, rig.qp(context -> {}));
        return sample(
                qp.sq,
                qp.cq,
                new RawWqe(WqeOpcode.MMO).with(control -> control.opmod(MmoOperation.DMA)),
                RigExtension.metadata(RigExtension.status(rig)),
                from.segment(),
                to.segment());
    }

    private Sample xrc() {
        int xrcd = rig.newXrcd();
        RigSrq srq = RigSrq.xrc(rig, xrcd, rig.cq(), context -> {});
        srq.rq.post(to);
        RigQp qp = SrqRules.initiator(rig, xrcd);
        return sample(
                qp.sq,
                qp.cq,
                new RawWqe(WqeOpcode.SEND),
                new XrcSegment().allocate().xrcSrqn(srq.number));
    }

    private Sample dynamic() {
        RigDct target = new RigDct(rig, context -> {});
        target.srq.rq.post(to);
        RigQp qp = RigDct.initiator(rig, context -> context.logNumDciStreamChannels(1));
        return sample(qp.sq, qp.cq, new RawWqe(WqeOpcode.SEND), target.vector());
    }

    private Sample datagram() {
        do {
            rig.port.setAddress(rig.port.index, 5);
        } while (rig.port.network != Route.Network.IPV6);
        return datagramToPeer();
    }

    private Sample datagramToPeer() {
        RigQp qp = rig.peer(context -> context.st(ServiceType.UD)).qp;
        return sample(qp.sq, qp.cq, new RawWqe(WqeOpcode.SEND), rig.port.vector(true, WirePeer.QPN, 1));
    }

    /** An unexpected message comes first. What the WQE has done shows when another message and another tag follow. */
    private Sample tag(long mask) {
        RigTags tags = new RigTags(rig, context -> {});
        RigQp sender = rig.pair(tags::serve);
        byte[] message = RigTags.message(TagMessage.EAGER, ~mask, new byte[8]);
        RawWqe send = RawWqe.send(region.at(256, message.length).holding(message));
        tags.rq.post(region.at(512, 64));
        tags.rq.post(region.at(512, 64));
        sender.sq.run(send);
        TagSegment segment = new TagSegment()
                .allocate()
                .operation(TagOperation.APPEND)
                .index(1)
                .hasCount(true)
                .swCnt(1)
                .wantsCqe(true)
                .appendMask(mask);
        RigQp qp = tags.commandQp;
        Sample append = sample(qp.sq, qp.cq, new RawWqe(WqeOpcode.TAG_MATCHING), segment, to.segment());
        return new Sample(append.name(), append.bytes(), append.parts(), bytes -> {
            append.giving().apply(bytes);
            sender.sq.run(send);
            qp.sq.run(new RawWqe(WqeOpcode.TAG_MATCHING).add(segment).add(to.segment()));
            return new Sample.Answer(false, Probed.of(rig).output(), 0);
        });
    }

    /** Changes all that a UMR can, of a key that is free or is bound to another QP. */
    private Sample umr(boolean bound) {
        MkeyContext old = UmrRules.freeContext(rig, MkeyAccessMode.MTT)
                .lr(false)
                .logPageSize(20)
                .pd(rig.newPd());
        int key = RigRegion.createKey(rig, old.qpn(bound ? 1 : RigRegion.ANY_QP), new byte[0]);
        RigQp qp = rig.qp(context -> context.st(ServiceType.REG_UMR).rqType(ReceiveQueueType.ZERO_SIZE))
                .toRts();
        UmrControlSegment umr = new UmrControlSegment()
                .allocate()
                .inline(true)
                .translationOffsetEn(bound)
                .xltOctowords(4)
                .mkeyMask(UmrRules.REGISTRATION | MkeyMaskBit.PD | MkeyMaskBit.QPN);
        Sample sample = sample(
                qp.sq,
                qp.cq,
                new RawWqe(WqeOpcode.UMR).with(control -> control.umrMkey(key)),
                umr,
                region.context.enRinval(true).mkey7_0(2).qpn(2),
                new Mtt().allocate().page(1 << 20),
                new byte[3 * RawWqe.UNIT]);
        return new Sample(sample.name(), sample.bytes(), sample.parts(), bytes -> {
            Sample.Answer answer = sample.giving().apply(bytes);
            QueryMkeyOut after = rig.firmware.run(
                    new QueryMkeyIn().allocate().mkeyIndex(RigRegion.indexOf(key)), new QueryMkeyOut());
            return new Sample.Answer(
                    false, Fingerprint.mix(answer.acted(), Arrays.hashCode(Flyweights.bytes(after))), 0);
        });
    }

    /**
     * Blocks then pass the key both ways, each twice: with tags that make an escape, and with a wrong application tag.
     */
    private Sample signature(int opcode, RigBlocks.Sum inMemory, RigBlocks.Sum onWire) {
        RigQp qp = rig.pair();
        RigSignatureKey key = new RigSignatureKey(rig);
        RigBlocks memory = new RigBlocks(inMemory, 512, false, 1, 2);
        RigBlocks wire = new RigBlocks(onWire, 512, false, 3, 4);
        Extent stored = region.at(1000, 2 * memory.stride());
        Extent plain = region.at(4000, 2 * wire.stride());
        Bsf format = key.format(memory, wire).rawDataSize(1L << 31);
        Sample sample;
        if (opcode == WqeOpcode.UMR) {
            byte[] umr = key.umr(List.of(stored), format).bytes(0, qp.number);
            sample = sample(
                    qp.sq,
                    qp.cq,
                    new RawWqe(opcode).with(control -> control.umrMkey(key.key)),
                    Flyweights.over(Arrays.copyOfRange(umr, RawWqe.UNIT, RawWqe.BLOCK), new UmrControlSegment()),
                    Flyweights.over(Arrays.copyOfRange(umr, RawWqe.BLOCK, 2 * RawWqe.BLOCK), new MkeyContext()),
                    Arrays.copyOfRange(umr, 2 * RawWqe.BLOCK, 3 * RawWqe.BLOCK),
                    format);
        } else {
            format.wInl().refresh(false);
            rig.pair().succeeds(key.umr(List.of(stored), format));
            sample = sample(
                    qp.sq,
                    qp.cq,
                    new RawWqe(opcode),
                    new SetPsvSegment().allocate().psvNum(key.wirePsv));
        }
        RigQp user = rig.pair();
        return new Sample(sample.name(), sample.bytes(), sample.parts(), bytes -> {
            sample.giving().apply(bytes);
            for (boolean sends : new boolean[] {true, false}) {
                RigBlocks source = sends ? memory : wire;
                byte[] blocks = source.protect(new byte[1024]);
                Arrays.fill(blocks, 512, source.stride(), (byte) -1);
                blocks[512] = 0;
                blocks[source.stride() + 514] ^= 0x80;
                (sends ? stored : plain).holding(blocks);
                Extent signed = key.first(region, plain.length());
                user.sq.run(sends ? RawWqe.write(signed, plain) : RawWqe.read(plain, signed));
            }
            return new Sample.Answer(false, Probed.of(rig).output(), 0);
        });
    }

    /** The checksums of its frame are wrong until the device computes them. */
    private Sample frame(int opcode, EthernetSegment segment) {
        RigEthernet ethernet = new RigEthernet(rig);
        RigCq cq = rig.cq();
        RigSendQueue sq = ethernet.sq(cq, context -> context.minWqeInlineMode(InlineMode.NONE));
        byte[] frame = ethernet.frame(false, 7, 200);
        frame[EthernetHeader.SIZE + Ipv4Header.TTL_OFFSET]++;
        DataSegment data = region.at(0, frame.length).holding(frame).segment();
        if (opcode != WqeOpcode.LSO) {
            return sample(sq, cq, new RawWqe(opcode), segment, data);
        }
        int inline = EthernetSegment.SIZE - EthernetSegment.INLINE_HEADER_OFFSET;
        segment.inlineHeaderSize(inline + 3 * RawWqe.UNIT).inlineHeader(Arrays.copyOf(frame, inline));
        return sample(
                sq, cq, new RawWqe(opcode), segment, Arrays.copyOfRange(frame, inline, inline + 3 * RawWqe.UNIT), data);
    }

    /** Each segment is a flyweight, or bytes that have no fields. */
    private Sample sample(RigSendQueue sq, RigCq cq, RawWqe wqe, Object... segments) {
        List<Sample.Part> parts = new ArrayList<>(List.of(part(wqe.control, 0)));
        for (Object segment : segments) {
            wqe.bytes(0, sq.number);
            if (segment instanceof Flyweight<?> flyweight) {
                parts.add(part(flyweight, wqe.control.ds() * RawWqe.UNIT));
                wqe.add(flyweight);
            } else {
                wqe.add((byte[]) segment);
            }
        }
        byte[] good = wqe.bytes(0, sq.number);
        return new Sample(WqeOpcode.nameOf(wqe.control.opcode()), good, parts, bytes -> {
            boolean unchanged = Arrays.equals(good, bytes);
            sq.post(bytes.clone());
            sq.ring();
            return answer(cq, unchanged, CqeOpcode.REQ);
        });
    }

    private Sample receive() {
        RigSrq srq = RigSrq.rmp(rig, context -> {});
        RigQp qp = SrqRules.sender(rig, srq);
        long address = srq.rq.address(srq.rq.post(to));
        srq.rq.post(to);
        byte[] good = rig.device.read(address, NextSegment.SIZE + DataSegment.SIZE);
        return new Sample(
                "RECEIVE",
                good,
                List.of(part(new NextSegment(), 0), part(new DataSegment(), NextSegment.SIZE)),
                bytes -> {
                    rig.device.write(address, bytes);
                    qp.sq.post(RawWqe.send(from));
                    qp.sq.run(RawWqe.send(from));
                    return answer(qp.partner.cq, Arrays.equals(good, bytes), CqeOpcode.RESP_SEND);
                });
    }

    /** A sample that fails by itself would hide what its fields do. */
    private Sample.Answer answer(RigCq cq, boolean unchanged, int success) {
        if (unchanged) {
            cq.next(success);
        }
        return new Sample.Answer(false, Probed.of(rig).output(), 0);
    }

    private static Sample.Part part(Flyweight<?> segment, int offset) {
        return new Sample.Part("." + segment.structure().name(), segment.structure(), offset);
    }
}
