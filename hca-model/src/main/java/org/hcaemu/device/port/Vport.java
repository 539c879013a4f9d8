package org.hcaemu.device.port;

import org.agrona.DirectBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.device.command.CapabilityPages;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.prm.command.QueryHcaVportPkeyIn;
import org.hcaemu.prm.eq.PortChange;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.register.MadIfcIn;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.PortState;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.PortMtu;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/** A function's share of the port: sends its packets and frames out or back to itself, and hands on what is for it. */
public final class Vport {
    final MadInterface mads;

    private final Trace trace;
    private final Port port;
    private final Egress egress;
    private final EventQueues eqs;
    private final VportSettings settings;
    private final VportCounters counters;
    private final Routing routing;

    /** Only an InfiniBand port has one. */
    private final @Nullable PortAgent agent;

    private final PacketCodec codec = new PacketCodec();
    /** What is left of a train that is arriving. */
    private final Packet arriving = new Packet();

    private final EthernetHeader header = new EthernetHeader();
    private PacketReceiver transport = (packet, looped) -> {};
    private FrameReceiver frames = (buffer, offset, length) -> {};

    public Vport(Engine engine, CommandTable commands, Port port, EventQueues eqs, long mac) {
        trace = engine.trace();
        this.port = port;
        this.eqs = eqs;
        egress = port.egress;
        settings = new VportSettings(commands, port, mac);
        counters = new VportCounters(commands);
        port.serve(this, commands);
        if (port.layer == LinkLayer.ETHERNET) {
            agent = null;
            routing = new RoceRouting(commands, settings);
        } else {
            agent = new PortAgent(engine, commands, this, port, eqs, settings.context.nodeGuid());
            routing = new SubnetRouting(trace, agent);
            InfinibandRegisters.addTo(port.registers(), this, agent.endPort());
        }
        mads = new MadInterface(counters, port, agent);
        commands.add(MadIfcIn.OPCODE, mads::answer);
        commands.add(QueryHcaVportPkeyIn.OPCODE, command -> VportSettings.queryPkey(command, routing));
    }

    public static void advertise(CapabilityPages pages) {
        pages.general()
                .nicReceiveSteeringDiscard(true)
                .disableLocalLbUc(true)
                .disableLocalLbMc(true)
                .logMaxCurrentUcList(VportSettings.LOG_UNICAST_ADDRESSES)
                .logMaxCurrentMcList(VportSettings.LOG_MULTICAST_ADDRESSES)
                .logMaxVlanList(VportSettings.LOG_VLANS);
    }

    public void receivePacketsWith(PacketReceiver receiver) {
        transport = receiver;
    }

    public void receiveFramesWith(FrameReceiver receiver) {
        frames = receiver;
    }

    public Routing routing() {
        return routing;
    }

    public VportCounters counters() {
        return counters;
    }

    /** The function's permanent address. */
    public long mac() {
        return settings.mac();
    }

    /** The {@link InlineMode} that the vport demands of all its SQs. */
    public int minInlineMode() {
        return settings.context.minWqeInlineMode();
    }

    /** The largest path MTU that the port carries. */
    public int activeMtu() {
        return agent == null
                ? port.activeMtu()
                : 1 << PortMtu.logOf(agent.endPort().info.neighborMtu());
    }

    /** Whether the link takes a packet or frame now. */
    public boolean hasRoom() {
        return egress.hasRoom();
    }

    /** Has a task, which found no room, run in its turn. One that has only an acknowledgement to send goes first. */
    public void awaitRoom(Task sender, boolean acknowledges) {
        egress.await(sender, acknowledges);
    }

    /** The bytes that must be on their way to an address, for the links to be kept busy. */
    public long roundTripBytes(Route route) {
        return port.bytesInFlightTo(route.destinationAddress);
    }

    /** How many packets of a path MTU may go on a route as one train now. */
    public int longestTrain(Route route, boolean forceLoopback, int mtu) {
        if (!forceLoopback && (mtu > activeMtu() || Tally.kindOf(route) != Tally.UNICAST)) {
            return 1;
        }
        return forceLoopback || loopsBack(route)
                ? Packet.LONGEST_TRAIN
                : port.longestTrainTo(route.destinationAddress, mtu);
    }

    /** No train crosses the cable any more, either way, as one could keep an answer waiting for too long. */
    public void refuseTrains() {
        port.takesTrains = false;
    }

    /** Whether packets of this route come back to the function, and never reach the link. */
    public boolean loopsBack(Route route) {
        return routing.loopsBack(route);
    }

    /**
     * Sends a packet. One to the function itself comes back alone, and a multicast also comes back. Returns the
     * time by which it will have left, or 0 if it has.
     */
    public long transmit(Packet packet, boolean forceLoopback) {
        if (!routing.release(packet) && !forceLoopback) {
            port.counters().discards += packet.count();
            return 0;
        }
        if (trace.wants(Topic.PACKET)) {
            packet.split(each -> trace.emit(new FrameSent(Bytes.copyOf(codec.toFrame(each)), port.layer)));
        }
        int kind = Tally.kindOf(packet.route);
        int length = Tally.lengthOf(packet);
        if (!forceLoopback && !port.carries(packet, length, false)) {
            counters.sendErrors.add(Tally.UNICAST, length, packet.count());
            return 0;
        }
        boolean toSelf = forceLoopback || loopsBack(packet.route);
        int count = packet.count();
        counters.packetsSent.add(kind, length, count);
        long left = toSelf ? 0 : port.transmit(packet, kind, length);
        if (toSelf || kind != Tally.UNICAST) {
            counters.loopedBack.add(kind, length, count);
            receive(packet, kind, length, true);
        }
        return left;
    }

    /** Whether a frame of this length may be sent. If not, it is counted as lost. */
    public boolean carries(long length) {
        if (port.carries(length)) {
            return true;
        }
        counters.sendErrors.add(Tally.UNICAST, (int) Math.min(length, Port.MAX_MTU), 1);
        return false;
    }

    /** Sends a frame that the port {@link #carries}. Returns whether it also, or only, comes back to the function. */
    public boolean transmit(DirectBuffer frame, int length) {
        if (trace.wants(Topic.PACKET)) {
            trace.emit(new FrameSent(Bytes.copyOf(frame, 0, length)));
        }
        long destination = header.wrap(frame, 0).dmac();
        int kind = Tally.kindOf(destination);
        boolean loops = kind == Tally.UNICAST
                ? settings.hasUnicast(destination) && !settings.context.disableUcLocalLb()
                : !settings.context.disableMcLocalLb();
        counters.framesSent.add(kind, length, 1);
        if (!loops || kind != Tally.UNICAST) {
            port.transmit(frame, kind, length);
        }
        if (loops) {
            counters.loopedBack.add(kind, length, 1);
            counters.framesReceived.add(kind, length, 1);
        }
        return loops;
    }

    void receive(Packet packet, int kind, int length, boolean looped) {
        counters.packetsReceived.add(kind, length, packet.count());
        if (packet.followers == 0) {
            deliver(packet, looped);
            return;
        }
        for (deliver(arriving.copyTrain(packet), looped); arriving.followers > 0; deliver(arriving, looped)) {
            arriving.skip(1);
        }
    }

    /** Whoever takes a packet may take its followers too, and {@link Packet#skip} them. */
    private void deliver(Packet packet, boolean looped) {
        if (routing.admit(packet, looped)) {
            transport.receive(packet, looped);
        }
    }

    void receive(DirectBuffer buffer, int offset, int length, int kind) {
        counters.framesReceived.add(kind, length, 1);
        frames.receive(buffer, offset, length);
    }

    String describeSubnet() {
        return agent == null
                ? ""
                : PortState.nameOf(agent.endPort().state()) + " at LID "
                        + agent.endPort().lid();
    }

    void linkChanged(boolean up) {
        if (agent == null) {
            eqs.portChanged(up ? PortChange.ACTIVE : PortChange.DOWN);
        } else {
            agent.endPort().link(up);
        }
    }
}
