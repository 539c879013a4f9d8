package org.hcaemu.device.port;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Limits;
import org.hcaemu.prm.command.QueryRoceAddressIn;
import org.hcaemu.prm.command.QueryRoceAddressOut;
import org.hcaemu.prm.command.RoceAddress;
import org.hcaemu.prm.command.RoceL3Type;
import org.hcaemu.prm.command.RoceVersion;
import org.hcaemu.prm.command.SetRoceAddressIn;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/** The RoCE address table: the GIDs that the function sends from and answers to. */
public final class RoceAddresses {
    private record Entry(RoceAddress written, Route route) {}

    private final @Nullable Entry[] table = new Entry[Limits.ROCE_ADDRESSES];
    private Route[] inUse = {};
    /** Those of the entries, each once. */
    private long[] macs = {};

    RoceAddresses(CommandTable commands) {
        commands.add(SetRoceAddressIn.OPCODE, this::set);
        commands.add(QueryRoceAddressIn.OPCODE, this::query);
    }

    /** An entry's network, source addresses and VLAN, or null if it is not set. */
    public @Nullable Route source(int index) {
        Entry entry = index < table.length ? table[index] : null;
        return entry == null ? null : entry.route();
    }

    /** The entry that a packet is for. Failing that, any with its GID but another version or VLAN, or null. */
    public @Nullable Route entryFor(Route packet) {
        Route near = null;
        for (Route route : inUse) {
            if (route.sourceGidLow == packet.destinationGidLow && route.sourceGidHigh == packet.destinationGidHigh) {
                if (route.sharesNetworkWith(packet)) {
                    return route;
                }
                near = route;
            }
        }
        return near;
    }

    boolean hasMac(long mac) {
        for (long own : macs) {
            if (own == mac) {
                return true;
            }
        }
        return false;
    }

    private void set(Command command) {
        SetRoceAddressIn in = command.input(new SetRoceAddressIn());
        int index = in.roceAddressIndex();
        CommandFailure.requireRange("roce_address_index", index, 0, table.length - 1);
        CommandFailure.requireRange("vhca_port_num", in.vhcaPortNum(), 0, Port.NUMBER);
        RoceAddress address = in.roceAddress();
        if (RoceVersion.enumeration().find(address.roceVersion()) == null) {
            throw CommandFailure.badParameter("roce_version %d is not supported", address.roceVersion());
        }
        CommandFailure.requireRange("roce_l3_type", address.roceL3Type(), RoceL3Type.IPV4, RoceL3Type.IPV6);
        boolean cleared = address.sourceL3AddressQword(0) == 0 && address.sourceL3AddressQword(1) == 0;
        RoceAddress written = new RoceAddress().allocate().copy(address);
        table[index] = cleared ? null : new Entry(written, routeOf(address));
        List<Route> routes = new ArrayList<>();
        for (Entry entry : table) {
            if (entry != null) {
                routes.add(entry.route());
            }
        }
        inUse = routes.toArray(new Route[0]);
        macs = routes.stream()
                .mapToLong(route -> route.sourceAddress)
                .filter(mac -> mac != 0)
                .distinct()
                .toArray();
    }

    private static Route routeOf(RoceAddress address) {
        Route route = new Route();
        route.sourceAddress = address.sourceMac();
        route.vlanTag = address.vlanValid() ? address.vlanId() : Route.UNTAGGED;
        route.sourceGidHigh = address.sourceL3AddressQword(0);
        route.sourceGidLow = address.sourceL3AddressQword(1);
        if (address.roceVersion() == RoceVersion.V1) {
            route.network = Route.Network.GRH;
        } else if (address.roceL3Type() == RoceL3Type.IPV6) {
            route.network = Route.Network.IPV6;
        } else {
            route.sourceGidHigh = 0;
            route.sourceGidLow = Route.IPV4_MAPPED | Integer.toUnsignedLong((int) route.sourceGidLow);
        }
        return route;
    }

    private void query(Command command) {
        QueryRoceAddressIn in = command.input(new QueryRoceAddressIn());
        CommandFailure.requireRange("vhca_port_num", in.vhcaPortNum(), 0, Port.NUMBER);
        int index = in.roceAddressIndex();
        CommandFailure.requireRange("roce_address_index", index, 0, table.length - 1);
        RoceAddress out = command.output(new QueryRoceAddressOut()).roceAddress();
        Entry entry = table[index];
        if (entry != null) {
            out.copy(entry.written());
        }
    }
}
