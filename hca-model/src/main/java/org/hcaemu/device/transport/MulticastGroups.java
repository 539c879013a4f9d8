package org.hcaemu.device.transport;

import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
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
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.Route;

/** Which UD QPs receive each multicast GID. */
final class MulticastGroups {
    /** The destination QP of a multicast. */
    static final int QPN = 0xffffff;

    private static final int MEMBER_BYTES = 128;
    private static final int GID_BYTES = 16;

    /** The QPs of one GID, in the order in which they joined. */
    private static final class Group implements Endpoint {
        final DirectBuffer gid;
        final List<Qp> members = new ArrayList<>(1);

        Group(DirectBuffer gid) {
            this.gid = gid;
        }

        @Override
        public void receive(Packet packet, boolean looped) {
            for (int i = 0; i < members.size(); i++) {
                Qp member = members.get(i);
                if (!(looped && member.context.blockLbMc() && packet.sourceQp == member.number())) {
                    member.deliver(packet);
                }
            }
        }
    }

    /** By GID: buffers are equal if their bytes are. */
    private final Map<DirectBuffer, Group> groups = new HashMap<>();

    private final Map<Qp, Set<Group>> memberships = new HashMap<>();
    /** The key of a packet's look-up, which must allocate nothing. */
    private final UnsafeBuffer probe = new UnsafeBuffer(new byte[GID_BYTES]);

    private final Group nobody = new Group(probe);
    private final ObjectTable<Qp> qps;
    private final Inventory inventory;

    MulticastGroups(ObjectTable<Qp> qps, Inventory inventory, CommandTable commands) {
        this.qps = qps;
        this.inventory = inventory;
        commands.add(AttachToMcgIn.OPCODE, this::attach);
        commands.add(DetachFromMcgIn.OPCODE, this::detach);
    }

    /** The group that a packet is for. It may have no member. */
    Endpoint find(Route route) {
        probe.putLong(0, route.destinationGidHigh, ByteOrder.BIG_ENDIAN);
        probe.putLong(Long.BYTES, route.destinationGidLow, ByteOrder.BIG_ENDIAN);
        return groups.getOrDefault(probe, nobody);
    }

    void leaveAll(Qp qp) {
        Set<Group> joined = memberships.remove(qp);
        if (joined != null) {
            joined.forEach(group -> leave(group, qp));
        }
    }

    private void attach(Command command) {
        AttachToMcgIn in = command.input(new AttachToMcgIn());
        Qp qp = qps.target(command, in.qpn());
        CommandFailure.refuseIf(qp.service.type != ServiceType.UD, "multicast on a QP that is not UD");
        DirectBuffer gid = new UnsafeBuffer(in.getMulticastGid(new byte[GID_BYTES]));
        List<Qp> members = groups.getOrDefault(gid, nobody).members;
        if (members.contains(qp)) {
            return;
        }
        if (members.size() == Limits.QPS_PER_MULTICAST_GROUP
                || (members.isEmpty() && groups.size() == 1 << Limits.LOG_MULTICAST_GROUPS)) {
            throw CommandFailure.of(CommandStatus.LIM_ERR, "the group, or the table of groups, is full");
        }
        inventory.requireRoom(MEMBER_BYTES);
        inventory.charge(qp, MEMBER_BYTES);
        Group group = groups.computeIfAbsent(gid, Group::new);
        group.members.add(qp);
        memberships.computeIfAbsent(qp, member -> new HashSet<>()).add(group);
    }

    private void detach(Command command) {
        DetachFromMcgIn in = command.input(new DetachFromMcgIn());
        Qp qp = qps.target(command, in.qpn());
        Group group = groups.getOrDefault(new UnsafeBuffer(in.getMulticastGid(new byte[GID_BYTES])), nobody);
        Set<Group> joined = memberships.get(qp);
        if (joined == null || !joined.remove(group)) {
            throw CommandFailure.badParameter("QP 0x%x is not in the group", qp.number());
        }
        inventory.charge(qp, -MEMBER_BYTES);
        leave(group, qp);
    }

    private void leave(Group group, Qp qp) {
        group.members.remove(qp);
        if (group.members.isEmpty()) {
            groups.remove(group.gid);
        }
    }
}
