package org.hcaemu.kit.storm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.kit.rig.Extent;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigQp;
import org.hcaemu.kit.rig.RigReceiveQueue;
import org.hcaemu.kit.rig.RigRegion;
import org.hcaemu.kit.rig.RigSendQueue;
import org.hcaemu.kit.rig.RigSrq;
import org.hcaemu.kit.rig.WirePeer;
import org.hcaemu.prm.cq.CqDoorbellRecord;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.qp.AttachToMcgIn;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.qp.RequesterScatter;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.qp.Sqd2rtsQpIn;
import org.hcaemu.prm.qp.Sqerr2rtsQpIn;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.prm.wqe.AtomicSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.prm.wqe.XrcSegment;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;

/** A few QPs of every kind, with hostile WQEs, doorbell records and packets for them. Failed ones are replaced. */
final class QueueStorm {
    private static final int ACTORS = 8;
    private static final int MAX_LOG_RING = 7;
    private static final List<Integer> SERVICES = List.of(
            ServiceType.RC,
            ServiceType.RC,
            ServiceType.RC,
            ServiceType.UC,
            ServiceType.UD,
            ServiceType.XRC,
            ServiceType.REG_UMR);

    private final Rig rig;
    private final Mangler mangler;
    private final KeyStorm keys;
    private final Bystander bystander;
    private final List<WirePeer> actors = new ArrayList<>();
    private final List<Integer> opcodes = WqeOpcode.enumeration().values().stream()
            .map(value -> (int) value.number())
            .toList();
    private final List<Integer> operations = BthOperation.enumeration().values().stream()
            .map(value -> (int) value.number())
            .toList();
    private final RigSrq srq;
    private final RigSrq xrcSrq;
    private final int xrcd;

    QueueStorm(Rig rig, Mangler mangler, KeyStorm keys, Bystander bystander) {
        this.rig = rig;
        this.mangler = mangler;
        this.keys = keys;
        this.bystander = bystander;
        xrcd = rig.newXrcd();
        srq = RigSrq.rmp(rig, context -> {});
        xrcSrq = RigSrq.xrc(rig, xrcd, rig.cq(context -> context.oi(true)), context -> {});
        List.of(xrcd, srq.number, xrcSrq.number).forEach(mangler::learn);
        actors.add(rig.peer());
    }

    /** Makes a QP with a spoilt context, which is connected to the wire or to itself. */
    void create() {
        RigCq cq = rig.cq(context -> {
            mangler.spoil(context.oi(mangler.oneIn(2)).cqeSz(mangler.random.nextInt(3)), mangler.random.nextInt(2));
            context.logCqSize(Math.min(context.logCqSize(), MAX_LOG_RING));
        });
        WirePeer peer = new WirePeer(rig, new RigQp(rig, cq, this::describe));
        RigQp qp = mangler.oneIn(3) ? peer.qp.aimAt(peer.qp) : peer.qp;
        mangler.learn(qp.number);
        mangler.learn(cq.number);
        actors.add(peer);
        RigQp old = actors.size() > ACTORS ? actors.remove(0).qp : null;
        qp.toRts();
        if (old != null) {
            old.destroy();
            old.cq.destroy();
        }
    }

    private void describe(QpContext context) {
        QpContext plain = new QpContext().allocate().copy(context);
        context.st(mangler.oneOf(SERVICES))
                .xrcd(xrcd)
                .atomicMode(AtomicMode.UP_TO_8B)
                .rnrRetry(mangler.random.nextInt(8))
                .csRes(mangler.random.nextInt(3))
                .csReq(mangler.oneIn(2) ? RequesterScatter.UP_TO_64B : 0)
                .primaryAddressPath()
                .ackTimeout(mangler.random.nextInt(16));
        if (mangler.oneIn(4)) {
            srq.serve(context);
        }
        mangler.spoil(context, mangler.random.nextInt(4));
        context.logSqSize(Math.min(context.logSqSize(), MAX_LOG_RING))
                .logRqSize(Math.min(context.logRqSize(), MAX_LOG_RING));
        if (bystander.owns(context)) {
            context.copy(plain);
        }
    }

    /** Brings a QP back from whatever state it is in, or takes it to another. */
    void transition() {
        WirePeer peer = mangler.oneOf(actors);
        RigQp qp = peer.qp;
        switch (mangler.random.nextInt(12)) {
            case 0 -> qp.toError();
            case 1 -> qp.toSqd();
            case 2 -> qp.modify(mangler.oneIn(2) ? new Sqd2rtsQpIn() : new Sqerr2rtsQpIn(), 0);
            case 3 -> qp.cq.resize(mangler.random.nextInt(MAX_LOG_RING));
            case 4 -> rig.firmware.run(new AttachToMcgIn().allocate().qpn(qp.number));
            case 5 -> srq.arm(mangler.random.nextInt(16));
            default -> {
                peer.psn = qp.context.nextRcvPsn();
                qp.toReset().toRts();
            }
        }
    }

    /** Posts a WQE, and answers some of the packets that come of it. */
    void send() {
        WirePeer peer = mangler.oneOf(actors);
        RigQp qp = peer.qp;
        if (qp.context.noSq()) {
            return;
        }
        byte[] wqe = mangler.scribble(wqe(qp).bytes(qp.sq.producer, qp.number), 0, mangler.oneIn(3) ? 1 : 0);
        qp.sq.post(Arrays.copyOf(wqe, Math.min(wqe.length, RawWqe.BLOCK << qp.context.logSqSize())));
        if (!mangler.oneIn(4)) {
            qp.sq.ring(mangler.oneOf(List.of(RigSendQueue.Style.values())));
        }
        List<byte[]> frames = rig.device.takeFrames();
        Packet sent = new Packet();
        for (int i = mangler.random.nextInt(4); i > 0 && !frames.isEmpty(); i--) {
            byte[] frame = mangler.oneOf(frames);
            new PacketCodec().decode(new UnsafeBuffer(frame), 0, frame.length, sent);
            answer(peer, sent);
        }
    }

    private RawWqe wqe(RigQp qp) {
        int opcode = mangler.oneOf(opcodes);
        if (opcode == WqeOpcode.UMR || opcode == WqeOpcode.DUMP || opcode == WqeOpcode.SET_PSV) {
            return keys.umr();
        }
        RawWqe wqe = new RawWqe(opcode)
                .with(control -> control.imm(keys.extent(0).key())
                        .fm(mangler.oneIn(4) ? mangler.random.nextInt(8) : 0)
                        .ce(mangler.random.nextInt(4)));
        if (qp.context.st() == ServiceType.UD) {
            wqe.add(rig.port.vector(mangler.oneIn(2), mangler.oneOf(actors).qp.number, RigQp.QKEY));
        } else if (qp.context.st() == ServiceType.XRC) {
            wqe.add(new XrcSegment().allocate().xrcSrqn(xrcSrq.number));
        }
        boolean atomic = opcode >= WqeOpcode.ATOMIC_CS;
        int length = atomic ? Long.BYTES : rig.any.length(256, RigRegion.LONGEST);
        if (opcode >= WqeOpcode.RDMA_READ || opcode == WqeOpcode.RDMA_WRITE || opcode == WqeOpcode.RDMA_WRITE_IMM) {
            wqe.remote(atomic ? keys.region.aligned(length) : keys.extent(length));
        }
        wqe.add(mangler.garbage(atomic ? AtomicSegment.SIZE * (opcode == WqeOpcode.ATOMIC_MASKED_CS ? 2 : 1) : 0));
        return mangler.oneIn(6)
                ? wqe.inline(mangler.garbage(length % 900))
                : wqe.data(keys.extent(length / 2)).data(keys.extent(length - length / 2));
    }

    private void answer(WirePeer peer, Packet sent) {
        int psn = sent.psn + (mangler.oneIn(4) ? mangler.random.nextInt(-2, 3) : 0);
        if (mangler.oneIn(3)) {
            inject(peer, peer.answer(mangler.oneIn(2) ? AethSyndrome.ACK : mangler.random.nextInt(0x64), psn));
        } else if (Opcodes.hasAtomicEth(sent.opcode)) {
            inject(peer, peer.packet(BthOperation.ATOMIC_ACKNOWLEDGE, psn, new byte[0]));
        } else if (Opcodes.operation(sent.opcode) == BthOperation.READ_REQUEST && peer.qp.mtu() >= 256) {
            peer.response(psn, new byte[(int) Math.min(sent.dmaLength, RigRegion.LONGEST)]).stream()
                    .limit(4)
                    .forEach(packet -> inject(peer, packet));
        } else {
            inject(peer, peer.answer(AethSyndrome.ACK, psn));
        }
    }

    /** Sends a request, or any other packet, often after posting a WQE for it. */
    void receive() {
        WirePeer peer = mangler.oneOf(actors);
        int mtu = Math.min(peer.qp.mtu(), 4096);
        if (!mangler.oneIn(4)) {
            byte[] segments = Flyweights.join(
                    Flyweights.bytes(keys.extent(100).segment()),
                    Flyweights.bytes(keys.extent(9000).segment()));
            RigReceiveQueue rq = peer.qp.context.st() == ServiceType.XRC
                    ? xrcSrq.rq
                    : peer.qp.context.rqType() == ReceiveQueueType.REGULAR ? peer.qp.rq : srq.rq;
            rq.release(mangler.random.nextInt(0x20));
            rq.post(mangler.scribble(segments, 0, mangler.oneIn(4) ? 1 : 0));
        }
        int start = peer.psn;
        Extent extent = mangler.oneIn(3)
                ? keys.region.aligned(Long.BYTES)
                : keys.extent(rig.any.length(mtu, RigRegion.LONGEST));
        if (mangler.oneIn(2)) {
            peer.message(mangler.oneIn(2) ? extent : null, mangler.oneIn(2), extent.bytes()).stream()
                    .limit(5)
                    .forEach(packet -> inject(peer, packet));
        } else {
            inject(
                    peer,
                    peer.request(
                            mangler.oneOf(operations),
                            extent,
                            mangler.garbage(mangler.oneOf(List.of(0, 0, 8, 16, mtu, mtu + 4)))));
        }
        if (mangler.oneIn(4)) {
            peer.psn = mangler.oneIn(3) ? start : peer.qp.query().nextRcvPsn();
        }
    }

    private void inject(WirePeer peer, Packet packet) {
        packet.xrcSrq = xrcSrq.number;
        packet.immediate = keys.extent(0).key();
        switch (mangler.random.nextInt(30)) {
            case 0 -> packet.dmaLength = mangler.near(packet.dmaLength, Integer.SIZE);
            case 1 -> packet.virtualAddress = mangler.near(packet.virtualAddress, Long.SIZE);
            case 2 -> packet.rkey = (int) mangler.near(packet.rkey, Integer.SIZE);
            case 3 -> packet.psn = (int) mangler.near(packet.psn, 24);
            case 4 -> packet.destinationQp = (int) mangler.near(packet.destinationQp, 24);
            case 5 -> packet.xrcSrq = (int) mangler.near(packet.xrcSrq, 24);
            case 6, 7 ->
                packet.opcode =
                        BthTransport.VENDOR | mangler.oneOf(List.of(BthOperation.FETCH_ADD, BthOperation.COMPARE_SWAP));
            default -> {}
        }
        if (Opcodes.isValid(packet.opcode) && packet.destinationQp != bystander.qp.number) {
            byte[] frame = peer.frame(packet);
            rig.device.frameIn(
                    mangler.oneIn(20)
                            ? mangler.scribble(Arrays.copyOf(frame, mangler.random.nextInt(frame.length + 9)), 0, 1)
                            : frame);
        }
    }

    /** Spoils a doorbell record, or does what a driver does with a CQ. */
    void records() {
        RigQp qp = mangler.oneOf(actors).qp;
        switch (mangler.random.nextInt(6)) {
            case 0 ->
                rig.device.write(
                        qp.context.dbrAddr(),
                        mangler.scribble(rig.device.read(qp.context.dbrAddr(), QpDoorbellRecord.SIZE), 0, 1));
            case 1 -> rig.device.write(qp.cq.context.dbrAddr(), mangler.garbage(CqDoorbellRecord.SIZE));
            case 2 -> {
                qp.cq.sequence++;
                qp.cq.arm(mangler.oneIn(2));
            }
            default -> {
                qp.cq.consumer = qp.cq.query().producerCounter();
                qp.cq.updateCi();
                rig.events.drain();
            }
        }
    }
}
