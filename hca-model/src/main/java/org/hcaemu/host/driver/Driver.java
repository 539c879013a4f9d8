package org.hcaemu.host.driver;

import java.util.BitSet;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.host.DriverOptions;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.DoorbellPages;
import org.hcaemu.host.memory.QueueMemory;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.command.AllocUarIn;
import org.hcaemu.prm.command.AllocUarOut;
import org.hcaemu.prm.command.DeallocUarIn;
import org.hcaemu.prm.command.QueryNicVportContextIn;
import org.hcaemu.prm.command.QueryNicVportContextOut;
import org.hcaemu.prm.mkey.QuerySpecialContextsIn;
import org.hcaemu.prm.mkey.QuerySpecialContextsOut;
import org.hcaemu.trace.Trace;
import org.hcaemu.wire.PortMtu;

/** A running function: its command channel, EQs, one UAR, and the memory that its queues are made of. */
public final class Driver implements AutoCloseable {
    /** The only port of a function. */
    public static final int PORT = 1;

    private final Bus bus;
    private final Trace trace;
    private final AddressSpace space;
    private final DoorbellPages doorbellPages;
    private final QueueMemory queueMemory;
    private final InterruptLines interrupts;
    private final CommandChannel commands;
    private final Firmware firmware;
    private final PortRegisters registers;
    private final GeneralCapabilities capabilities;
    private final UarRegisters uar;
    private final DeviceEvents events;
    private final BitSet rateIndexes = new BitSet();
    private final long mac;
    private final int reservedLkey;
    private final int nullKey;

    /** Brings the function up. */
    public Driver(Bus bus, DriverOptions options, Trace trace) {
        this.bus = bus;
        this.trace = trace;
        space = new AddressSpace(bus.memory(), options.addressBits(), options.ordinal());
        doorbellPages = new DoorbellPages(space, trace);
        queueMemory = new QueueMemory(space, trace);
        interrupts = new InterruptLines(bus);
        commands = new CommandChannel(bus, space, interrupts);
        firmware = new Firmware(commands, space);
        registers = new PortRegisters(commands);
        firmware.enable();
        firmware.negotiate(options.commandSignatures());
        firmware.initialise();
        capabilities = firmware.capabilities(CapabilityType.GENERAL, new GeneralCapabilities());
        uar = allocateUar();
        events = new DeviceEvents(this, options.commandEvents());
        mac = commands.execute(
                        new QueryNicVportContextIn().allocate().opcode(QueryNicVportContextIn.OPCODE),
                        new QueryNicVportContextOut())
                .nicVportContext()
                .permanentAddress();
        QuerySpecialContextsOut special = commands.execute(
                new QuerySpecialContextsIn().allocate().opcode(QuerySpecialContextsIn.OPCODE),
                new QuerySpecialContextsOut());
        reservedLkey = special.resdLkey();
        nullKey = special.nullMkey();
    }

    public Bus bus() {
        return bus;
    }

    public Trace trace() {
        return trace;
    }

    public AddressSpace space() {
        return space;
    }

    public DoorbellPages doorbellPages() {
        return doorbellPages;
    }

    public QueueMemory queueMemory() {
        return queueMemory;
    }

    public InterruptLines interrupts() {
        return interrupts;
    }

    public CommandChannel commands() {
        return commands;
    }

    public Firmware firmware() {
        return firmware;
    }

    public GeneralCapabilities capabilities() {
        return capabilities;
    }

    /** The UAR that all queues share. */
    public UarRegisters uar() {
        return uar;
    }

    public DeviceEvents events() {
        return events;
    }

    /** The entries of the table of rates that are in use. */
    public BitSet rateIndexes() {
        return rateIndexes;
    }

    public long mac() {
        return mac;
    }

    public LinkLayer link() {
        return capabilities.portType() == 0 ? LinkLayer.INFINIBAND : LinkLayer.ETHERNET;
    }

    /** The key under which addresses are the device's own, on queues that allow it. */
    public int reservedLkey() {
        return reservedLkey;
    }

    /** The key that has no pages. */
    public int nullKey() {
        return nullKey;
    }

    /** Raises the port's MTU, as an administrator would, if a path MTU needs more than Ethernet's usual 1,500 bytes. */
    public void carryPathMtu(int pathMtu) {
        int needed = PortMtu.carrying(pathMtu);
        if (needed > PortRegisters.USUAL_MTU && link() == LinkLayer.ETHERNET && registers.mtu() < needed) {
            registers.mtu(needed);
        }
    }

    public PortRegisters registers() {
        return registers;
    }

    private UarRegisters allocateUar() {
        AllocUarIn in = new AllocUarIn().allocate().opcode(AllocUarIn.OPCODE);
        return new UarRegisters(
                bus.bar(), commands.execute(in, new AllocUarOut()).uar());
    }

    /** Tears the function down. Whatever was created through the driver must have been destroyed. */
    @Override
    public void close() {
        events.destroy();
        commands.execute(
                new DeallocUarIn().allocate().opcode(DeallocUarIn.OPCODE).uar(uar.number()));
        firmware.tearDown();
        queueMemory.clear();
        commands.close();
        // No later wait could throw what a handler has thrown during a command.
        interrupts.doWork();
    }
}
