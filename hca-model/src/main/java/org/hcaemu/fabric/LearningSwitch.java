package org.hcaemu.fabric;

import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.collections.Long2ObjectHashMap;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.WireSink;
import org.jspecify.annotations.Nullable;

/**
 * Sends a frame to the port where its destination last spoke, or to all others if that is unknown or a group. VLAN tags
 * pass untouched. It takes no time and holds nothing: queues belong to the links.
 */
final class LearningSwitch {
    /** A table of this many addresses is emptied and learned anew, so a flood of them has no lasting effect. */
    static final int TABLE_LIMIT = 1 << 16;

    private static final long NO_ADDRESS = -1;

    private final List<Port> ports = new ArrayList<>();
    private final Long2ObjectHashMap<Port> table = new Long2ObjectHashMap<>();
    private final EthernetHeader header = new EthernetHeader();
    private final EthernetHeader groupTest = new EthernetHeader().allocate();

    /** Counts changes of the table, so that each port knows whether its last look-up still holds. */
    private long version;

    /** Adds a port that sends into {@code egress}, and returns its way in. */
    Port addPort(WireSink egress) {
        Port port = new Port(egress);
        ports.add(port);
        return port;
    }

    void learn(long mac, Port port) {
        if (table.get(mac) != port && !groupTest.dmac(mac).group()) {
            if (table.size() == TABLE_LIMIT) {
                table.clear();
            }
            table.put(mac, port);
            version++;
        }
    }

    /** Takes what one link brings to the switch. */
    final class Port implements WireSink {
        private WireSink egress;

        private long lastSource = NO_ADDRESS;
        private long lastDestination = NO_ADDRESS;
        private long lastVersion;
        private @Nullable Port lastWay;

        Port(WireSink egress) {
            this.egress = egress;
        }

        /** Sends all that leaves the switch here to this sink from now on. */
        void plug(WireSink cable) {
            egress = cable;
        }

        /** Learns the source, and returns the destination's port if it is known. */
        private @Nullable Port way(long source, long destination) {
            if (source != lastSource || destination != lastDestination || version != lastVersion) {
                learn(source, this);
                lastSource = source;
                lastDestination = destination;
                lastVersion = version;
                lastWay = table.get(destination);
            }
            return lastWay;
        }

        @Override
        public void packet(Packet packet) {
            Port way = way(packet.route.sourceMac, packet.route.destinationMac);
            if (way == null) {
                flood(packet);
            } else if (way != this) {
                way.egress.packet(packet);
            }
        }

        private void flood(Packet packet) {
            for (int i = 0; i < ports.size(); i++) {
                if (ports.get(i) != this) {
                    ports.get(i).egress.packet(packet);
                }
            }
        }

        @Override
        public void frame(DirectBuffer buffer, int offset, int length) {
            if (length < EthernetHeader.SIZE) {
                return;
            }
            Port way = way(header.wrap(buffer, offset).smac(), header.dmac());
            if (way == null) {
                flood(buffer, offset, length);
            } else if (way != this) {
                way.egress.frame(buffer, offset, length);
            }
        }

        private void flood(DirectBuffer buffer, int offset, int length) {
            for (int i = 0; i < ports.size(); i++) {
                if (ports.get(i) != this) {
                    ports.get(i).egress.frame(buffer, offset, length);
                }
            }
        }
    }
}
