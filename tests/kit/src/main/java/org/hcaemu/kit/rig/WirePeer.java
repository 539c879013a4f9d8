package org.hcaemu.kit.rig;

import static org.hcaemu.kit.rig.Expect.same;
import static org.hcaemu.kit.rig.Expect.that;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.jspecify.annotations.Nullable;

/** The far end of a QP, played by a rule: it sends any packet, and sees each that the device sends. */
public final class WirePeer {
    /** The number of the peer's own QP. */
    public static final int QPN = 0xabcdef;

    /** An AETH's five low bits when they hold no credit count. */
    private static final int NO_CREDITS = 0x1f;

    private static final int DEFAULT_PKEY = 0xffff;

    public final RigQp qp;

    /** The PSN of the peer's next request. */
    public int psn;

    /** The PSN of the device's next new request. */
    public int devicePsn;

    private final Rig rig;
    private final int transport;
    private final PacketCodec codec = new PacketCodec();

    /** Fills in the context of a QP that has not yet left the reset state. */
    public WirePeer(Rig rig, RigQp qp) {
        this.rig = rig;
        this.qp = qp;
        rig.port.aim(qp.context.remoteQpn(QPN).primaryAddressPath(), true);
        psn = qp.context.nextRcvPsn();
        devicePsn = qp.context.nextSendPsn();
        transport = switch (qp.context.st()) {
            case ServiceType.UC -> BthTransport.UC;
            case ServiceType.UD, ServiceType.QP1 -> BthTransport.UD;
            case ServiceType.XRC -> BthTransport.XRC;
            default -> BthTransport.RC;
        };
    }

    /** A packet for the QP, with a {@link BthOperation}. */
    public Packet packet(int operation, int number, byte[] payload) {
        Packet packet = new Packet();
        packet.route = rig.port.inbound();
        packet.opcode = transport | operation;
        packet.pkey = DEFAULT_PKEY;
        packet.migrated = true;
        packet.destinationQp = qp.number;
        packet.psn = Wrapping.to24(number);
        packet.qkey = qp.context.qKey();
        packet.sourceQp = QPN;
        packet.payload.wrap(payload);
        return packet;
    }

    /** The next request, of one packet, which asks for an acknowledgement where there are any. */
    public Packet request(int operation, byte[] payload) {
        Packet packet = packet(operation, psn, payload);
        packet.ackRequest = transport == BthTransport.RC || transport == BthTransport.XRC;
        psn = Wrapping.to24(psn + 1);
        return packet;
    }

    /** The next request, which names memory of the device's host. */
    public Packet request(int operation, Extent extent, byte[] payload) {
        Packet packet = request(operation, payload);
        packet.virtualAddress = extent.address();
        packet.rkey = extent.key();
        packet.dmaLength = extent.length();
        if (operation == BthOperation.READ_REQUEST) {
            psn = Wrapping.to24(packet.psn + qp.packets(extent.length()));
        }
        return packet;
    }

    /** The packets of the next SEND, or of a WRITE if there is a place for it. */
    public List<Packet> message(@Nullable Extent to, boolean immediate, byte[] bytes) {
        List<Packet> packets = new ArrayList<>();
        int count = qp.packets(bytes.length);
        for (int i = 0; i < count; i++) {
            int operation = operation(to != null, immediate, i, count);
            Packet packet = to == null ? request(operation, slice(bytes, i)) : request(operation, to, slice(bytes, i));
            packet.ackRequest &= i == count - 1;
            packets.add(packet);
        }
        return packets;
    }

    /** The operation of one packet of a SEND or WRITE. */
    public static int operation(boolean write, boolean immediate, int index, int count) {
        int send;
        if (index < count - 1) {
            send = index == 0 ? BthOperation.SEND_FIRST : BthOperation.SEND_MIDDLE;
        } else if (immediate) {
            send = index == 0 ? BthOperation.SEND_ONLY_IMMEDIATE : BthOperation.SEND_LAST_IMMEDIATE;
        } else {
            send = index == 0 ? BthOperation.SEND_ONLY : BthOperation.SEND_LAST;
        }
        return send + (write ? BthOperation.WRITE_FIRST : 0);
    }

    /** The packets that answer a READ. */
    public List<Packet> response(int first, byte[] bytes) {
        int count = qp.packets(bytes.length);
        List<Packet> packets = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int inner = i == 0 ? BthOperation.READ_RESPONSE_FIRST : BthOperation.READ_RESPONSE_MIDDLE;
            int last = i == 0 ? BthOperation.READ_RESPONSE_ONLY : BthOperation.READ_RESPONSE_LAST;
            packets.add(packet(i < count - 1 ? inner : last, first + i, slice(bytes, i)));
            packets.get(i).syndrome = NO_CREDITS;
        }
        return packets;
    }

    /** The payload of one packet of a message. */
    public byte[] slice(byte[] message, int index) {
        return Arrays.copyOfRange(message, index * qp.mtu(), Math.min(message.length, (index + 1) * qp.mtu()));
    }

    /** An ACK or a NAK, by its {@link AethSyndrome}. */
    public Packet answer(int syndrome, int number) {
        Packet packet = packet(BthOperation.ACKNOWLEDGE, number, new byte[0]);
        packet.syndrome = syndrome == AethSyndrome.ACK ? NO_CREDITS : syndrome;
        return packet;
    }

    public void acknowledge(int number) {
        send(answer(AethSyndrome.ACK, number));
    }

    public byte[] frame(Packet packet) {
        byte[] frame = new byte[PacketCodec.frameLength(packet)];
        codec.encode(packet, new UnsafeBuffer(frame), 0);
        return frame;
    }

    /** Sends a packet, and lets no time pass. */
    public void inject(Packet packet) {
        rig.device.note("the peer sends " + describe(packet));
        rig.device.frameIn(frame(packet));
    }

    public void send(Packet packet) {
        send(List.of(packet));
    }

    public void send(List<Packet> packets) {
        packets.forEach(this::inject);
        rig.settle();
    }

    /** The packets that the device has sent since the last look. */
    public List<Packet> take() {
        List<Packet> packets = new ArrayList<>();
        for (byte[] frame : rig.device.takeFrames()) {
            Packet packet = new Packet();
            same(
                    "the verdict on a frame that left",
                    PacketCodec.Result.OK,
                    codec.decode(rig.port.link, new UnsafeBuffer(frame), 0, frame.length, packet));
            packets.add(packet);
        }
        return packets;
    }

    /** Takes exactly this many packets, with consecutive PSNs. */
    public List<Packet> take(int first, int count) {
        List<Packet> packets = take();
        List<Integer> due = IntStream.range(first, first + count)
                .map(Wrapping::to24)
                .boxed()
                .toList();
        same(
                "the list of PSNs that were sent",
                due,
                packets.stream().map(packet -> packet.psn).toList());
        return packets;
    }

    /** Takes the next new requests. */
    public List<Packet> takeNew(int count) {
        List<Packet> packets = take(devicePsn, count);
        devicePsn = Wrapping.to24(devicePsn + count);
        return packets;
    }

    public void expectSilence() {
        same(
                "the list of packets that were sent",
                List.of(),
                take().stream().map(WirePeer::describe).toList());
    }

    /** The last packet must be this ACK or NAK, and any before it an ACK. An ACK's credit count is left open. */
    public Packet expectAnswer(int syndrome, int number) {
        Packet last = lastAnswer(syndrome);
        same("the answer's PSN", Wrapping.to24(number), last.psn);
        return last;
    }

    /** As {@link #expectAnswer}, for any PSN. */
    public Packet lastAnswer(int syndrome) {
        List<Packet> packets = take();
        that(!packets.isEmpty(), "no answer came");
        Packet last = packets.get(packets.size() - 1);
        for (Packet packet : packets) {
            expectOperation(BthOperation.ACKNOWLEDGE, packet);
            int due = packet == last ? syndrome : AethSyndrome.ACK;
            same("the AETH's syndrome", due, due == AethSyndrome.ACK ? packet.syndrome & ~NO_CREDITS : packet.syndrome);
        }
        return last;
    }

    public void expectOperation(int operation, Packet packet) {
        same(
                "the packet's operation",
                BthOperation.nameOf(operation),
                BthOperation.nameOf(Opcodes.operation(packet.opcode)));
        same("the packet's transport", transport, Opcodes.transport(packet.opcode));
        same("the packet's destination QP", QPN, packet.destinationQp);
    }

    /** Takes the whole response to a READ, and returns its last packet. */
    public Packet expectResponse(int first, byte[] bytes) {
        List<Packet> due = response(first, bytes);
        List<Packet> seen = take(first, due.size());
        for (int i = 0; i < due.size(); i++) {
            expectOperation(Opcodes.operation(due.get(i).opcode), seen.get(i));
            same("a response's payload", payload(due.get(i)), payload(seen.get(i)));
        }
        return seen.get(seen.size() - 1);
    }

    public static byte[] payload(Packet packet) {
        return Flyweights.bytes(packet.payload, 0, packet.payload.capacity());
    }

    private static String describe(Packet packet) {
        return BthOperation.nameOf(Opcodes.operation(packet.opcode)) + " with PSN " + packet.psn;
    }
}
