package org.hcaemu.device.transport;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.qp.AttachToMcgIn;
import org.hcaemu.prm.qp.DetachFromMcgIn;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.wire.Route;

/** Which UD QPs receive each multicast GID. */
final class MulticastGroups {
    /** The destination QP of a multicast. */
    static final int QPN = Wrapping.to24(-1);

    private static final int MEMBER_BYTES = 128;
    private static final Qp[] NOBODY = {};

    private record Group(long high, long low) {}

    private final Map<Group, Qp[]> members = new HashMap<>();

    private final ObjectTable<Qp> qps;
    private final Inventory inventory;

    MulticastGroups(ObjectTable<Qp> qps, Inventory inventory, CommandTable commands) {
        this.qps = qps;
        this.inventory = inventory;
        commands.add(AttachToMcgIn.OPCODE, this::attach);
        commands.add(DetachFromMcgIn.OPCODE, this::detach);
    }

    Qp[] membersOf(Route route) {
        return members.getOrDefault(new Group(route.destinationGidHigh, route.destinationGidLow), NOBODY);
    }

    void leaveAll(Qp qp) {
        if (qp.service == ServiceType.UD) {
            members.replaceAll((group, old) -> without(old, qp));
            members.values().removeIf(left -> left.length == 0);
        }
    }

    private void attach(Command command) {
        AttachToMcgIn in = command.input(new AttachToMcgIn());
        Qp qp = qps.target(command, in.qpn());
        CommandFailure.refuseIf(qp.service != ServiceType.UD, "multicast on a QP that is not UD");
        Group group = new Group(in.multicastGidQword(0), in.multicastGidQword(1));
        Qp[] old = members.getOrDefault(group, NOBODY);
        if (Arrays.asList(old).contains(qp)) {
            return;
        }
        if (old.length == Limits.QPS_PER_MULTICAST_GROUP || members.size() == 1 << Limits.LOG_MULTICAST_GROUPS) {
            throw CommandFailure.of(CommandStatus.LIM_ERR, "the group, or the table of groups, is full");
        }
        inventory.requireRoom(MEMBER_BYTES);
        inventory.charge(qp, MEMBER_BYTES);
        Qp[] more = Arrays.copyOf(old, old.length + 1);
        more[old.length] = qp;
        members.put(group, more);
    }

    private void detach(Command command) {
        DetachFromMcgIn in = command.input(new DetachFromMcgIn());
        Qp qp = qps.target(command, in.qpn());
        Group group = new Group(in.multicastGidQword(0), in.multicastGidQword(1));
        Qp[] old = members.getOrDefault(group, NOBODY);
        Qp[] left = without(old, qp);
        if (left.length == old.length) {
            throw CommandFailure.badParameter("QP 0x%x is not in the group", qp.number());
        }
        inventory.charge(qp, -MEMBER_BYTES);
        members.compute(group, (same, replaced) -> left.length == 0 ? null : left);
    }

    private static Qp[] without(Qp[] all, Qp qp) {
        return Arrays.stream(all).filter(member -> member != qp).toArray(Qp[]::new);
    }
}
