package org.hcaemu.device.rules;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.within;

import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSrq;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.kit.rules.Chapter;
import org.hcaemu.kit.rules.DatagramRules;
import org.hcaemu.kit.rules.Holds;
import org.hcaemu.kit.rules.SrqRules;
import org.hcaemu.prm.command.QueryNicVportContextIn;
import org.hcaemu.prm.command.QueryNicVportContextOut;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.Qp2errIn;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.trace.KeyRefused;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.Topic;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;

@Chapter(id = "MRESP", title = "The responder")
final class ModelResponderRules {
    private static final byte[] NOTHING = {};

    private ModelResponderRules() {}

    @Holds(
            number = 1,
            once = true,
            says = "The trace gives the reason for each packet that is dropped.",
            evidence = Chosen.EVIDENCE)
    static void drops(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        WirePeer peer = new WirePeer(rig, rig.qp(context -> context.nextRcvPsn(100)));
        Function<Consumer<Packet>, Packet> spoilt = change -> {
            Packet packet = peer.packet(BthOperation.SEND_ONLY, 100, NOTHING);
            change.accept(packet);
            return packet;
        };
        Chosen.refuses(
                device, peer, spoilt.apply(packet -> {}), PacketRefused.Reason.QP_NOT_READY, QpState.RST, QpState.RTR);
        peer.qp.toRtr();
        Chosen.refuses(
                device,
                peer,
                spoilt.apply(packet -> packet.route.sourceGidLow++),
                PacketRefused.Reason.WRONG_PEER,
                0,
                0);
        Chosen.refuses(
                device,
                peer,
                spoilt.apply(packet -> packet.route.destinationGidLow += 4),
                PacketRefused.Reason.WRONG_ADDRESS,
                0,
                0);
        Chosen.refuses(
                device, peer, spoilt.apply(packet -> packet.pkey = 1), PacketRefused.Reason.WRONG_PKEY, 1, 0xffff);
        Chosen.refuses(
                device, peer, spoilt.apply(packet -> packet.destinationQp = 1), PacketRefused.Reason.NO_SUCH_QP, 1, 0);
        Chosen.refuses(
                device,
                peer,
                spoilt.apply(packet -> packet.opcode |= BthTransport.UC),
                PacketRefused.Reason.WRONG_TRANSPORT,
                0x20,
                0);
        Chosen.refuses(
                device, peer, spoilt.apply(packet -> packet.psn++), PacketRefused.Reason.OUT_OF_SEQUENCE, 101, 100);
        Chosen.refuses(device, peer, spoilt.apply(packet -> packet.psn--), PacketRefused.Reason.DUPLICATE, 99, 100);
        peer.send(spoilt.apply(packet -> packet.psn++));
        peer.send(spoilt.apply(packet -> packet.opcode = Opcodes.CNP));
        device.expectNo(PacketRefused.class);
        Chosen.refuses(
                device, peer, spoilt.apply(packet -> packet.pkey = 0x7fff), PacketRefused.Reason.NO_RECEIVE_WQE, 0, 0);
        peer.qp.rq.post(List.of());
        Chosen.refuses(
                device,
                peer,
                spoilt.apply(packet -> packet.payload.wrap(new byte[4])),
                PacketRefused.Reason.RECEIVE_TOO_SHORT,
                4,
                0);
        Chosen.refuses(
                device, peer, spoilt.apply(packet -> {}), PacketRefused.Reason.QP_NOT_READY, QpState.ERR, QpState.RTR);
    }

    @Holds(
            number = 5,
            once = true,
            says = "The trace gives the reason for each datagram that is dropped.",
            evidence = Chosen.EVIDENCE)
    static void droppedDatagrams(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        WirePeer ud = DatagramRules.peer(rig, ServiceType.UD);
        Packet datagram = ud.request(BthOperation.SEND_ONLY, new byte[4]);
        Chosen.refuses(device, ud, datagram, PacketRefused.Reason.NO_RECEIVE_WQE, 0, 0);
        ud.qp.rq.post(List.of());
        Chosen.refuses(device, ud, datagram, PacketRefused.Reason.RECEIVE_TOO_SHORT, 44, 0);
        ud.qp.expectState(QpState.RTS);
        datagram.qkey = 5;
        Chosen.refuses(device, ud, datagram, PacketRefused.Reason.WRONG_QKEY, 5, RigQp.QKEY);
        Chosen.shows(
                rig.firmware
                        .run(new QueryNicVportContextIn().allocate(), new QueryNicVportContextOut())
                        .nicVportContext(),
                "qkey_violation_counter=1");
        datagram.route.destinationGidLow += 4;
        Chosen.refuses(device, ud, datagram, PacketRefused.Reason.WRONG_ADDRESS, 0, 0);
    }

    @Holds(
            number = 2,
            once = true,
            says = "An invalid request is traced with its reason, counted, and raises an event.",
            evidence = Chosen.EVIDENCE)
    static void invalid(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        RigRegion region = rig.region();
        Extent huge = region.at(0, 1 << 30)
                .as(
                        RigRegion.createKey(
                                rig,
                                RigRegion.allRights(rig, new MkeyContext().allocate())
                                        .len(8),
                                NOTHING),
                        0);
        WirePeer peer = rig.peer();
        Chosen.refuses(
                device,
                peer,
                peer.request(BthOperation.READ_REQUEST, region.at(0, (1 << 30) + 1), NOTHING),
                PacketRefused.Reason.MESSAGE_LENGTH,
                (1 << 30) + 1,
                1 << 30);
        rig.events.expect(EventType.WQ_ACCESS_ERROR, peer.qp.number);
        Chosen.shows(rig.counters.take(), "resp_remote_invalid_request=1");
        peer.take();
        peer = rig.peer();
        Packet longest = peer.request(BthOperation.READ_REQUEST, huge, NOTHING);
        peer.send(longest);
        peer.expectAnswer(AethSyndrome.NAK_REMOTE_ACCESS, longest.psn);
        Chosen.shows(rig.counters.take(), "rx_read_requests=0");
        peer = rig.peer();
        int mtu = peer.qp.mtu();
        Chosen.refuses(
                device,
                peer,
                peer.request(BthOperation.WRITE_FIRST, region.at(0, mtu), new byte[mtu]),
                PacketRefused.Reason.MESSAGE_LENGTH,
                mtu,
                mtu);
        for (int[] shape : new int[][] {{AtomicMode.IB_SPEC, 16}, {AtomicMode.ONLY_8B, 8}, {AtomicMode.UP_TO_8B, 12}}) {
            peer = rig.peer(context -> context.atomicMode(shape[0]));
            Packet masked = peer.request(BthOperation.FETCH_ADD, region.at(0, 8), new byte[shape[1]]);
            masked.opcode |= BthTransport.VENDOR;
            Chosen.refuses(
                    device,
                    peer,
                    masked,
                    shape[1] == 12 ? PacketRefused.Reason.MISALIGNED : PacketRefused.Reason.NOT_ENABLED,
                    shape[1] == 12 ? region.address : 0,
                    0);
        }
        WirePeer narrow = rig.peer(context -> context.logRraMax(1));
        narrow.take();
        int first = narrow.psn;
        device.atOnce(() -> IntStream.range(0, 3)
                .forEach(i -> narrow.inject(narrow.request(BthOperation.READ_REQUEST, region.at(0, 8), NOTHING))));
        device.expect(new PacketRefused(
                narrow.qp.number,
                BthOperation.READ_REQUEST,
                Wrapping.to24(first + 2),
                PacketRefused.Reason.TOO_MANY_READS,
                3,
                2));
        same(
                "the last answer",
                AethSyndrome.NAK_INVALID_REQUEST,
                narrow.take(first, 3).get(2).syndrome);
    }

    @Holds(
            number = 3,
            once = true,
            says = "Answers that wait go out in the order of their PSNs, each once, and a later one stands "
                    + "for an earlier ACK.",
            evidence = Chosen.EVIDENCE)
    static void outbox(Rig rig, Choices any) {
        Observed device = Observed.of(rig);
        WirePeer peer = rig.peer(context -> context.nextRcvPsn(100).mtu(PathMtu.BYTES_256));
        RigRegion region = rig.region();
        BiConsumer<String, String> exchange = (requests, answers) -> {
            device.atOnce(() ->
                    Arrays.stream(requests.split(" ")).forEach(request -> peer.inject(request(peer, region, request))));
            same(
                    "the answers to " + requests,
                    answers,
                    peer.take().stream()
                            .map(packet -> (Opcodes.operation(packet.opcode) == BthOperation.ACKNOWLEDGE
                                            ? "k" + Integer.toHexString(packet.syndrome) + "@"
                                            : "")
                                    + packet.psn)
                            .collect(Collectors.joining(" ")));
        };
        exchange.accept("w100 w101", "k0@101");
        exchange.accept("w102 r103x2 a105 w106", "103 104 105 k0@106");
        exchange.accept("w107 r108x1", "108");
        exchange.accept("a109 r108x1 a105 a105 r104x1 r103x2 r104x1", "103 104 105 108 109");
        exchange.accept("w111 r110x1", "110 k60@111");
        exchange.accept("w112 w111", "k60@112");
        exchange.accept("w113 w100", "k60@112");
        exchange.accept("s112 u112", "k0@112");
        exchange.accept("u113", "");
        exchange.accept("r113x2 a100", "");
        exchange.accept(
                "r114x40", IntStream.range(114, 154).mapToObj(Integer::toString).collect(Collectors.joining(" ")));
        exchange.accept(
                IntStream.range(114, 131)
                        .mapToObj(psn -> "r" + psn + "x1")
                        .collect(Collectors.joining(" ", "r154x1 ", "")),
                IntStream.range(114, 130).mapToObj(Integer::toString).collect(Collectors.joining(" ", "", " 154")));
        exchange.accept(
                "r155x16 w171",
                IntStream.range(155, 171).mapToObj(Integer::toString).collect(Collectors.joining(" ", "", " k0@171")));
        for (int psn = 172; psn < 190; psn++) {
            exchange.accept("a" + psn, "" + psn);
        }
        exchange.accept("a173 a174", "174");
        Chosen.shows(peer.qp.query(), "rmsn=35");
        region.destroy();
        exchange.accept("r108x1", "");
        peer.qp.expectState(QpState.RTS);
        device.hold(() -> peer.inject(request(peer, region, "w190")));
        peer.qp.destroy();
        peer.expectAnswer(AethSyndrome.ACK, 190);
    }

    @Holds(
            number = 4,
            once = true,
            says = "XRC repeats a READ under the PD of its SRQ, and refuses a message whose SRQ is missing "
                    + "or has gone.",
            evidence = Chosen.EVIDENCE)
    static void xrc(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        int xrcd = rig.newXrcd();
        int pd = rig.newPd();
        RigCq cq = rig.cq();
        RigSrq srq = RigSrq.xrc(rig, xrcd, cq, context -> context.pd(pd));
        RigSrq foreign = RigSrq.xrc(rig, rig.newXrcd(), cq, context -> context.pd(pd));
        Extent bytes = rig.region(context -> context.pd(pd)).at(0, 512);
        WirePeer peer = rig.peer(SrqRules.target(xrcd).andThen(context -> context.mtu(PathMtu.BYTES_256)));
        Packet read = peer.request(BthOperation.READ_REQUEST, bytes, NOTHING);
        for (int number : new int[] {srq.number, srq.number, foreign.number, 0}) {
            read.xrcSrq = number;
            peer.send(read);
            peer.take(read.psn, number == srq.number ? 2 : 0);
        }
        srq.rq.post(bytes);
        List<Packet> message = peer.message(null, false, bytes.bytes());
        message.forEach(packet -> packet.xrcSrq = srq.number);
        peer.send(message.get(0));
        srq.destroy();
        Chosen.refuses(device, peer, message.get(1), PacketRefused.Reason.NO_SUCH_SRQ, srq.number, xrcd);
        cq.expectEmpty();
    }

    @Holds(
            number = 6,
            once = true,
            says = "The result of an atomic of 4 bytes has no bits of the one before, and an atomic on memory "
                    + "that cannot be written fails.",
            evidence = Chosen.EVIDENCE)
    static void atomicEdges(Rig rig, Choices any) {
        WirePeer peer = rig.peer(context -> context.atomicMode(AtomicMode.UP_TO_8B));
        RigRegion region = rig.region();
        Extent ones = region.at(0, 8).holding(new byte[] {-1, -1, -1, -1, -1, -1, -1, -1});
        peer.send(peer.request(BthOperation.FETCH_ADD, ones, new byte[0]));
        Packet small = peer.request(BthOperation.FETCH_ADD, ones, new byte[2 * Integer.BYTES]);
        small.opcode = BthTransport.VENDOR | BthOperation.FETCH_ADD;
        peer.send(small);
        same(
                "the results",
                List.of(-1L, 0xffff_ffffL),
                peer.take().stream().map(packet -> packet.original).toList());

        Observed.of(rig).readOnly.add(region.physical(0) / HostMemory.PAGE_SIZE);
        Packet add = peer.request(BthOperation.FETCH_ADD, ones, new byte[0]);
        add.swapOrAdd = 1;
        peer.send(add);
        peer.expectAnswer(AethSyndrome.NAK_REMOTE_ACCESS, add.psn);
    }

    @Holds(
            number = 7,
            once = true,
            says = "A QP that a command moves to the error state sends no more of a response.",
            evidence = Chosen.EVIDENCE)
    static void commandEndsResponse(Rig rig, Choices any) {
        WirePeer peer = rig.peer(context -> context.mtu(PathMtu.BYTES_256));
        Extent bytes = new RigRegion(rig, 200 * 256).register(context -> {}).at(0, 200 * 256);
        Observed.of(rig).atOnce(() -> {
            peer.inject(peer.request(BthOperation.READ_REQUEST, bytes, new byte[0]));
            Chosen.submit(rig, new Qp2errIn().allocate().qpn(peer.qp.number));
        });
        within("the packets of the response", 1, 199, peer.take().size());
    }

    @Holds(
            number = 8,
            once = true,
            says = "An XRC request is invalid if its SRQ is of another domain, and fails the QP if that SRQ's CQ "
                    + "has failed.",
            evidence = Chosen.EVIDENCE)
    static void xrcTargets(Rig rig, Choices any) {
        int xrcd = rig.newXrcd();
        RigCq cq = rig.cq(context -> context.logCqSize(0));
        RigSrq srq = RigSrq.xrc(rig, xrcd, cq, context -> {});
        WirePeer stranger = rig.peer(SrqRules.target(rig.newXrcd()));
        Packet refused = stranger.request(BthOperation.SEND_ONLY, new byte[0]);
        refused.xrcSrq = srq.number;
        stranger.send(refused);
        stranger.expectAnswer(AethSyndrome.NAK_INVALID_REQUEST, refused.psn);

        WirePeer peer = rig.peer(SrqRules.target(xrcd));
        for (int i = 0; i < 3; i++) {
            peer.qp.expectState(QpState.RTS);
            srq.rq.post(List.of());
            Packet send = peer.request(BthOperation.SEND_ONLY, new byte[0]);
            send.xrcSrq = srq.number;
            peer.send(send);
        }
        peer.qp.expectState(QpState.ERR);
        rig.events.expect(EventType.WQ_CATAS_ERROR, peer.qp.number);
    }

    @Holds(
            number = 9,
            once = true,
            says = "A QP that forces loopback hears any QP of its own function, and nothing from the wire.",
            evidence = Chosen.EVIDENCE)
    static void forcedLoopback(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        RigQp forced = rig.qp(context -> context.primaryAddressPath().fl(true));
        RigQp plain = rig.pair(rig.qp(Chosen.PLAIN), forced);
        forced.rq.post(List.of());
        plain.sq.run(Chosen.empty());
        forced.receives(CqeOpcode.RESP_SEND, 0, 0);

        WirePeer peer = rig.peer(context -> context.primaryAddressPath().fl(true));
        Chosen.refuses(
                device,
                peer,
                peer.request(BthOperation.WRITE_ONLY, new byte[0]),
                PacketRefused.Reason.WRONG_PEER,
                0,
                0);
    }

    @Holds(
            number = 10,
            once = true,
            says = "A refused READ is traced, a UC message with no start is dropped for its PSN"
                    + " alone, and a receive that is posted in error wakes its queue.",
            evidence = Chosen.EVIDENCE)
    static void tracedRefusals(Rig rig, Choices any) {
        Observed device = Observed.listening(rig, Topic.FAULT);
        WirePeer peer = rig.peer();
        peer.send(peer.request(BthOperation.READ_REQUEST, rig.region().at(-1, 8), new byte[0]));
        same("the fault", KeyFault.BOUNDS, device.takeOne(KeyRefused.class).fault());
        WirePeer unreliable = rig.peer(context -> context.st(ServiceType.UC));
        Packet last = unreliable.packet(BthOperation.SEND_LAST, unreliable.psn + 1, new byte[4]);
        Chosen.refuses(device, unreliable, last, PacketRefused.Reason.OUT_OF_SEQUENCE, last.psn, unreliable.psn);
        peer.qp.rq.post(List.of());
        peer.qp.receiveFails(0, CqeSyndrome.WR_FLUSH_ERR);
    }

    /** As in {@code r103x2}: a WRITE, an unacknowledged one, a SEND, an atomic, or a READ of so many packets. */
    private static Packet request(WirePeer peer, RigRegion region, String text) {
        String[] numbers = text.substring(1).split("x");
        peer.psn = Integer.parseInt(numbers[0]);
        Packet packet =
                switch (text.charAt(0)) {
                    case 'r' ->
                        peer.request(
                                BthOperation.READ_REQUEST, region.at(0, 256 * Integer.parseInt(numbers[1])), NOTHING);
                    case 'a' -> peer.request(BthOperation.FETCH_ADD, region.at(0, 8), NOTHING);
                    case 's' -> peer.request(BthOperation.SEND_ONLY, NOTHING);
                    default -> peer.request(BthOperation.WRITE_ONLY, region.at(0, 0), NOTHING);
                };
        packet.ackRequest = text.charAt(0) != 'u';
        return packet;
    }
}
