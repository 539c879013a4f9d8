package org.hcaemu.device.port;

import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.qp.AddressPath;
import org.hcaemu.prm.wire.PortState;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.subnet.Agent;
import org.hcaemu.subnet.Mads;
import org.hcaemu.subnet.ManagedPort;
import org.hcaemu.subnet.Partitions;
import org.hcaemu.trace.FrameDropped;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.Lids;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/**
 * Routes on InfiniBand. A route's source holds only the path bits until its packet leaves, as the manager may give the
 * port another LID at any time.
 */
final class SubnetRouting extends Routing {
    private static final int FORCE_LOOPBACK = 0x80;
    private static final Mismatch OTHER_PEER = new Mismatch(Reason.WRONG_PEER, 0, 0);
    private static final Mismatch OTHER_GID = new Mismatch(Reason.WRONG_GID, 0, 0);

    private final Trace trace;
    private final PortAgent agent;
    private final ManagedPort port;

    SubnetRouting(Trace trace, PortAgent agent) {
        this.trace = trace;
        this.agent = agent;
        port = agent.endPort();
    }

    @Override
    public Partitions partitions() {
        return agent.partitions;
    }

    @Override
    public int partitionCount() {
        return Partitions.SIZE;
    }

    @Override
    public Route of(AddressPath path, int qpn) {
        Route route = new Route().local(path.mlid(), path.fl() ? port.lid() : path.rlid(), path.sl());
        if (path.grh()
                && !path.fl()
                && !globalise(route, path.srcAddrIndex(), path.rgidRipQword(0), path.rgidRipQword(1))) {
            throw CommandFailure.badParameter(noGid(path.srcAddrIndex()));
        }
        route.trafficClass = path.tclass();
        route.flowLabel = path.flowLabel();
        route.hopLimit = path.hopLimit();
        return route;
    }

    @Override
    public @Nullable String fill(Route route, AddressVector vector, int qpn) {
        if (!vector.ext() || (vector.flMlid() & FORCE_LOOPBACK) != 0) {
            return "an address vector needs ext set, and may not force loopback";
        }
        route.local(vector.flMlid(), vector.rlid(), vector.sl());
        route.trafficClass = vector.tclass();
        route.flowLabel = vector.flowLabel();
        route.hopLimit = vector.hopLimit();
        return !vector.grh() || globalise(route, vector.srcAddrIndex(), vector.rgidQword(0), vector.rgidQword(1))
                ? null
                : noGid(vector.srcAddrIndex());
    }

    private boolean globalise(Route route, int index, long gidHigh, long gidLow) {
        route.network = Route.Network.GLOBAL;
        route.sourceGidHigh = port.info.gidPrefix();
        route.sourceGidLow = index < Agent.GUIDS ? agent.guid(index) : 0;
        route.destinationGidHigh = gidHigh;
        route.destinationGidLow = gidLow;
        return route.sourceGidLow != 0;
    }

    private static String noGid(int index) {
        return "src_addr_index " + index + " is not set in the port's table of GIDs";
    }

    @Override
    public Mismatch explain(Route own, Route arrived) {
        if (arrived.sourceAddress != own.destinationAddress) {
            return new Mismatch(Reason.WRONG_LID, arrived.sourceAddress, own.destinationAddress);
        }
        if (arrived.network != own.network) {
            return new Mismatch(Reason.WRONG_GRH, hasGrh(arrived) ? 1 : 0, hasGrh(own) ? 1 : 0);
        }
        return checkDestination(arrived) == null ? OTHER_PEER : OTHER_GID;
    }

    /** The link-local prefix is valid beside the manager's. */
    @Override
    public @Nullable Mismatch checkDestination(Route arrived) {
        if (!hasGrh(arrived)) {
            return null;
        }
        long prefix = arrived.destinationGidHigh;
        for (int i = 0; i < Agent.GUIDS && (prefix == port.info.gidPrefix() || prefix == ManagedPort.LINK_LOCAL); i++) {
            if (agent.guid(i) == arrived.destinationGidLow && agent.guid(i) != 0) {
                return null;
            }
        }
        return OTHER_GID;
    }

    @Override
    public @Nullable Mismatch checkTarget(Route own, Route arrived) {
        return checkDestination(arrived);
    }

    /** A target answers as it was addressed. */
    @Override
    public Route back(Route own, Route arrived) {
        Route route = super.back(own, arrived);
        route.network = arrived.network;
        route.serviceLevel = arrived.serviceLevel;
        route.sourceAddress = arrived.destinationAddress;
        route.sourceGidHigh = arrived.destinationGidHigh;
        route.sourceGidLow = arrived.destinationGidLow;
        return route;
    }

    @Override
    public void describe(Cqe cqe, Route from, boolean datagram) {
        cqe.slid((int) from.sourceAddress)
                .sl(from.serviceLevel)
                .mlPath(port.hasLid(from.destinationAddress) ? (int) from.destinationAddress - port.lid() : 0)
                .grh(datagram && hasGrh(from) ? 1 : 0);
    }

    @Override
    public void countQkeyViolation() {
        port.info.qKeyViolations(Math.min(port.info.qKeyViolations() + 1, Character.MAX_VALUE));
    }

    @Override
    public void countPkeyViolation() {
        port.info.pKeyViolations(Math.min(port.info.pKeyViolations() + 1, Character.MAX_VALUE));
    }

    @Override
    public boolean hasSubnetManagement() {
        return true;
    }

    @Override
    boolean loopsBack(Route route) {
        return port.hasLid(route.destinationAddress);
    }

    @Override
    boolean takes(long destination) {
        return true;
    }

    @Override
    boolean release(Packet packet) {
        Route route = packet.route;
        boolean directed = route.destinationAddress == Lids.PERMISSIVE;
        route.sourceAddress = directed ? Lids.PERMISSIVE : port.lidWith(route.sourceAddress);
        return Mads.isSmp(packet) || loopsBack(route) || isIn(PortState.ACTIVE);
    }

    @Override
    boolean admit(Packet packet, boolean looped) {
        long lid = packet.route.destinationAddress;
        boolean smp = Mads.isSmp(packet);
        if (!looped && !port.hasLid(lid) && !(smp ? lid == Lids.PERMISSIVE : Lids.isMulticast(lid))) {
            FrameDropped.emit(trace, FrameDropped.Reason.OTHER_LID, (int) lid);
            return false;
        }
        return (smp || looped || isIn(PortState.ARMED))
                && !(packet.destinationQp <= Mads.GENERAL_QP && agent.takes(packet));
    }

    private boolean isIn(int least) {
        if (port.state() < least) {
            FrameDropped.emit(trace, FrameDropped.Reason.PORT_NOT_ACTIVE, port.state());
        }
        return port.state() >= least;
    }

    private static boolean hasGrh(Route route) {
        return route.network == Route.Network.GLOBAL;
    }
}
