package org.hcaemu.device.port;

import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.command.CapabilityPages;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.register.MacControl;
import org.hcaemu.prm.register.MacControlFrame;
import org.hcaemu.prm.wire.EtherType;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.VlanTag;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameDropped;
import org.hcaemu.trace.FrameReceived;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.RoceCodec;
import org.hcaemu.wire.Route;
import org.hcaemu.wire.WireSink;
import org.jspecify.annotations.Nullable;

/** Sends packets and frames to the cable or back to the function, and hands on those that arrive. */
public final class Port {
    /** The longest frame, with its FCS, that the port can be set to carry. */
    public static final int MAX_MTU = 10_000;

    public static final int FCS_BYTES = 4;

    static final int NUMBER = 1;

    private static final long BROADCAST = 0xffff_ffff_ffffL;
    private static final long GROUP =
            new EthernetHeader().allocate().group(true).dmac();

    private final Trace trace;
    private final Connector connector;
    private final PortCounters counters;
    private final PhysicalLink link;
    private final Vport vport;
    private final VportCounters vportCounters;
    private final RoceAddresses addresses;
    private final RoceCodec codec = new RoceCodec();
    private final Packet decoded = new Packet();
    private final UnsafeBuffer encoded = new UnsafeBuffer(new byte[0]);
    private final EthernetHeader header = new EthernetHeader();
    private final MacControlFrame control = new MacControlFrame();
    private final VlanTag tag = new VlanTag();

    private final VlanTag routeTag = new VlanTag().allocate();
    private RoceReceiver roce = (packet, looped) -> {};
    private FrameReceiver frames = (buffer, offset, length) -> {};

    public Port(Engine engine, CommandTable commands, Connector connector, EventQueues eqs, long mac) {
        trace = engine.trace();
        this.connector = connector;
        counters = new PortCounters(engine.clock());
        link = new PhysicalLink(connector, eqs, counters);
        vport = new Vport(commands, link, mac);
        vportCounters = new VportCounters(commands);
        addresses = new RoceAddresses(commands);
        new Registers(commands, link, counters);
        connector.serve(this);
    }

    public static void advertise(CapabilityPages pages) {
        pages.general()
                .vportCounters(true)
                .vportCounterLocalLoopback(true)
                .nicReceiveSteeringDiscard(true)
                .disableLocalLbUc(true)
                .disableLocalLbMc(true)
                .logMaxCurrentUcList(Vport.LOG_UNICAST_ADDRESSES)
                .logMaxCurrentMcList(Vport.LOG_MULTICAST_ADDRESSES)
                .logMaxVlanList(Vport.LOG_VLANS);
    }

    public void receiveRoceWith(RoceReceiver receiver) {
        roce = receiver;
    }

    public void receiveFramesWith(FrameReceiver receiver) {
        frames = receiver;
    }

    public RoceAddresses addresses() {
        return addresses;
    }

    public VportCounters vportCounters() {
        return vportCounters;
    }

    /** The function's permanent address. */
    public long mac() {
        return vport.mac();
    }

    public boolean isRoceEnabled() {
        return vport.isRoceEnabled();
    }

    /** The {@link InlineMode} that the vport demands of all its SQs. */
    public int minInlineMode() {
        return vport.context.minWqeInlineMode();
    }

    /** Counts a datagram that was dropped for its Q_Key. */
    public void countQkeyViolation() {
        vport.countQkeyViolation();
    }

    /** Sends a RoCE packet. One to the function's own address comes back alone, and a multicast also comes back. */
    public void transmit(Packet packet, boolean forceLoopback) {
        if (trace.wants(Topic.PACKET)) {
            trace.emit(new FrameSent(Bytes.copyOf(encoded, 0, encode(packet))));
        }
        long destination = packet.route.destinationMac;
        int kind = kindOf(destination);
        int length = RoceCodec.frameLength(packet);
        boolean toSelf = forceLoopback || destination == packet.route.sourceMac || destination == vport.mac();
        vportCounters.roceSent.add(kind, length);
        WireSink cable = toSelf ? null : cableFor(priorityOf(packet), kind, length);
        if (cable != null) {
            cable.packet(packet);
        }
        if (toSelf || kind != Tally.UNICAST) {
            vportCounters.loopedBack.add(kind, length);
            vportCounters.roceReceived.add(kind, length);
            roce.receive(packet, true);
        }
    }

    /** Whether a frame of this length may be sent. If not, it is counted as lost. */
    public boolean admits(long length) {
        if (length + FCS_BYTES <= link.mtu()) {
            return true;
        }
        counters.sendErrors++;
        vportCounters.sendErrors.add(Tally.UNICAST, (int) Math.min(length, MAX_MTU));
        FrameDropped.emit(trace, FrameDropped.Reason.TOO_LONG, link.mtu());
        return false;
    }

    /** Sends a frame that the port {@link #admits}. Returns whether it also, or only, comes back to the function. */
    public boolean transmit(DirectBuffer frame, int length) {
        if (trace.wants(Topic.PACKET)) {
            trace.emit(new FrameSent(Bytes.copyOf(frame, 0, length)));
        }
        long destination = header.wrap(frame, 0).dmac();
        int kind = kindOf(destination);
        boolean loops = kind == Tally.UNICAST
                ? vport.hasUnicast(destination) && !vport.context.disableUcLocalLb()
                : !vport.context.disableMcLocalLb();
        vportCounters.framesSent.add(kind, length);
        WireSink cable = loops && kind == Tally.UNICAST ? null : cableFor(priorityOf(frame, 0, length), kind, length);
        if (cable != null) {
            cable.frame(frame, 0, length);
        }
        if (loops) {
            vportCounters.loopedBack.add(kind, length);
            vportCounters.framesReceived.add(kind, length);
        }
        return loops;
    }

    /** Counts a frame that leaves, and returns the cable if there is one to take it. */
    private @Nullable WireSink cableFor(int priority, int kind, int length) {
        if (!link.isUp()) {
            counters.discards++;
            FrameDropped.emit(trace, FrameDropped.Reason.LINK_DOWN, 0);
            return null;
        }
        counters.countSent(priority, kind, length);
        return connector.cable();
    }

    /** A packet that is not for the function's RoCE side is a frame like any other. */
    void arrive(Packet packet) {
        long destination = packet.route.destinationMac;
        if (!link.isUp() || !takesRoce(destination)) {
            arrive(encoded, 0, encode(packet));
            return;
        }
        if (trace.wants(Topic.PACKET)) {
            trace.emit(new FrameReceived(Bytes.copyOf(encoded, 0, encode(packet))));
        }
        accept(packet, RoceCodec.frameLength(packet));
    }

    void arrive(DirectBuffer buffer, int offset, int length) {
        if (!link.isUp()) {
            FrameDropped.emit(trace, FrameDropped.Reason.LINK_DOWN, 0);
            return;
        }
        if (trace.wants(Topic.PACKET)) {
            trace.emit(new FrameReceived(Bytes.copyOf(buffer, offset, length)));
        }
        if (length < EthernetHeader.SIZE) {
            counters.runts++;
            refuse(length, FrameDropped.Reason.TOO_SHORT, length);
            return;
        }
        long destination = header.wrap(buffer, offset).dmac();
        RoceCodec.Result result =
                takesRoce(destination) ? codec.decode(buffer, offset, length, decoded) : RoceCodec.Result.NOT_ROCE;
        if (result == RoceCodec.Result.OK) {
            accept(decoded, length);
        } else if (length + FCS_BYTES > link.mtu()) {
            counters.giants++;
            refuse(length, FrameDropped.Reason.TOO_LONG, link.mtu());
        } else {
            counters.countReceived(priorityOf(buffer, offset, length), kindOf(destination), length);
            if (result != RoceCodec.Result.NOT_ROCE) {
                vportCounters.countReceiveError(length);
                FrameDropped.emit(trace, FrameDropped.Reason.DAMAGED_ROCE, 0);
            } else if (!isForThePort(buffer, offset, length)) {
                vportCounters.framesReceived.add(kindOf(destination), length);
                frames.receive(buffer, offset, length);
            }
        }
    }

    void linkChanged() {
        link.update();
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
        counters.pauses += control.opcode() == MacControl.PAUSE ? 1 : 0;
        return true;
    }

    private boolean takesRoce(long destination) {
        return isRoceEnabled()
                && (destination == vport.mac()
                        || addresses.hasMac(destination)
                        || kindOf(destination) != Tally.UNICAST);
    }

    private void accept(Packet packet, int length) {
        int kind = kindOf(packet.route.destinationMac);
        counters.countReceived(priorityOf(packet), kind, length);
        vportCounters.roceReceived.add(kind, length);
        roce.receive(packet, false);
    }

    private static int kindOf(long destination) {
        if ((destination & GROUP) == 0) {
            return Tally.UNICAST;
        }
        return destination == BROADCAST ? Tally.BROADCAST : Tally.MULTICAST;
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

    /** Leaves the packet's bytes in {@link #encoded}, and returns their number. */
    private int encode(Packet packet) {
        int length = RoceCodec.frameLength(packet);
        if (encoded.capacity() < length) {
            encoded.wrap(new byte[Math.max(length, MAX_MTU)]);
        }
        return codec.encode(packet, encoded, 0);
    }
}
