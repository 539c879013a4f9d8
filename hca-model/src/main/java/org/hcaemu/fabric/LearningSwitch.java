package org.hcaemu.fabric;

import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.collections.Long2ObjectHashMap;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * Sends a frame to the port where its destination last spoke, or to all others if that is unknown or a group. VLAN tags
 * pass untouched.
 */
final class LearningSwitch extends Switch {
    /** A table of this many addresses is emptied and learned anew, so a flood of them has no lasting effect. */
    static final int TABLE_LIMIT = 1 << 16;

    private static final long NO_ADDRESS = -1;

    private final List<Outlet> sockets = new ArrayList<>();
    private final Long2ObjectHashMap<Socket> table = new Long2ObjectHashMap<>();
    private final EthernetHeader header = new EthernetHeader();
    private final EthernetHeader groupTest = new EthernetHeader().allocate();

    /** Counts changes of the table, so that each port knows whether its last look-up still holds. */
    private long version;

    @Override
    Socket addSocket(Cable cable) {
        Outlet socket = new Outlet(cable.downlink());
        sockets.add(socket);
        return socket;
    }

    void learn(long mac, Socket socket) {
        if (table.get(mac) != socket && !groupTest.dmac(mac).group()) {
            if (table.size() == TABLE_LIMIT) {
                table.clear();
            }
            table.put(mac, socket);
            version++;
        }
    }

    private final class Outlet extends Socket {
        private long lastSource = NO_ADDRESS;
        private long lastDestination = NO_ADDRESS;
        private long lastVersion;
        private @Nullable Socket lastWay;

        Outlet(Downlink egress) {
            super(egress);
        }

        @Override
        @Nullable
        Downlink linkTo(long destination) {
            Socket way = table.get(destination);
            return way == null ? null : way.egress;
        }

        /** Learns the source, and returns the destination's port if it is known. */
        private @Nullable Socket way(long source, long destination) {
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
            Socket way = way(packet.route.sourceAddress, packet.route.destinationAddress);
            if (way == null) {
                flood(packet);
            } else if (way != this) {
                way.egress.packet(packet);
            }
        }

        private void flood(Packet packet) {
            for (int i = 0; i < sockets.size(); i++) {
                if (sockets.get(i) != this) {
                    sockets.get(i).egress.packet(packet);
                }
            }
        }

        @Override
        public void frame(DirectBuffer buffer, int offset, int length) {
            if (length < EthernetHeader.SIZE) {
                return;
            }
            Socket way = way(header.wrap(buffer, offset).smac(), header.dmac());
            if (way == null) {
                flood(buffer, offset, length);
            } else if (way != this) {
                way.egress.frame(buffer, offset, length);
            }
        }

        private void flood(DirectBuffer buffer, int offset, int length) {
            for (int i = 0; i < sockets.size(); i++) {
                if (sockets.get(i) != this) {
                    sockets.get(i).egress.frame(buffer, offset, length);
                }
            }
        }
    }
}
