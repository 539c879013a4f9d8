package org.hcaemu.subnet;

import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.register.MadClass;
import org.hcaemu.prm.register.MadMethod;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.prm.wire.Smp;
import org.hcaemu.prm.wire.SubnetAttribute;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/** Management datagrams as packets. SMPs go between the QP0s of two ports, and all others between their QP1s. */
public final class Mads {
    public static final int SUBNET_QP = 0;
    public static final int GENERAL_QP = 1;
    public static final int VERSION = 1;

    public static final int GENERAL_QKEY = 0x80010000;

    private Mads() {}

    public static boolean isSmp(Packet packet) {
        return packet.destinationQp == SUBNET_QP
                && Opcodes.hasDeth(packet.opcode)
                && packet.route.network == Route.Network.LOCAL;
    }

    /** A copy of the MAD that a packet carries, or null if it is of another kind. */
    public static @Nullable Smp copyOf(Packet packet) {
        return packet.opcode == (BthTransport.UD | BthOperation.SEND_ONLY) && packet.payload.capacity() == Smp.SIZE
                ? new Smp().allocate().copy(new Smp().wrap(packet.payload, 0))
                : null;
    }

    /** A new SMP that is routed by LID. */
    public static Smp smp(int method, int attribute, int modifier) {
        return new Smp()
                .allocate()
                .baseVersion(VERSION)
                .mgmtClass(MadClass.SUBNET)
                .classVersion(VERSION)
                .method(method)
                .attributeId(attribute)
                .attributeModifier(modifier);
    }

    /** Wraps an attribute's layout around an SMP's value. */
    public static <T extends Flyweight<T>> T valueOf(Smp smp, T layout) {
        return layout.wrap(smp.buffer(), smp.offset() + Smp.DATA_OFFSET);
    }

    /** Whether an agent answers it, and not a manager. */
    public static boolean isForAgent(Smp smp) {
        return (smp.method() == MadMethod.GET || smp.method() == MadMethod.SET)
                && smp.attributeId() != SubnetAttribute.SM_INFO;
    }

    /** The packet of an SMP that has a buffer to itself. */
    public static Packet packet(Smp smp, long source, long destination) {
        Packet packet = new Packet();
        packet.route.local(source, destination, 0);
        packet.opcode = BthTransport.UD | BthOperation.SEND_ONLY;
        packet.pkey = Partitions.DEFAULT;
        packet.payload.wrap(smp.buffer());
        return packet;
    }

    /** The packet that takes an answer back to where a request came from. */
    public static Packet reply(Packet request, Smp answer) {
        Packet reply = packet(answer, request.route.destinationAddress, request.route.sourceAddress);
        reply.route.serviceLevel = request.route.serviceLevel;
        reply.destinationQp = request.sourceQp;
        reply.sourceQp = request.destinationQp;
        reply.qkey = request.destinationQp == GENERAL_QP ? GENERAL_QKEY : 0;
        return reply;
    }
}
