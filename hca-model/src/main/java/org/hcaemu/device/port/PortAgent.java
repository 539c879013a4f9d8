package org.hcaemu.device.port;

import java.nio.ByteOrder;
import java.util.ArrayDeque;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.prm.command.ModifyHcaVportContextIn;
import org.hcaemu.prm.command.QueryHcaVportContextIn;
import org.hcaemu.prm.command.QueryHcaVportContextOut;
import org.hcaemu.prm.command.QueryHcaVportGidIn;
import org.hcaemu.prm.command.QueryHcaVportGidOut;
import org.hcaemu.prm.register.MadClass;
import org.hcaemu.prm.register.MadMethod;
import org.hcaemu.prm.register.NodeDescription;
import org.hcaemu.prm.wire.NodeType;
import org.hcaemu.prm.wire.PortCapability;
import org.hcaemu.prm.wire.PortInfo;
import org.hcaemu.prm.wire.Smp;
import org.hcaemu.subnet.Agent;
import org.hcaemu.subnet.Mads;
import org.hcaemu.subnet.ManagedPort;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.PortChanged;
import org.hcaemu.trace.Topic;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/**
 * The firmware's subnet management agent. It answers the SMPs that arrive whether or not a driver has a QP0, and those
 * that a driver hands it. The driver reads what the manager has set by commands, and hears of each change by an event.
 */
final class PortAgent extends Agent implements ManagedPort.Owner {
    private static final int CONNECTX_5 = 0x1017;
    private static final int ALL_ENTRIES = 0xffff;
    private static final int MOST_WAITING = 64;

    /** The capabilities that tell of software, which is why a driver sets them. */
    private static final int OF_SOFTWARE = PortCapability.IS_SM
            | PortCapability.SM_DISABLED
            | PortCapability.COMMUNICATION_MANAGEMENT
            | PortCapability.SNMP_TUNNELING
            | PortCapability.DEVICE_MANAGEMENT
            | PortCapability.VENDOR_CLASS;

    private final Engine engine;
    private final Vport vport;
    private final Port physical;
    private final EventQueues eqs;
    private final ManagedPort port = new ManagedPort(this, PortCapability.CLIENT_REREGISTRATION);
    private final ArrayDeque<Packet> requests = new ArrayDeque<>();
    private final Task responder = new Task() {
        @Override
        protected void run() {
            while (!requests.isEmpty()) {
                respond(requests.remove());
            }
        }
    };

    PortAgent(Engine engine, CommandTable commands, Vport vport, Port physical, EventQueues eqs, long guid) {
        super(NodeType.ADAPTER, CONNECTX_5, guid);
        this.engine = engine;
        this.vport = vport;
        this.physical = physical;
        this.eqs = eqs;
        commands.add(QueryHcaVportContextIn.OPCODE, CommandTable.Stage.ENABLED, this::query);
        commands.add(ModifyHcaVportContextIn.OPCODE, this::modify);
        commands.add(QueryHcaVportGidIn.OPCODE, this::queryGid);
    }

    /** Takes an SMP that is for an agent, or a request for the counters. A full queue drops it. */
    boolean takes(Packet packet) {
        Smp smp = Mads.copyOf(packet);
        if (smp == null || !(Mads.isSmp(packet) ? Mads.isForAgent(smp) : asksForCounters(packet, smp))) {
            return false;
        }
        if (requests.size() < MOST_WAITING) {
            Packet kept = new Packet();
            kept.copyHeaders(packet);
            kept.payload.wrap(smp.buffer());
            requests.add(kept);
            engine.scheduler().wake(responder);
        }
        return true;
    }

    /** Linux leaves these to the firmware. */
    private boolean asksForCounters(Packet packet, Smp mad) {
        return packet.destinationQp == Mads.GENERAL_QP
                && mad.mgmtClass() == MadClass.PERFORMANCE
                && (mad.method() == MadMethod.GET || mad.method() == MadMethod.SET)
                && packet.qkey == Mads.GENERAL_QKEY
                && partitions.admits(packet.pkey);
    }

    /** An adapter forwards nothing, so a directed route must end at it. */
    private void respond(Packet request) {
        Smp smp = new Smp().wrap(request.payload, 0);
        if (request.destinationQp == Mads.GENERAL_QP) {
            vport.mads.answerCounters(smp);
            vport.transmit(Mads.reply(request, smp), false);
            return;
        }
        if (smp.mgmtClass() == MadClass.SUBNET_DIRECTED) {
            if (smp.returning() || smp.hopPointer() != smp.hopCount() || smp.hopCount() >= Smp.RETURN_PATH_COUNT) {
                return;
            }
            request.payload.putByte(Smp.RETURN_PATH_OFFSET + smp.hopCount(), (byte) Port.NUMBER);
        } else if (smp.mgmtClass() != MadClass.SUBNET) {
            return;
        }
        if (answer(smp, Port.NUMBER, true)) {
            vport.transmit(Mads.reply(request, smp), false);
        }
    }

    @Override
    protected ManagedPort endPort() {
        return port;
    }

    /** 0 is the port by which the question came. */
    @Override
    protected @Nullable ManagedPort port(int number) {
        return number <= Port.NUMBER ? port : null;
    }

    @Override
    protected int portCount() {
        return Port.NUMBER;
    }

    @Override
    protected NodeDescription description() {
        return physical.registers().description;
    }

    @Override
    public void onChange(int change) {
        if (engine.trace().wants(Topic.STATE)) {
            engine.trace().emit(new PortChanged(change, Bytes.copyOf(port.info.buffer(), 0, PortInfo.SIZE)));
        }
        eqs.portChanged(change);
    }

    @Override
    public void enableLink(boolean on) {
        physical.enable(on);
    }

    private void query(Command command) {
        QueryHcaVportContextIn in = command.input(new QueryHcaVportContextIn());
        VportSettings.requireOwn(in.otherVport(), in.vportNumber(), in.portNum());
        PortInfo info = port.info;
        command.output(new QueryHcaVportContextOut())
                .hcaVportContext()
                .hasSmi(true)
                .portPhysicalState(info.portPhysicalState())
                .portState(port.state())
                .vportState(port.state())
                .systemImageGuid(guid(0))
                .portGuid(guid(0))
                .nodeGuid(guid(0))
                .capMask1(info.capabilityMask())
                .capMask1FieldSelect(OF_SOFTWARE)
                .lid(info.lid())
                .lmc(info.lmc())
                .subnetTimeout(info.subnetTimeout())
                .smLid(info.masterSmLid())
                .smSl(info.masterSmSl())
                .qkeyViolationCounter(info.qKeyViolations())
                .pkeyViolationCounter(info.pKeyViolations());
    }

    private void modify(Command command) {
        ModifyHcaVportContextIn in = command.input(new ModifyHcaVportContextIn());
        VportSettings.requireOwn(in.otherVport(), in.vportNumber(), in.portNum());
        int chosen = in.hcaVportContext().capMask1FieldSelect();
        CommandFailure.refuseIf((chosen & ~OF_SOFTWARE) != 0, "changing this bit of cap_mask1");
        port.info.capabilityMask(
                (port.info.capabilityMask() & ~chosen) | (in.hcaVportContext().capMask1() & chosen));
    }

    private void queryGid(Command command) {
        QueryHcaVportGidIn in = command.input(new QueryHcaVportGidIn());
        VportSettings.requireOwn(in.otherVport(), in.vportNumber(), in.portNum());
        boolean all = in.gidIndex() == ALL_ENTRIES;
        int first = all ? 0 : in.gidIndex();
        int count = all ? GUIDS : 1;
        CommandFailure.requireRange("gid_index", first, 0, GUIDS - 1);
        MutableDirectBuffer out = command.output(new QueryHcaVportGidOut(), 2 * count * Long.BYTES)
                .gidsNum(count)
                .mutableBuffer();
        for (int i = 0; i < count; i++) {
            int at = QueryHcaVportGidOut.GID_OFFSET + 2 * i * Long.BYTES;
            out.putLong(at, port.info.gidPrefix(), ByteOrder.BIG_ENDIAN);
            out.putLong(at + Long.BYTES, guid(first + i), ByteOrder.BIG_ENDIAN);
        }
    }
}
