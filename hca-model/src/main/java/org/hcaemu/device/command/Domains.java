package org.hcaemu.device.command;

import org.hcaemu.prm.command.AllocPdIn;
import org.hcaemu.prm.command.AllocPdOut;
import org.hcaemu.prm.command.AllocTransportDomainIn;
import org.hcaemu.prm.command.AllocTransportDomainOut;
import org.hcaemu.prm.command.CreateUctxIn;
import org.hcaemu.prm.command.CreateUctxOut;
import org.hcaemu.prm.command.DeallocPdIn;
import org.hcaemu.prm.command.DeallocTransportDomainIn;
import org.hcaemu.prm.command.DestroyUctxIn;
import org.hcaemu.prm.qp.AllocXrcdIn;
import org.hcaemu.prm.qp.AllocXrcdOut;
import org.hcaemu.prm.qp.DeallocXrcdIn;

/** The objects that are only numbers: protection, XRC and transport domains, and user contexts. */
public final class Domains {
    private static final int FIRST = 1;
    private static final int SYNDROME_PD_IN_USE = 0xef0c8a;

    private final ObjectTable<DeviceObject> pds;
    private final ObjectTable<DeviceObject> xrcds;
    private final ObjectTable<DeviceObject> transportDomains;
    private final ObjectTable<DeviceObject> userContexts;

    public Domains(Inventory inventory, CommandTable commands) {
        pds = inventory.table("PD", FIRST, Limits.numbers(FIRST, Limits.LOG_PDS));
        pds.syndromes(0, SYNDROME_PD_IN_USE);
        xrcds = inventory.table("XRCD", FIRST, Limits.numbers(FIRST, Limits.LOG_XRCDS));
        transportDomains = inventory.table("transport domain", FIRST, 1 << Limits.LOG_TRANSPORT_DOMAINS);
        userContexts = inventory.table("user context", FIRST, 1 << Limits.LOG_USER_CONTEXTS);

        commands.add(AllocPdIn.OPCODE, c -> c.output(new AllocPdOut()).pd(allocate(c, pds)));
        commands.add(
                DeallocPdIn.OPCODE,
                c -> pds.remove(c, c.input(new DeallocPdIn()).pd()));
        commands.add(AllocXrcdIn.OPCODE, c -> c.output(new AllocXrcdOut()).xrcd(allocate(c, xrcds)));
        commands.add(
                DeallocXrcdIn.OPCODE,
                c -> xrcds.remove(c, c.input(new DeallocXrcdIn()).xrcd()));
        commands.add(AllocTransportDomainIn.OPCODE, this::allocateTransportDomain);
        commands.add(DeallocTransportDomainIn.OPCODE, this::freeTransportDomain);
        commands.add(CreateUctxIn.OPCODE, this::createUserContext);
        commands.add(
                DestroyUctxIn.OPCODE,
                c -> userContexts.remove(c, c.input(new DestroyUctxIn()).uid()));
    }

    public ObjectTable<DeviceObject> pds() {
        return pds;
    }

    public ObjectTable<DeviceObject> xrcds() {
        return xrcds;
    }

    public ObjectTable<DeviceObject> transportDomains() {
        return transportDomains;
    }

    /** Refuses a command that names a user context that does not exist. */
    public void requireSender(Command command) {
        if (ObjectTable.isUser(command.uid())) {
            userContexts.resource(command, command.uid());
        }
    }

    private void allocateTransportDomain(Command command) {
        command.output(new AllocTransportDomainOut()).transportDomain(allocate(command, transportDomains));
    }

    private void freeTransportDomain(Command command) {
        transportDomains.remove(
                command, command.input(new DeallocTransportDomainIn()).transportDomain());
    }

    private void createUserContext(Command command) {
        command.requireInput(CreateUctxIn.SIZE);
        command.output(new CreateUctxOut()).uid(allocate(command, userContexts));
    }

    private static int allocate(Command command, ObjectTable<DeviceObject> table) {
        return table.add(command, new DeviceObject()).number();
    }
}
