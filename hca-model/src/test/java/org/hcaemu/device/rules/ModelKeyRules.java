package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigBlocks;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSignatureKey;
import org.hcaemu.kit.rig.RigUmem;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.kit.rules.AccessRules;
import org.hcaemu.kit.rules.Chapter;
import org.hcaemu.kit.rules.Holds;
import org.hcaemu.kit.rules.UmrRules;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.mkey.Bsf;
import org.hcaemu.prm.mkey.BsfSize;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreateMkeyOut;
import org.hcaemu.prm.mkey.DestroyPsvIn;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.QueryMkeyIn;
import org.hcaemu.prm.mkey.QueryMkeyOut;
import org.hcaemu.prm.mkey.RepeatBlock;
import org.hcaemu.prm.mkey.RepeatEntry;
import org.hcaemu.prm.mkey.SetPsvSegment;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wqe.MkeyMaskBit;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.trace.KeyRefused;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.Topic;
import org.hcaemu.wire.Packet;

@Chapter(id = "MKEY", title = "Keys")
final class ModelKeyRules {
    private static final byte[] NO_LIST = {};

    private ModelKeyRules() {}

    @Holds(
            number = 1,
            once = true,
            says = "Each way in which a key can refuse has its syndromes, and its name in the trace.",
            evidence = "hardware dumps with syndrome 4")
    static void faults(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        RigRegion good = rig.region();
        Extent bytes = good.at(0, 8);
        RigRegion shortList = new RigRegion(rig, 64, 0, 0).register(context -> context.len(1 << 20));
        Extent deep = bytes;
        for (int depth = 0; depth < 5; depth++) {
            deep = AccessRules.join(rig, List.of(deep), 0, MkeyAccessMode.KLMS, 0);
        }
        int pd = rig.newPd();
        List<Map.Entry<KeyFault, Extent>> cases = List.of(
                Map.entry(KeyFault.UNKNOWN_KEY, bytes.as(Integer.reverseBytes(good.key), bytes.address())),
                Map.entry(KeyFault.STALE_VARIANT, bytes.as(good.key ^ 1, bytes.address())),
                Map.entry(KeyFault.FREE, bytes.as(UmrRules.freeKey(rig, MkeyAccessMode.MTT), 0)),
                Map.entry(
                        KeyFault.OTHER_PD, rig.region(context -> context.pd(pd)).at(0, 8)),
                Map.entry(
                        KeyFault.OTHER_QP, rig.region(context -> context.qpn(2)).at(0, 8)),
                Map.entry(
                        KeyFault.MISSING_RIGHT,
                        rig.region(context -> context.lr(false).lw(false)).at(0, 8)),
                Map.entry(
                        KeyFault.BOUNDS,
                        new RigRegion(rig, 4).register(context -> {}).at(0, 8)),
                Map.entry(KeyFault.NO_TRANSLATION, shortList.at(8192 - 64, 8)),
                Map.entry(
                        KeyFault.NO_TRANSLATION,
                        bytes.as(unbounded(rig, MkeyAccessMode.KLMS, Extent.klms(List.of(bytes))), 8)),
                Map.entry(
                        KeyFault.NO_TRANSLATION,
                        bytes.as(unbounded(rig, MkeyAccessMode.KLMS, Extent.klms(List.of(bytes))), -8)),
                Map.entry(KeyFault.NO_TRANSLATION, bytes.as(unbounded(rig, MkeyAccessMode.KLMS, NO_LIST), 0)),
                Map.entry(
                        KeyFault.NO_TRANSLATION,
                        bytes.as(unbounded(rig, MkeyAccessMode.KSM, Extent.klms(List.of(bytes))), 4096)),
                Map.entry(KeyFault.TOO_DEEP, deep));
        for (Map.Entry<KeyFault, Extent> each : cases) {
            KeyFault fault = each.getKey();
            boolean invalid = Set.of(KeyFault.UNKNOWN_KEY, KeyFault.STALE_VARIANT, KeyFault.FREE)
                    .contains(fault);
            boolean free = fault == KeyFault.FREE;
            int hardware = free ? 0x93 : invalid ? 0x92 : 0x9d;
            Chosen.syndromes(
                    rig.looped(Chosen.PLAIN).fails(RawWqe.send(each.getValue()), 4), invalid ? 0x52 : 0x53, hardware);
            KeyRefused event = device.takeOne(KeyRefused.class);
            same("the fault", fault, event.fault());
            same("whether the key is byte-swapped", fault == KeyFault.UNKNOWN_KEY, event.swappedKeyExists());
            same(
                    "the bytes of context",
                    fault == KeyFault.UNKNOWN_KEY ? 0 : MkeyContext.SIZE,
                    event.context().length());
            Chosen.syndromes(
                    rig.looped(Chosen.PLAIN).fails(RawWqe.read(bytes, each.getValue()), 4),
                    invalid ? 0x32 : 0x33,
                    hardware);
            RigQp qp = rig.pair();
            qp.partner.rq.post(each.getValue());
            qp.sq.run(RawWqe.send(bytes));
            ErrorCqe cqe = qp.partner.receiveFails(0, 4);
            Chosen.syndromes(cqe, free ? 0x52 : invalid ? 0x32 : 0x33, hardware);
            same("the solicited bit", free || !invalid, cqe.solicited());
            device.take(KeyRefused.class);
        }
    }

    @Holds(
            number = 2,
            once = true,
            says = "A long response with a bad last byte moves nothing, and a key that was just used "
                    + "is checked again once it has changed.",
            evidence = Chosen.EVIDENCE)
    static void wholeChecks(Rig rig, Choices any) {
        RigRegion region = rig.region();
        Extent over = region.at(region.length - 8191, 8192);

        rig.pair().fails(RawWqe.read(region.at(0, 8192), over), CqeSyndrome.LOCAL_PROT_ERR);
        RigQp qp = rig.peer(context -> context.st(ServiceType.UC)).qp;
        qp.succeeds(Chosen.empty().inline(new byte[8]).data(region.at(0, 8192)));
        qp.succeeds(RawWqe.send(region.at(0, 8)));
        region.destroy();
        qp.fails(RawWqe.send(region.at(0, 8)), CqeSyndrome.LOCAL_PROT_ERR);
    }

    @Holds(
            number = 3,
            once = true,
            says = "A UMR changes each field of its mask and no other.",
            evidence = Chosen.EVIDENCE)
    static void umr(Rig rig, Choices any) {
        RigQp qp = rig.looped(Chosen.PLAIN);
        int key = RigRegion.createKey(
                rig, UmrRules.freeContext(rig, MkeyAccessMode.MTT).lr(false).translationsOctwordSize(5), NO_LIST);
        Supplier<MkeyContext> query = () -> rig.firmware
                .run(new QueryMkeyIn().allocate().mkeyIndex(RigRegion.indexOf(key)), new QueryMkeyOut())
                .memoryKeyMkeyEntry();
        List<String> settings = List.of(
                "len=9",
                "log_page_size=13",
                "start_addr=7",
                "mkey_7_0=3",
                "qpn=5",
                "en_rinval=1",
                "lr=1",
                "lw=1",
                "rr=1",
                "rw=1",
                "a=1",
                "free=0");
        long[] bits = {
            MkeyMaskBit.LEN,
            MkeyMaskBit.PAGE_SIZE,
            MkeyMaskBit.START_ADDR,
            MkeyMaskBit.KEY,
            MkeyMaskBit.QPN,
            MkeyMaskBit.EN_RINVAL,
            MkeyMaskBit.LR,
            MkeyMaskBit.LW,
            MkeyMaskBit.RR,
            MkeyMaskBit.RW,
            MkeyMaskBit.A,
            MkeyMaskBit.FREE
        };
        MkeyContext wanted = Chosen.apply(new MkeyContext().allocate().bsfEn(true), String.join(" ", settings));
        MkeyContext model = query.get();
        for (int i = 0; i < bits.length; i++) {
            qp.succeeds(RawWqe.umr(key, bits[i], wanted, NO_LIST, control -> {}));
            same("the context", Flyweights.bytes(Chosen.apply(model, settings.get(i))), Flyweights.bytes(query.get()));
        }
        MkeyContext zeros = new MkeyContext().allocate();
        qp.succeeds(RawWqe.umr(key, MkeyMaskBit.BSF_EN, zeros, new byte[128], control -> {}));
    }

    @Holds(
            number = 11,
            once = true,
            says = "A signature format that the device lacks is refused, and so is a key within its like.",
            evidence = Chosen.EVIDENCE)
    static void signatureRefusals(Rig rig, Choices any) {
        RigSignatureKey key = new RigSignatureKey(rig);
        RigRegion region = rig.region();
        List<Extent> pieces = List.of(region.at(0, 2000));
        RigBlocks crc = new RigBlocks(RigBlocks.Sum.CRC32, 512, true, 0, 0);
        for (Consumer<Bsf> change : List.<Consumer<Bsf>>of(
                bsf -> bsf.memBsSelector(5),
                bsf -> bsf.bsfSize(BsfSize.EXTENDED),
                bsf -> bsf.mTfsPsv(1),
                bsf -> bsf.mem().repeat(false))) {
            Bsf format = key.format(crc, RigBlocks.NONE);
            change.accept(format);
            fails(rig, key.umr(pieces, format), 0x68, 0x01);
        }
        rig.firmware.run(new DestroyPsvIn().allocate().psvn(key.wirePsv));
        fails(rig, key.umr(pieces, key.format(RigBlocks.NONE, crc)), 0x78, 0x08);
        fails(
                rig,
                new RawWqe(WqeOpcode.SET_PSV).add(new SetPsvSegment().allocate().psvNum(key.wirePsv)),
                0x78,
                0x08);

        RigQp qp = rig.pair();
        qp.succeeds(key.umr(List.of(key.first(region, 516)), key.format(crc, RigBlocks.NONE)));
        qp.fails(RawWqe.write(key.first(region, 8), region.at(0, 8)), CqeSyndrome.LOCAL_PROT_ERR);
    }

    @Holds(number = 6, once = true, says = "A UMR is refused for what it cannot do.", evidence = Chosen.EVIDENCE)
    static void umrRefusals(Rig rig, Choices any) {
        RigQp qp = rig.looped(Chosen.PLAIN);
        int key = RigRegion.createKey(
                rig,
                UmrRules.freeContext(rig, MkeyAccessMode.MTT)
                        .free(false)
                        .logPageSize(12)
                        .translationsOctwordSize(5),
                NO_LIST);
        MkeyContext zeros = new MkeyContext().allocate();
        int pd = rig.newPd();
        int foreign = RigRegion.createKey(
                rig, UmrRules.freeContext(rig, MkeyAccessMode.MTT).pd(pd), NO_LIST);
        RigRegion region = rig.region();
        fails(
                rig,
                RawWqe.umr(key, MkeyMaskBit.BSF_EN, new MkeyContext().allocate().bsfEn(true), NO_LIST, control -> {}),
                0x68,
                0x01);
        fails(rig, RawWqe.umr(key, 0, zeros, NO_LIST, control -> {}).spoilt(control -> control.ds(7)), 0x68, 0x01);
        fails(rig, RawWqe.umr(key, 0, zeros, new byte[64], control -> control.xltOctowords(8)), 0x68, 0x01);
        fails(
                rig,
                RawWqe.umr(
                        key, 0, zeros, NO_LIST, control -> control.inline(false).xltOctowords(4)),
                0x68,
                0x01);
        fails(
                rig,
                RawWqe.umr(key, 0, zeros, new byte[64], control -> control.translationOffsetEn(true)
                        .xltOffset(2)),
                0x68,
                0x86);
        fails(
                rig,
                RawWqe.umr(key, 0, zeros, new byte[64], control -> control.translationOffsetEn(true)
                        .xltOffset(8)),
                0x78,
                0x0f);
        fails(
                rig,
                RawWqe.umr(key, 0, zeros, new byte[64], control -> control.translationOffsetEn(true)
                        .xltOffset47_16(1)),
                0x78,
                0x0f);
        fails(rig, RawWqe.umr(key, MkeyMaskBit.PAGE_SIZE, zeros, NO_LIST, control -> {}), 0x78, 0x08);
        fails(rig, RawWqe.umr(key, MkeyMaskBit.PD, zeros, NO_LIST, control -> {}), 0x78, 0x08);
        fails(
                rig,
                RawWqe.umr(key, MkeyMaskBit.PD, new MkeyContext().allocate().pd(pd), NO_LIST, control -> {}),
                0x78,
                0x08);
        fails(rig, RawWqe.umr(foreign, MkeyMaskBit.PD, region.context, NO_LIST, control -> {}), 0x78, 0x08);
        fails(
                rig,
                RawWqe.umr(key, 0, zeros, NO_LIST, control -> control.inline(false)
                                .xltOctowords(4))
                        .data(region.at(-1, 64)),
                0x53,
                0x9d);
        CreateMkeyIn in = new CreateMkeyIn().allocate().mkeyUmemValid(true).mkeyUmemId(new RigUmem(rig).number);
        in.memoryKeyMkeyEntry().copy(region.context).umrEn(true).logPageSize(0).translationsOctwordSize(4);
        int onUmem = RigRegion.keyOf(rig.firmware.run(in, new CreateMkeyOut()).mkeyIndex(), 0);
        qp.succeeds(RawWqe.umr(onUmem, MkeyMaskBit.RW, zeros, NO_LIST, control -> {}));
        fails(rig, RawWqe.umr(onUmem, MkeyMaskBit.LEN, zeros, NO_LIST, control -> {}), 0x78, 0x08);
        fails(rig, RawWqe.umr(onUmem, 0, zeros, new byte[64], control -> {}), 0x78, 0x08);
    }

    @Holds(
            number = 4,
            steps = 2,
            says = "A repeated block interleaves its ranges, and a UMR may put another list in its place.",
            evidence = "rdma-core's `mlx5dv_wr_mr_interleaved`")
    static void repeatedBlock(Rig rig, Choices any) {
        RigQp qp = rig.pair();
        RigRegion local = rig.region();
        RigRegion memory = rig.region();
        int key = UmrRules.freeKey(rig, MkeyAccessMode.KLMS);
        while (any.step()) {
            int rounds = any.from(2, 4);
            List<Extent> firsts = List.of(memory.at(0, any.from(1, 99)), memory.at(1000, any.from(1, 99)));
            byte[] list = Flyweights.bytes(new RepeatBlock()
                    .allocate()
                    .repeatedMkey(rig.specialKeys().repeatedMkey())
                    .repeatCount(rounds)
                    .numEnt(2));
            for (Extent first : firsts) {
                list = Flyweights.join(
                        list,
                        Flyweights.bytes(new RepeatEntry()
                                .allocate()
                                .memkey(first.key())
                                .va(first.address())
                                .byteCount(first.length())
                                .stride(100)));
            }
            list = Flyweights.join(
                    list, Flyweights.bytes(new RepeatEntry().allocate().byteCount(1)));
            List<Extent> pieces = IntStream.range(0, 2 * rounds)
                    .mapToObj(i -> memory.at(
                            firsts.get(i % 2).offset() + i / 2 * 100,
                            firsts.get(i % 2).length()))
                    .toList();
            MkeyContext context =
                    RigRegion.allRights(rig, new MkeyContext().allocate()).len(1 << 20);
            qp.succeeds(RawWqe.umr(
                    key, UmrRules.RIGHTS | MkeyMaskBit.LEN | MkeyMaskBit.FREE, context, list, control -> {}));
            AccessRules.transfer(any, qp, local, local.at(0, 1).as(key, 0), pieces);
            rig.pair()
                    .fails(
                            RawWqe.send(local.at(0, 1).as(key, Extent.gather(pieces).length)),
                            CqeSyndrome.LOCAL_PROT_ERR);
        }
    }

    @Holds(
            number = 5,
            once = true,
            says = "A peer invalidates no key of another PD or QP, and frees a window from its QP.",
            evidence = Chosen.EVIDENCE)
    static void invalidation(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        int pd = rig.newPd();
        for (int fault = 0; fault < 4; fault++) {
            WirePeer peer = rig.peer();
            int kind = fault;
            RigRegion region = new RigRegion(rig, 8)
                    .register(context ->
                            context.enRinval(true).pd(kind == 1 ? pd : rig.pd).qpn(kind == 2 ? 2 : peer.qp.number));
            peer.qp.rq.post(List.of());
            Packet packet = peer.request(BthOperation.SEND_ONLY_INVALIDATE, NO_LIST);
            packet.immediate = fault == 3 ? 0x7777_7700 : region.key;
            if (fault > 0) {
                Chosen.refuses(device, peer, packet, PacketRefused.Reason.NOT_INVALIDATED, packet.immediate, 0);
                peer.expectSilence();
                Chosen.syndromes(peer.qp.receiveFails(0, CqeSyndrome.MW_BIND_ERR), 0x78, 0x08);
                peer.qp.expectState(QpState.ERR);
            } else {
                peer.send(packet);
                peer.expectAnswer(AethSyndrome.ACK, packet.psn);
                Chosen.shows(
                        rig.firmware
                                .run(
                                        new QueryMkeyIn().allocate().mkeyIndex(RigRegion.indexOf(region.key)),
                                        new QueryMkeyOut())
                                .memoryKeyMkeyEntry(),
                        "free=1 qpn=0xffffff");
            }
        }
    }

    @Holds(
            number = 7,
            once = true,
            says = "An access goes on from the middle of a KSM's entry to the next, and the null key reads as "
                    + "zeros in the middle of an indirect key.",
            evidence = Chosen.EVIDENCE)
    static void shortEntries(Rig rig, Choices any) {
        WirePeer peer = rig.peer();
        RigRegion memory = rig.region();
        List<Extent> entries = List.of(memory.at(100, 16), memory.at(0, 16));
        Extent fixed = AccessRules.join(rig, entries, 0, MkeyAccessMode.KSM, 4);
        peer.qp.sq.run(RawWqe.send(memory.at(0, 16).as(fixed.key(), 8)));
        same(
                "the payload",
                Arrays.copyOfRange(Extent.gather(entries), 8, 24),
                WirePeer.payload(peer.takeNew(1).get(0)));

        Extent nothing = memory.at(0, 8).as(rig.specialKeys().dumpFillMkey(), 0);
        peer.qp.sq.run(
                RawWqe.send(AccessRules.join(rig, List.of(memory.at(0, 8), nothing), 0, MkeyAccessMode.KLMS, 0)));
        same(
                "the payload",
                Arrays.copyOf(memory.at(0, 8).bytes(), 16),
                WirePeer.payload(peer.takeNew(1).get(0)));
    }

    @Holds(
            number = 8,
            once = true,
            says = "A UMR with no translations needs no pointer to them, and a repeated block has no more "
                    + "entries than its list holds.",
            evidence = Chosen.EVIDENCE)
    static void shortLists(Rig rig, Choices any) {
        RigQp qp = rig.pair();
        Extent from = rig.region().at(0, 4);
        Extent to = rig.region().at(0, 16);
        byte[] list = Flyweights.bytes(new RepeatBlock()
                .allocate()
                .repeatedMkey(rig.specialKeys().repeatedMkey())
                .repeatCount(2)
                .numEnt(9));
        for (int i = 0; i < 3; i++) {
            list = Flyweights.join(
                    list,
                    Flyweights.bytes(new RepeatEntry()
                            .allocate()
                            .memkey(from.key())
                            .va(from.address())
                            .byteCount(4)));
        }
        int key = UmrRules.freeKey(rig, MkeyAccessMode.KLMS);
        MkeyContext context =
                RigRegion.allRights(rig, new MkeyContext().allocate()).len(24);
        qp.succeeds(
                RawWqe.umr(key, UmrRules.RIGHTS | MkeyMaskBit.LEN | MkeyMaskBit.FREE, context, list, control -> {}));
        qp.succeeds(RawWqe.umr(key, MkeyMaskBit.RW, context, NO_LIST, control -> control.inline(false)));
        qp.succeeds(RawWqe.write(to.as(key, 0), to));
        to.receives(Extent.gather(List.of(from, from, from, from)));
    }

    @Holds(
            number = 9,
            once = true,
            says = "A key ends with the address space, whatever its length says.",
            evidence = Chosen.EVIDENCE)
    static void endOfAddresses(Rig rig, Choices any) {
        RigRegion region = rig.region();
        MkeyContext context =
                RigRegion.allRights(rig, new MkeyContext().allocate()).accessMode1_0(MkeyAccessMode.PA);
        Extent bytes = region.at(0, 8);
        int all = RigRegion.createKey(rig, context.len(-1), NO_LIST);
        rig.looped(Chosen.PLAIN).succeeds(RawWqe.write(bytes.as(all, region.physical(0)), bytes));
        int top = RigRegion.createKey(rig, context.startAddr(-4096).len(1L << 40), NO_LIST);
        rig.looped(Chosen.PLAIN).succeeds(RawWqe.write(bytes.as(top, -8), bytes.as(top, -8)));
        rig.looped(Chosen.PLAIN)
                .fails(RawWqe.write(bytes.as(top, region.physical(0)), bytes), CqeSyndrome.LOCAL_PROT_ERR);
    }

    @Holds(
            number = 10,
            once = true,
            says = "KSM keys count towards the depth of indirection.",
            evidence = Chosen.EVIDENCE)
    static void nestedKsms(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        Extent bytes = rig.region().at(0, 16);
        for (int depth = 0; depth <= rig.general.maxIndirection(); depth++) {
            bytes = AccessRules.join(rig, List.of(bytes), 0, MkeyAccessMode.KSM, 4);
        }
        rig.looped(Chosen.PLAIN).fails(RawWqe.send(bytes), CqeSyndrome.LOCAL_PROT_ERR);
        same("the fault", KeyFault.TOO_DEEP, device.takeOne(KeyRefused.class).fault());
    }

    private static int unbounded(Rig rig, int mode, byte[] list) {
        return RigRegion.createKey(
                rig,
                RigRegion.allRights(rig, new MkeyContext().allocate())
                        .accessMode1_0(mode)
                        .length64(true)
                        .logPageSize(12)
                        .translationsOctwordSize(4),
                list);
    }

    private static void fails(Rig rig, RawWqe umr, int vendor, int hardware) {
        RigQp qp = rig.looped(Chosen.PLAIN);
        Chosen.syndromes(RigCq.asError(qp.next(CqeOpcode.REQ_ERR, qp.sq.run(umr))), vendor, hardware);
    }
}
