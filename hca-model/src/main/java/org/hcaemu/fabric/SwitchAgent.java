package org.hcaemu.fabric;

import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.prm.register.MadClass;
import org.hcaemu.prm.register.MadMethod;
import org.hcaemu.prm.register.NodeDescription;
import org.hcaemu.prm.register.PerformanceMad;
import org.hcaemu.prm.wire.NodeType;
import org.hcaemu.prm.wire.Notice;
import org.hcaemu.prm.wire.PortCapability;
import org.hcaemu.prm.wire.Smp;
import org.hcaemu.prm.wire.SubnetAttribute;
import org.hcaemu.subnet.Agent;
import org.hcaemu.subnet.Mads;
import org.hcaemu.subnet.ManagedPort;
import org.hcaemu.subnet.PerformanceAgent;
import org.hcaemu.wire.Lids;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * An InfiniBand switch's port 0. It answers management datagrams, passes directed ones along their paths, and tells its
 * manager of links that come and go. Whatever it sends leaves in a later step, as a sender may still be at work.
 */
final class SwitchAgent extends Agent implements ManagedPort.Owner {
    private static final int SWITCH_IB = 0xcb20;

    /** It is locally administered, as the adapters' are. */
    private static final long GUID = 0x0200_0003_00ff_ff00L;

    private static final int LINK_STATE_TRAP = 128;
    private static final int URGENT = 1;

    private final SubnetSwitch hub;
    private final Timetable timetable;
    private final ManagedPort own = new ManagedPort(this, PortCapability.TRAPS);
    private final NodeDescription description =
            new NodeDescription().allocate().nodeDescription("hcaemu switch".getBytes(StandardCharsets.US_ASCII));
    private @Nullable Consumer<Smp> localManager;
    private long traps;

    SwitchAgent(SubnetSwitch hub, Timetable timetable) {
        super(NodeType.SWITCH, SWITCH_IB, GUID);
        this.hub = hub;
        this.timetable = timetable;
        own.activate();
    }

    /** Gives a manager on this port the responses and the traps that end here. */
    void host(Consumer<Smp> manager) {
        localManager = manager;
        own.info.capabilityMask(own.info.capabilityMask() | PortCapability.IS_SM);
    }

    /** Sends a directed SMP of that manager. */
    void submit(Smp smp) {
        timetable.after(0, () -> step(smp, Mads.packet(smp, Lids.PERMISSIVE, Lids.PERMISSIVE), 0));
    }

    void receive(Packet packet, int arrival) {
        Smp mad = Mads.copyOf(packet);
        if (mad != null) {
            Packet request = new Packet();
            request.copyHeaders(packet);
            timetable.after(0, () -> serve(mad, request, arrival));
        }
    }

    private void serve(Smp mad, Packet request, int arrival) {
        if (request.destinationQp == Mads.SUBNET_QP && mad.mgmtClass() == MadClass.SUBNET_DIRECTED) {
            step(mad, request, arrival);
        } else if (request.destinationQp == Mads.SUBNET_QP && mad.mgmtClass() == MadClass.SUBNET) {
            respond(mad, request, arrival);
        } else if (request.destinationQp == Mads.GENERAL_QP
                && (mad.method() == MadMethod.GET || mad.method() == MadMethod.SET)
                && partitions.admits(request.pkey)) {
            PerformanceAgent.answer(new PerformanceMad().wrap(mad.buffer(), 0), number -> {
                SubnetSwitch.Outlet outlet = hub.outlet(number);
                return outlet != null ? outlet.meter : number == 0 ? new SwitchMeter() : null;
            });
            hub.send(arrival, Mads.reply(request, mad));
        }
    }

    /** Takes a directed SMP one link further, on its way out or back. */
    private void step(Smp smp, Packet request, int arrival) {
        int hop = smp.hopPointer();
        if (hop > smp.hopCount() || smp.hopCount() >= Smp.INITIAL_PATH_COUNT) {
            return;
        }
        MutableDirectBuffer bytes = smp.mutableBuffer();
        if (!smp.returning()) {
            bytes.putByte(Smp.RETURN_PATH_OFFSET + hop, (byte) arrival);
            if (hop < smp.hopCount()) {
                pass(smp.hopPointer(hop + 1), bytes.getByte(Smp.INITIAL_PATH_OFFSET + hop + 1));
            } else {
                respond(smp, request, arrival);
            }
        } else if (hop > 1) {
            pass(smp.hopPointer(hop - 1), bytes.getByte(Smp.RETURN_PATH_OFFSET + hop - 1));
        } else if (smp.drSlid() == Lids.PERMISSIVE) {
            toLocalManager(smp);
        } else {
            hub.send(hub.tables.portOf(smp.drSlid()), Mads.packet(smp.hopPointer(0), own.lid(), smp.drSlid()));
        }
    }

    private void pass(Smp smp, byte port) {
        hub.send(Byte.toUnsignedInt(port), Mads.packet(smp, Lids.PERMISSIVE, Lids.PERMISSIVE));
    }

    private void respond(Smp smp, Packet request, int arrival) {
        boolean asks = smp.method() == MadMethod.GET || smp.method() == MadMethod.SET;
        if (!asks || !answer(smp, arrival, true)) {
            return;
        }
        if (arrival == 0) {
            toLocalManager(smp);
        } else {
            hub.send(arrival, Mads.reply(request, smp));
        }
    }

    private void toLocalManager(Smp smp) {
        if (localManager != null) {
            localManager.accept(smp);
        }
    }

    /** A trap is sent once. A manager that misses it finds the change in SwitchInfo. */
    void onLinkChanged() {
        hub.tables.info.portStateChange(true);
        timetable.after(0, () -> {
            Smp trap = Mads.smp(MadMethod.TRAP, SubnetAttribute.NOTICE, 0)
                    .transactionId(++traps)
                    .mKey(own.info.mKey());
            Mads.valueOf(trap, new Notice())
                    .isGeneric(true)
                    .type(URGENT)
                    .producerType(NodeType.SWITCH)
                    .trapNumber(LINK_STATE_TRAP)
                    .issuerLid(own.lid())
                    .lidAddress(own.lid());
            int manager = own.info.masterSmLid();
            if (manager == own.lid()) {
                toLocalManager(trap);
            } else {
                hub.send(hub.tables.portOf(manager), Mads.packet(trap, own.lid(), manager));
            }
        });
    }

    @Override
    protected ManagedPort endPort() {
        return own;
    }

    @Override
    protected @Nullable ManagedPort port(int number) {
        SubnetSwitch.Outlet outlet = hub.outlet(number);
        return outlet != null ? outlet.port : number == 0 ? own : null;
    }

    @Override
    protected int portCount() {
        return hub.portCount();
    }

    @Override
    protected NodeDescription description() {
        return description;
    }

    @Override
    protected int serveOwn(Smp smp, boolean sets) {
        return hub.tables.serve(smp, sets);
    }

    /** No software on the switch keeps a copy of its address. */
    @Override
    public void onChange(int change) {}

    /** Port 0 has no link. */
    @Override
    public void enableLink(boolean on) {}
}
