package org.hcaemu.device.port;

import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameReceived;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.RoceCodec;
import org.hcaemu.wire.WireSink;
import org.jspecify.annotations.Nullable;

/** Sends packets to the cable or back to the function, and hands on those that arrive. */
public final class Port {
    private static final int MAX_FRAME = 16 * 1024;

    private final Trace trace;
    private final Connector connector;
    private final EventQueues eqs;
    private final Vport vport;
    private final RoceAddresses addresses;
    private final RoceCodec codec = new RoceCodec();
    private final Packet decoded = new Packet();
    private final EthernetHeader header = new EthernetHeader().allocate();
    private RoceReceiver roce = (packet, looped) -> {};
    private @Nullable UnsafeBuffer traced;

    public Port(Engine engine, CommandTable commands, Connector connector, EventQueues eqs, long mac) {
        trace = engine.trace();
        this.connector = connector;
        this.eqs = eqs;
        vport = new Vport(commands, connector, mac);
        addresses = new RoceAddresses(commands);
        connector.serve(this);
    }

    public void receiveRoceWith(RoceReceiver receiver) {
        roce = receiver;
    }

    public RoceAddresses addresses() {
        return addresses;
    }

    /** The function's permanent address. */
    public long mac() {
        return vport.mac();
    }

    public boolean isRoceEnabled() {
        return vport.isRoceEnabled();
    }

    /** Counts a datagram that was dropped for its Q_Key. */
    public void countQkeyViolation() {
        vport.countQkeyViolation();
    }

    /** Sends a RoCE packet. One to the function's own address comes back alone, and a multicast also comes back. */
    public void transmit(Packet packet, boolean forceLoopback) {
        if (trace.wants(Topic.PACKET)) {
            trace.emit(new FrameSent(encode(packet)));
        }
        long destination = packet.route.destinationMac;
        boolean toSelf = forceLoopback || destination == packet.route.sourceMac || destination == vport.mac();
        WireSink cable = connector.cable();
        if (!toSelf && cable != null && connector.hasCarrier()) {
            cable.packet(packet);
        }
        if (toSelf || isGroup(destination)) {
            roce.receive(packet, true);
        }
    }

    void arrive(Packet packet) {
        if (trace.wants(Topic.PACKET)) {
            trace.emit(new FrameReceived(encode(packet)));
        }
        accept(packet);
    }

    void arrive(DirectBuffer buffer, int offset, int length) {
        if (trace.wants(Topic.PACKET)) {
            trace.emit(new FrameReceived(Bytes.copyOf(buffer, offset, length)));
        }
        if (codec.decode(buffer, offset, length, decoded) == RoceCodec.Result.OK) {
            accept(decoded);
        }
    }

    void linkChanged() {
        eqs.portChanged(connector.hasCarrier());
    }

    private void accept(Packet packet) {
        long destination = packet.route.destinationMac;
        if (isRoceEnabled() && (destination == vport.mac() || addresses.hasMac(destination) || isGroup(destination))) {
            roce.receive(packet, false);
        }
    }

    private boolean isGroup(long mac) {
        return header.dmac(mac).group();
    }

    private Bytes encode(Packet packet) {
        if (traced == null) {
            traced = new UnsafeBuffer(new byte[MAX_FRAME]);
        }
        return Bytes.copyOf(traced, 0, codec.encode(packet, traced, 0));
    }
}
