package org.hcaemu.device.port;

import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.collections.Int2ObjectHashMap;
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
import org.hcaemu.prm.register.Pplm;
import org.hcaemu.prm.register.Pplr;
import org.hcaemu.prm.register.Ptys;
import org.hcaemu.prm.register.RegisterAccess;
import org.hcaemu.prm.register.RegisterId;

/** ACCESS_REG. The register is copied to the output, where a write takes its values and leaves the result. */
public final class Registers {
    private static final byte[] DESCRIPTION =
            "MT4119 ConnectX5   Mellanox Technologies".getBytes(StandardCharsets.US_ASCII);

    /** Reads a register in place, after taking its values if it is written. */
    @FunctionalInterface
    public interface Access<T> {
        void run(T register, boolean write);
    }

    private final Int2ObjectHashMap<Access<Command>> byId = new Int2ObjectHashMap<>();
    final NodeDescription description = new NodeDescription().allocate().nodeDescription(DESCRIPTION);

    Registers(CommandTable commands, PhysicalLink link, PortCounters counters, PhyLoopback loopback) {
        commands.add(AccessRegisterIn.OPCODE, CommandTable.Stage.ENABLED, this::access);
        add(RegisterId.PAOS, Paos::new, link::access);
        add(RegisterId.PDDR, Pddr::new, link::access);
        add(RegisterId.PPLR, Pplr::new, (register, write) -> {
            loopback.access(register, write);
            link.update();
        });
        add(RegisterId.PPCNT, Ppcnt::new, (register, write) -> counters.access(register));
        add(
                RegisterId.NODE_DESC,
                NodeDescription::new,
                (register, write) -> register.copy(write ? description.copy(register) : description));
        add(RegisterId.HOST_ENDIANNESS, HostEndianness::new, (register, write) -> {
            CommandFailure.refuseIf(write && register.he(), "a big-endian host");
            register.clear();
        });
    }

    /** Adds those that only an Ethernet port has, or has in this form. */
    void addEthernet(PhysicalLink link) {
        add(RegisterId.PMTU, Pmtu::new, link::access);
        add(RegisterId.PTYS, Ptys::new, link::access);
        add(RegisterId.PFCC, Pfcc::new, link::access);
        add(RegisterId.PPLM, Pplm::new, new ErrorCorrection(link)::access);
    }

    public <T extends Flyweight<T>> void add(int id, Supplier<T> layout, Access<T> access) {
        byId.put(id, (command, write) -> access.run(data(command, layout.get()), write));
    }

    public <T extends Flyweight<T>> void addReadOnly(int id, Supplier<T> layout, Consumer<T> read) {
        add(id, layout, (register, write) -> {
            CommandFailure.refuseIf(write, "writing " + RegisterId.nameOf(id));
            read.accept(register);
        });
    }

    public boolean has(int id) {
        return byId.containsKey(id);
    }

    public static void requirePort(int localPort) {
        CommandFailure.requireRange("local_port", localPort, 0, Port.NUMBER);
    }

    private void access(Command command) {
        int id = command.input(new AccessRegisterIn()).registerId();
        if (command.opMod() > RegisterAccess.READ) {
            throw CommandFailure.badOpMod(command.opMod());
        }
        Access<Command> register = byId.get(id);
        if (register == null) {
            throw CommandFailure.badParameter("there is no register 0x%x", id);
        }
        register.run(command, command.opMod() == RegisterAccess.WRITE);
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
