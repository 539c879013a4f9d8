package org.hcaemu.device.port;

import java.util.Objects;
import org.agrona.DirectBuffer;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Scheduler;
import org.hcaemu.prm.register.MacControl;
import org.hcaemu.prm.register.MacControlFrame;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.VlanTag;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameDropped;
import org.hcaemu.trace.FrameReceived;
import org.hcaemu.trace.PacketTooLong;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.hcaemu.wire.PortMtu;
import org.hcaemu.wire.Route;
import org.hcaemu.wire.WirePort;
import org.hcaemu.wire.WireSink;
import org.jspecify.annotations.Nullable;

/** The adapter's physical port. It counts what crosses its cable, and hands what arrives to the function's vport. */
public final class Port implements WirePort {
    /** The longest frame, with its FCS, that the port can be set to carry. */
    public static final int MAX_MTU = 10_000;

    public static final int FCS_BYTES = 4;
    static final int NUMBER = 1;

    final Egress egress;
    final LinkLayer layer;
    boolean takesTrains = true;

    private final Trace trace;
    private final NanoClock clock;
    private final PacketCodec codec = new PacketCodec();
    /** An arriving frame, as a packet. */
    private final Packet decoded = new Packet();
    /** An arriving packet that is not for RoCE here, as a frame. */
    private final ExpandableArrayBuffer encoded = new ExpandableArrayBuffer();

    private final EthernetHeader header = new EthernetHeader();
    private final MacControlFrame control = new MacControlFrame();
    private final VlanTag tag = new VlanTag();
    private final VlanTag routeTag = new VlanTag().allocate();
    private PortCounters counters;
    private final Scheduler scheduler;
    private PhysicalLink link;
    private PhyLoopback loopback;
    private @Nullable Registers registers;
    private @Nullable WireSink cable;
    private @Nullable Vport vport;
    private boolean carrier = true;

    public Port(Engine engine, LinkLayer layer) {
        this.layer = layer;
        trace = engine.trace();
        clock = engine.clock();
        egress = new Egress(engine);
        scheduler = engine.scheduler();
        loopback = new PhyLoopback(this, scheduler);
        counters = new PortCounters(clock);
        link = new PhysicalLink(this, counters);
    }

    /** Serves a function that starts afresh. It is the only one, so the port's settings and counters start with it. */
    void serve(Vport fresh, CommandTable commands) {
        if (vport != null) {
            counters = new PortCounters(clock);
            link = new PhysicalLink(this, counters);
            loopback = new PhyLoopback(this, scheduler);
            egress.clear();
        }
        vport = fresh;
        registers = new Registers(commands, link, counters, loopback);
        if (layer == LinkLayer.ETHERNET) {
            registers.addEthernet(link);
        }
        signal();
    }

    /** The function has been started, which is when an InfiniBand link trains. */
    public void start() {
        if (layer == LinkLayer.INFINIBAND) {
            link.enable(true);
        }
    }

    void enable(boolean on) {
        link.enable(on);
    }

    /** Tells the other end whether the port is enabled. */
    void signal() {
        if (cable != null) {
            cable.signal(link.isEnabled());
        }
    }

    PortCounters counters() {
        return counters;
    }

    /** The registers of the function that is being served. */
    public Registers registers() {
        return Objects.requireNonNull(registers);
    }

    boolean loopsBack() {
        return loopback.isOn();
    }

    void enableVport(boolean on) {
        link.enableVport(on);
    }

    /** On InfiniBand, its state and its LID in words, and else empty. */
    public String describeSubnet() {
        return vport().describeSubnet();
    }

    public boolean hasCarrier() {
        return carrier;
    }

    boolean isUp() {
        return link.isUp();
    }

    void linkChanged() {
        vport().linkChanged(link.isUp());
    }

    @Override
    public void plug(WireSink plugged) {
        cable = plugged;
        signal();
    }

    @Override
    public void carrier(boolean up) {
        if (carrier != up) {
            carrier = up;
            egress.interrupt();
            link.update();
        }
    }

    /** Whether a frame of this length may be sent. If not, it is counted as lost. */
    boolean carries(long length) {
        if (length + FCS_BYTES <= link.mtu()) {
            return true;
        }
        counters.sendErrors++;
        FrameDropped.emit(trace, FrameDropped.Reason.TOO_LONG, link.mtu());
        return false;
    }

    /** Whether a packet, whose frame has this length, fits the MTU. If not, it is counted as lost. */
    boolean carries(Packet packet, int length, boolean inbound) {
        if (length + FCS_BYTES <= link.mtu()) {
            return true;
        }
        if (inbound) {
            counters.giants++;
            counters.badOctets += length + FCS_BYTES;
        } else {
            counters.sendErrors++;
        }
        if (trace.wants(Topic.FAULT)) {
            trace.emit(new PacketTooLong(
                    inbound, packet.destinationQp, packet.opcode, length + FCS_BYTES, link.mtu(), activeMtu()));
        }
        return false;
    }

    int activeMtu() {
        return PortMtu.activeMtu(link.mtu());
    }

    long bytesInFlightTo(long destination) {
        return cable == null ? 0 : cable.roundTripBytes(destination);
    }

    /** While no sender waits for its turn, as many packets of a path MTU as the cable takes at once. */
    int longestTrainTo(long destination, int mtu) {
        boolean clear = takesTrains && link.isUp() && !loopback.isOn() && !egress.hasLine();
        return clear && cable != null ? cable.longestTrain(destination, mtu) : 1;
    }

    @Override
    public int longestTrain(long destination, int length) {
        return takesTrains ? Packet.LONGEST_TRAIN : 1;
    }

    /** Returns the time by which the packet will have left, or 0 if it has. */
    long transmit(Packet packet, int kind, int length) {
        WireSink way = cableFor(priorityOf(packet), kind, length, packet.count());
        if (way == null) {
            return 0;
        }
        way.packet(packet);
        long left = way.freeAt();
        egress.busyUntil(left);
        return left;
    }

    void transmit(DirectBuffer frame, int kind, int length) {
        WireSink way = cableFor(priorityOf(frame, 0, length), kind, length, 1);
        if (way != null) {
            way.frame(frame, 0, length);
            egress.busyUntil(way.freeAt());
        }
    }

    /** Counts frames that leave, and returns the cable if there is one to take them. */
    private @Nullable WireSink cableFor(int priority, int kind, int length, int frames) {
        if (!link.isUp()) {
            counters.discards++;
            FrameDropped.emit(trace, FrameDropped.Reason.LINK_DOWN, 0);
            return null;
        }
        counters.countSent(priority, kind, length, frames);
        return loopback.isOn() ? loopback : cable;
    }

    /** A packet that is not for the function's RoCE side is a frame like any other. */
    @Override
    public void packet(Packet packet) {
        int length = Tally.lengthOf(packet);
        boolean taken = link.isUp() && !loopback.isOn() && vport().routing().takes(packet.route.destinationAddress);
        if (packet.followers > 0 && (!taken || length + FCS_BYTES > link.mtu() || trace.wants(Topic.PACKET))) {
            packet.split(this::packet);
            return;
        }
        if (!taken) {
            frame(encoded, 0, codec.encode(packet, encoded, 0));
            return;
        }
        if (trace.wants(Topic.PACKET)) {
            trace.emit(new FrameReceived(Bytes.copyOf(codec.toFrame(packet)), layer));
        }
        accept(packet, length);
    }

    @Override
    public void frame(DirectBuffer buffer, int offset, int length) {
        if (carrier && !loopback.isOn()) {
            arrive(buffer, offset, length);
        }
    }

    void arrive(DirectBuffer buffer, int offset, int length) {
        if (!link.isUp()) {
            FrameDropped.emit(trace, FrameDropped.Reason.LINK_DOWN, 0);
            return;
        }
        if (trace.wants(Topic.PACKET)) {
            trace.emit(new FrameReceived(Bytes.copyOf(buffer, offset, length), layer));
        }
        if (layer == LinkLayer.ETHERNET) {
            takeFrame(buffer, offset, length);
        } else if (codec.decode(layer, buffer, offset, length, decoded) == PacketCodec.Result.OK) {
            accept(decoded, Tally.lengthOf(decoded));
        } else {
            counters.damaged++;
            FrameDropped.emit(trace, FrameDropped.Reason.DAMAGED_PACKET, 0);
        }
    }

    private void takeFrame(DirectBuffer buffer, int offset, int length) {
        if (length < EthernetHeader.SIZE) {
            counters.runts++;
            refuse(length, FrameDropped.Reason.TOO_SHORT, length);
            return;
        }
        long destination = header.wrap(buffer, offset).dmac();
        PacketCodec.Result result = vport().routing().takes(destination)
                ? codec.decode(buffer, offset, length, decoded)
                : PacketCodec.Result.NOT_ROCE;
        if (result == PacketCodec.Result.OK) {
            accept(decoded, length);
        } else if (length + FCS_BYTES > link.mtu()) {
            counters.giants++;
            refuse(length, FrameDropped.Reason.TOO_LONG, link.mtu());
        } else {
            counters.countReceived(priorityOf(buffer, offset, length), Tally.kindOf(destination), length, 1);
            if (result != PacketCodec.Result.NOT_ROCE) {
                vport().counters().countReceiveError(length);
                FrameDropped.emit(trace, FrameDropped.Reason.DAMAGED_ROCE, 0);
            } else if (!isForThePort(buffer, offset, length)) {
                vport().receive(buffer, offset, length, Tally.kindOf(destination));
            }
        }
    }

    private void accept(Packet packet, int length) {
        if (!carries(packet, length, true)) {
            return;
        }
        int kind = Tally.kindOf(packet.route);
        counters.countReceived(priorityOf(packet), kind, length, packet.count());
        vport().receive(packet, kind, length, false);
    }

    private void refuse(int length, FrameDropped.Reason reason, int value) {
        counters.badOctets += length + FCS_BYTES;
        FrameDropped.emit(trace, reason, value);
    }

    private boolean isForThePort(DirectBuffer buffer, int offset, int length) {
        if (length < MacControlFrame.SIZE || control.wrap(buffer, offset).ethertype() != MacControl.MAC_CONTROL) {
            return false;
        }
        counters.controlFrames++;
        if (control.opcode() == MacControl.PAUSE) {
            counters.pauses++;
            if (link.obeysPause()) {
                egress.pause(link.nanosOfPause(control.pauseTime()));
            }
        }
        return true;
    }

    private int priorityOf(Packet packet) {
        return packet.route.vlanTag == Route.UNTAGGED
                ? 0
                : routeTag.tci(packet.route.vlanTag).pcp();
    }

    private int priorityOf(DirectBuffer frame, int offset, int length) {
        boolean tagged = length >= EthernetHeader.SIZE + VlanTag.SIZE
                && header.wrap(frame, offset).ethertype() == EtherType.VLAN;
        return tagged ? tag.wrap(frame, offset + EthernetHeader.SIZE).pcp() : 0;
    }

    private Vport vport() {
        return Objects.requireNonNull(vport);
    }
}
