package org.hcaemu.fabric;

import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.prm.eq.PortChange;
import org.hcaemu.prm.wire.PortState;
import org.hcaemu.subnet.Mads;
import org.hcaemu.subnet.ManagedPort;
import org.hcaemu.trace.PacketUnrouted;
import org.hcaemu.trace.Topic;
import org.hcaemu.wire.Lids;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;
import org.jspecify.annotations.Nullable;

/** An InfiniBand switch. It learns nothing: until a manager has set it up, only SMPs on directed routes pass. */
final class SubnetSwitch extends Switch {
    /** A table's entry has 8 bits, of which 0 is the switch itself and 255 is no port. */
    static final int MOST_PORTS = 254;

    final ForwardingTables tables = new ForwardingTables();
    final SwitchAgent agent;

    private final List<Outlet> outlets = new ArrayList<>();
    private final PacketCodec codec = new PacketCodec();
    private final Packet decoded = new Packet();

    SubnetSwitch(Timetable timetable) {
        agent = new SwitchAgent(this, timetable);
    }

    @Override
    Socket addSocket(Cable cable) {
        if (outlets.size() == MOST_PORTS) {
            throw new IllegalArgumentException("an InfiniBand switch has at most " + MOST_PORTS + " ports");
        }
        Outlet outlet = new Outlet(cable, outlets.size() + 1);
        outlets.add(outlet);
        return outlet;
    }

    int portCount() {
        return outlets.size();
    }

    /** A port by its number, from 1. */
    @Nullable
    Outlet outlet(int number) {
        return number >= 1 && number <= outlets.size() ? outlets.get(number - 1) : null;
    }

    /** Sends a packet out of a port, if there is one that is in a state to carry it. */
    boolean send(int number, Packet packet) {
        Outlet outlet = outlet(number);
        return outlet != null && outlet.send(packet);
    }

    /** One of the outer ports. */
    final class Outlet extends Socket implements ManagedPort.Owner {
        final ManagedPort port = new ManagedPort(this, 0);
        final SwitchMeter meter = new SwitchMeter();

        private final Cable cable;
        private final int number;
        private boolean carrier = true;
        private boolean signal;
        private boolean disabled;

        Outlet(Cable cable, int number) {
            super(cable.downlink());
            this.cable = cable;
            this.number = number;
        }

        @Override
        void carrier(boolean up) {
            carrier = up;
            port.link(carrier && signal);
        }

        @Override
        public void signal(boolean on) {
            signal = on;
            port.link(carrier && signal);
        }

        @Override
        public void onChange(int change) {
            meter.linkDowns += change == PortChange.DOWN ? 1 : 0;
            if (change == PortChange.DOWN || change == PortChange.INITIALIZED) {
                agent.onLinkChanged();
            }
        }

        @Override
        public void enableLink(boolean on) {
            if (disabled == on) {
                disabled = !on;
                cable.disable(disabled);
            }
        }

        @Override
        @Nullable
        Downlink linkTo(long destination) {
            Outlet way = outlet(tables.portOf(destination));
            return way != null ? way.egress : Lids.isMulticast(destination) ? null : egress;
        }

        @Override
        public void frame(DirectBuffer buffer, int offset, int length) {
            if (codec.decode(LinkLayer.INFINIBAND, buffer, offset, length, decoded) == PacketCodec.Result.OK) {
                packet(decoded);
            } else {
                meter.damaged++;
            }
        }

        @Override
        public void packet(Packet packet) {
            long lid = packet.route.destinationAddress;
            meter.countReceived(packet);
            if (port.state() < (Mads.isSmp(packet) ? PortState.INIT : PortState.ARMED)) {
                drop(packet, true);
            } else if (lid == Lids.PERMISSIVE || agent.endPort().hasLid(lid)) {
                agent.receive(packet, number);
            } else if (Lids.isMulticast(lid)) {
                multicast(packet, lid);
            } else if (!SubnetSwitch.this.send(tables.portOf(lid), packet)) {
                drop(packet, tables.everRouted(lid));
            }
        }

        private void multicast(Packet packet, long lid) {
            for (int other = 1; other <= outlets.size(); other++) {
                if (other != number && tables.isMember(lid, other)) {
                    SubnetSwitch.this.send(other, packet);
                }
            }
        }

        private void drop(Packet packet, boolean everRouted) {
            meter.unrouted += 1 + packet.followers;
            if (cable.trace().wants(Topic.FAULT)) {
                int lid = (int) packet.route.destinationAddress;
                cable.trace().emit(new PacketUnrouted(lid, packet.destinationQp, packet.opcode, everRouted));
            }
        }

        private boolean send(Packet packet) {
            if (port.state() < (Mads.isSmp(packet) ? PortState.INIT : PortState.ACTIVE)) {
                meter.discarded += 1 + packet.followers;
                return false;
            }
            meter.countSent(packet);
            egress.packet(packet);
            return true;
        }
    }
}
