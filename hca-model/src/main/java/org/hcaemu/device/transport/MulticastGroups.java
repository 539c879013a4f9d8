package org.hcaemu.device.transport;

import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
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

    private static final int GID_BYTES = 16;

    /** By GID: buffers are equal if their bytes are. */
    private final Map<DirectBuffer, Qp[]> members = new HashMap<>();

    /** The key of a packet's look-up, which must allocate nothing. */
    private final UnsafeBuffer probe = new UnsafeBuffer(new byte[GID_BYTES]);

    private final ObjectTable<Qp> qps;
    private final Inventory inventory;

    MulticastGroups(ObjectTable<Qp> qps, Inventory inventory, CommandTable commands) {
        this.qps = qps;
        this.inventory = inventory;
        commands.add(AttachToMcgIn.OPCODE, this::attach);
        commands.add(DetachFromMcgIn.OPCODE, this::detach);
    }

    Qp[] membersOf(Route route) {
        probe.putLong(0, route.destinationGidHigh, ByteOrder.BIG_ENDIAN);
        probe.putLong(Long.BYTES, route.destinationGidLow, ByteOrder.BIG_ENDIAN);
        return members.getOrDefault(probe, NOBODY);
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
        DirectBuffer group = new UnsafeBuffer(in.getMulticastGid(new byte[GID_BYTES]));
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
        DirectBuffer group = new UnsafeBuffer(in.getMulticastGid(new byte[GID_BYTES]));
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
