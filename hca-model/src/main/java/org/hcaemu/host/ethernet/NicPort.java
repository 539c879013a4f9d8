package org.hcaemu.host.ethernet;

import java.util.function.Consumer;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.driver.PortRegisters;
import org.hcaemu.host.verbs.AsyncEvent;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.ModifyNicVportContextIn;
import org.hcaemu.prm.command.ModifyNicVportFieldSelect;
import org.hcaemu.prm.command.NicVportContext;
import org.hcaemu.prm.command.QueryVportStateIn;
import org.hcaemu.prm.command.QueryVportStateOut;
import org.hcaemu.prm.command.VportListType;
import org.hcaemu.prm.register.CounterGroup;
import org.hcaemu.prm.register.LinkProtocol;
import org.hcaemu.prm.register.Paos;
import org.hcaemu.prm.register.PortStatus;
import org.hcaemu.prm.register.Ppcnt;
import org.hcaemu.prm.register.Ptys;
import org.hcaemu.prm.register.QueryVnicEnvIn;
import org.hcaemu.prm.register.QueryVnicEnvOut;
import org.hcaemu.prm.register.QueryVportCounterIn;
import org.hcaemu.prm.register.QueryVportCounterOut;
import org.hcaemu.prm.register.RegisterAccess;
import org.hcaemu.prm.register.RegisterId;
import org.hcaemu.prm.register.VnicDiagnostics;

/** The port and the function's vport. The setters chain. */
public final class NicPort {
    private static final int MEGABITS_PER_UNIT = 100;

    private final CommandChannel commands;

    private final PortRegisters registers;

    NicPort(Driver driver) {
        commands = driver.commands();
        registers = driver.registers();
    }

    /** Whether the port is enabled and has a carrier. */
    public boolean isUp() {
        return commands.execute(
                                new QueryVportStateIn().allocate().opcode(QueryVportStateIn.OPCODE),
                                new QueryVportStateOut())
                        .state()
                == 1;
    }

    /** Turns the port on or off. A change of the link raises an {@link AsyncEvent}. */
    public NicPort enable(boolean on) {
        int status = on ? PortStatus.UP : PortStatus.DOWN;
        write(
                RegisterId.PAOS,
                new Paos().allocate().localPort(Driver.PORT).ase(true).adminStatus(status));
        return this;
    }

    /** The link's speed in Mb/s, or 0 while it is down. */
    public int speed() {
        Ptys ptys = new Ptys().allocate().localPort(Driver.PORT).protoMask(LinkProtocol.ETHERNET);
        return read(RegisterId.PTYS, ptys).dataRateOper() * MEGABITS_PER_UNIT;
    }

    /** The longest frame, with its header, tag and FCS: 22 bytes more than the MTU of IP. */
    public int mtu() {
        return registers.mtu();
    }

    public NicPort mtu(int bytes) {
        registers.mtu(bytes);
        return this;
    }

    /** Whether sent frames for the adapter's own addresses, and sent multicasts, come back to it. Both do at first. */
    public NicPort localLoopback(boolean unicast, boolean multicast) {
        return modify(
                select -> select.disableUcLocalLb(true).disableMcLocalLb(true),
                context -> context.disableUcLocalLb(!unicast).disableMcLocalLb(!multicast));
    }

    /** The unicast addresses that are the adapter's own, beside its permanent one. */
    public NicPort unicastAddresses(long... macs) {
        ModifyNicVportContextIn in = CommandChannel.withTail(new ModifyNicVportContextIn(), macs.length * Long.BYTES);
        in.opcode(ModifyNicVportContextIn.OPCODE).fieldSelect().addressesList(true);
        NicVportContext context =
                in.nicVportContext().allowedListType(VportListType.UC).allowedListSize(macs.length);
        for (int i = 0; i < macs.length; i++) {
            context.currentUcMacAddress(i, macs[i]);
        }
        commands.execute(in);
        return this;
    }

    public QueryVportCounterOut vportCounters() {
        QueryVportCounterIn in = new QueryVportCounterIn().allocate().opcode(QueryVportCounterIn.OPCODE);
        return commands.execute(in, new QueryVportCounterOut());
    }

    public VnicDiagnostics diagnostics() {
        QueryVnicEnvIn in = new QueryVnicEnvIn().allocate().opcode(QueryVnicEnvIn.OPCODE);
        return commands.execute(in, new QueryVnicEnvOut()).vportEnv();
    }

    /** Reads a {@link CounterGroup} of the port into its structure, such as {@code new IeeeCounters()}. */
    public <T extends Flyweight<T>> T counters(int group, T structure) {
        Ppcnt register = read(
                RegisterId.PPCNT, new Ppcnt().allocate().localPort(Driver.PORT).grp(group));
        return structure.wrap(register.buffer(), register.offset() + Ppcnt.COUNTER_SET_OFFSET);
    }

    /** Reads any {@link RegisterId}. The structure says which instance, and is returned with the values. */
    public <T extends Flyweight<T>> T read(int id, T register) {
        return registers.access(RegisterAccess.READ, id, register);
    }

    /** Writes any {@link RegisterId}, and returns the structure with the values that it then has. */
    public <T extends Flyweight<T>> T write(int id, T register) {
        return registers.access(RegisterAccess.WRITE, id, register);
    }

    NicPort promiscuous(boolean all, boolean multicast) {
        return modify(select -> select.promisc(true), context -> context.promiscAll(all)
                .promiscMc(multicast));
    }

    private NicPort modify(Consumer<ModifyNicVportFieldSelect> fields, Consumer<NicVportContext> values) {
        ModifyNicVportContextIn in = new ModifyNicVportContextIn().allocate().opcode(ModifyNicVportContextIn.OPCODE);
        fields.accept(in.fieldSelect());
        values.accept(in.nicVportContext());
        commands.execute(in);
        return this;
    }
}
