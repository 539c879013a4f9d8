package org.hcaemu.device.port;

import java.nio.charset.StandardCharsets;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.register.AccessRegisterIn;
import org.hcaemu.prm.register.AccessRegisterOut;
import org.hcaemu.prm.register.HostEndianness;
import org.hcaemu.prm.register.NodeDescription;
import org.hcaemu.prm.register.Paos;
import org.hcaemu.prm.register.Pddr;
import org.hcaemu.prm.register.Pfcc;
import org.hcaemu.prm.register.Pmtu;
import org.hcaemu.prm.register.Ppcnt;
import org.hcaemu.prm.register.Ptys;
import org.hcaemu.prm.register.RegisterAccess;
import org.hcaemu.prm.register.RegisterId;

/** ACCESS_REG. The register is copied to the output, where a write takes its values and leaves the result. */
final class Registers {
    private static final byte[] DESCRIPTION =
            "MT4119 ConnectX5   Mellanox Technologies".getBytes(StandardCharsets.US_ASCII);

    private final PhysicalLink link;
    private final PortCounters counters;
    private final NodeDescription description = new NodeDescription().allocate().nodeDescription(DESCRIPTION);

    Registers(CommandTable commands, PhysicalLink link, PortCounters counters) {
        this.link = link;
        this.counters = counters;
        commands.add(AccessRegisterIn.OPCODE, CommandTable.Stage.ENABLED, this::access);
    }

    private void access(Command command) {
        int id = command.input(new AccessRegisterIn()).registerId();
        if (command.opMod() > RegisterAccess.READ) {
            throw CommandFailure.badOpMod(command.opMod());
        }
        boolean write = command.opMod() == RegisterAccess.WRITE;
        switch (id) {
            case RegisterId.PMTU -> link.access(data(command, new Pmtu()), write);
            case RegisterId.PTYS -> link.access(data(command, new Ptys()), write);
            case RegisterId.PAOS -> link.access(data(command, new Paos()), write);
            case RegisterId.PFCC -> link.access(data(command, new Pfcc()), write);
            case RegisterId.PDDR -> link.access(data(command, new Pddr()), write);
            case RegisterId.PPCNT -> counters.access(data(command, new Ppcnt()));
            case RegisterId.NODE_DESC -> {
                NodeDescription register = data(command, new NodeDescription());
                register.copy(write ? description.copy(register) : description);
            }
            case RegisterId.HOST_ENDIANNESS -> {
                HostEndianness register = data(command, new HostEndianness());
                CommandFailure.refuseIf(write && register.he(), "a big-endian host");
                register.clear();
            }
            default -> throw CommandFailure.badParameter("there is no register 0x%x", id);
        }
    }

    private static <T extends Flyweight<T>> T data(Command command, T register) {
        int at = AccessRegisterIn.REGISTER_DATA_OFFSET;
        DirectBuffer in = command.extendedInput(at + register.size());
        MutableDirectBuffer out =
                command.output(new AccessRegisterOut(), register.size()).mutableBuffer();
        out.putBytes(AccessRegisterOut.REGISTER_DATA_OFFSET, in, at, register.size());
        return register.wrap(out, AccessRegisterOut.REGISTER_DATA_OFFSET);
    }
}
