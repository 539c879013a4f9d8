package org.hcaemu.host.driver;

import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.ModifyNicVportContextIn;
import org.hcaemu.prm.register.AccessRegisterIn;
import org.hcaemu.prm.register.AccessRegisterOut;
import org.hcaemu.prm.register.Pmtu;
import org.hcaemu.prm.register.RegisterAccess;
import org.hcaemu.prm.register.RegisterId;

/** The port's access registers. */
public final class PortRegisters {
    /** That of a port whose interface has Ethernet's 1,500 bytes. */
    static final int USUAL_MTU = 1522;

    private final CommandChannel commands;

    PortRegisters(CommandChannel commands) {
        this.commands = commands;
    }

    /** The longest frame, with its header, tag and FCS. */
    public int mtu() {
        return access(
                        RegisterAccess.READ,
                        RegisterId.PMTU,
                        new Pmtu().allocate().localPort(Driver.PORT))
                .operMtu();
    }

    /** Sets the MTU of the port and of the vport. */
    public void mtu(int bytes) {
        access(
                RegisterAccess.WRITE,
                RegisterId.PMTU,
                new Pmtu().allocate().localPort(Driver.PORT).adminMtu(bytes));
        ModifyNicVportContextIn in = new ModifyNicVportContextIn().allocate().opcode(ModifyNicVportContextIn.OPCODE);
        in.fieldSelect().mtu(true);
        in.nicVportContext().mtu(bytes);
        commands.execute(in);
    }

    /** Does a {@link RegisterAccess} to a {@link RegisterId}, and returns the structure with its values. */
    public <T extends Flyweight<T>> T access(int opMod, int id, T register) {
        AccessRegisterIn in = CommandChannel.withTail(new AccessRegisterIn(), register.size());
        in.opcode(AccessRegisterIn.OPCODE).opMod(opMod).registerId(id);
        in.mutableBuffer().putBytes(AccessRegisterIn.SIZE, register.buffer(), register.offset(), register.size());
        AccessRegisterOut out = commands.execute(in, CommandChannel.withTail(new AccessRegisterOut(), register.size()));
        return register.wrap(out.buffer(), AccessRegisterOut.SIZE);
    }
}
