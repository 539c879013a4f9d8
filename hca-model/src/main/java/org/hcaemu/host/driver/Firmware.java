package org.hcaemu.host.driver;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.host.HostException;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.capability.AtomicCapabilities;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.capability.ChecksumMode;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.command.DisableHcaIn;
import org.hcaemu.prm.command.DisableHcaOut;
import org.hcaemu.prm.command.EnableHcaIn;
import org.hcaemu.prm.command.EnableHcaOut;
import org.hcaemu.prm.command.InitHcaIn;
import org.hcaemu.prm.command.ManagePagesIn;
import org.hcaemu.prm.command.ManagePagesOut;
import org.hcaemu.prm.command.PageStage;
import org.hcaemu.prm.command.PageTransfer;
import org.hcaemu.prm.command.QueryHcaCapIn;
import org.hcaemu.prm.command.QueryHcaCapOut;
import org.hcaemu.prm.command.QueryIssiIn;
import org.hcaemu.prm.command.QueryIssiOut;
import org.hcaemu.prm.command.QueryPagesIn;
import org.hcaemu.prm.command.QueryPagesOut;
import org.hcaemu.prm.command.SetHcaCapIn;
import org.hcaemu.prm.command.SetIssiIn;
import org.hcaemu.prm.command.TeardownHcaIn;
import org.hcaemu.prm.command.TeardownProfile;

/** Takes the function from power-on to INIT_HCA, and back, in the order of Linux's driver. */
public final class Firmware {
    private static final int ISSI = 1;

    private static final int HOST_ENDIAN_ATOMICS = 1;

    private final CommandChannel commands;
    private final AddressSpace space;
    private final List<HostBuffer> lent = new ArrayList<>();

    public Firmware(CommandChannel commands, AddressSpace space) {
        this.commands = commands;
        this.space = space;
    }

    /** Enables the function, agrees on the interface, and gives it its boot pages. */
    public void enable() {
        commands.execute(new EnableHcaIn().allocate().opcode(EnableHcaIn.OPCODE), new EnableHcaOut());
        QueryIssiOut issi =
                commands.execute(new QueryIssiIn().allocate().opcode(QueryIssiIn.OPCODE), new QueryIssiOut());
        if ((issi.supportedIssiDw0() & (1 << ISSI)) == 0) {
            throw new HostException("the firmware does not speak step " + ISSI + " of the interface");
        }
        commands.execute(new SetIssiIn().allocate().opcode(SetIssiIn.OPCODE).currentIssi(ISSI));
        lendPages(PageStage.BOOT_PAGES);
    }

    /** Sets the capabilities that a driver may choose. */
    public void negotiate(boolean commandSignatures) {
        GeneralCapabilities general = capabilities(CapabilityType.GENERAL, new GeneralCapabilities());
        set(
                CapabilityType.GENERAL,
                general.cmdifChecksum(commandSignatures ? ChecksumMode.ENABLED : ChecksumMode.DISABLED));
        if (commandSignatures) {
            commands.checkSignatures();
        }
        if (general.atomic()) {
            AtomicCapabilities atomic = capabilities(CapabilityType.ATOMIC, new AtomicCapabilities());
            if (atomic.supportedAtomicReq8BEndiannessMode1()) {
                set(CapabilityType.ATOMIC, atomic.atomicReq8BEndiannessMode(HOST_ENDIAN_ATOMICS));
            }
        }
    }

    /** Gives the function its init pages, and starts it. */
    public void initialise() {
        lendPages(PageStage.INIT_PAGES);
        commands.execute(new InitHcaIn().allocate().opcode(InitHcaIn.OPCODE));
    }

    /** Reads the current values of a page of capabilities. */
    public <T extends Flyweight<T>> T capabilities(int type, T page) {
        QueryHcaCapIn in =
                new QueryHcaCapIn().allocate().opcode(QueryHcaCapIn.OPCODE).opMod(type * 2 + 1);
        QueryHcaCapOut out = commands.execute(in, new QueryHcaCapOut());
        page.allocate().mutableBuffer().putBytes(0, out.buffer(), QueryHcaCapOut.CAPABILITY_OFFSET, page.size());
        return page;
    }

    /** Stops the function, takes its pages back, and disables it. */
    public void tearDown() {
        commands.execute(
                new TeardownHcaIn().allocate().opcode(TeardownHcaIn.OPCODE).profile(TeardownProfile.GRACEFUL_CLOSE));
        reclaimPages();
        commands.execute(new DisableHcaIn().allocate().opcode(DisableHcaIn.OPCODE), new DisableHcaOut());
    }

    private void set(int type, Flyweight<?> page) {
        SetHcaCapIn in = new SetHcaCapIn().allocate().opcode(SetHcaCapIn.OPCODE).opMod(type * 2);
        in.mutableBuffer().putBytes(SetHcaCapIn.CAPABILITY_OFFSET, page.buffer(), page.offset(), page.size());
        commands.execute(in);
    }

    private void lendPages(int stage) {
        QueryPagesIn query =
                new QueryPagesIn().allocate().opcode(QueryPagesIn.OPCODE).opMod(stage);
        int wanted = commands.execute(query, new QueryPagesOut()).numPages();
        if (wanted > 0) {
            HostBuffer pages = space.allocate((long) wanted * AddressSpace.PAGE_SIZE);
            lent.add(pages);
            commands.execute(PageLists.withPages(new ManagePagesIn(), pages)
                    .opcode(ManagePagesIn.OPCODE)
                    .opMod(PageTransfer.ALLOCATION_SUCCESS)
                    .inputNumEntries(wanted));
        }
    }

    private void reclaimPages() {
        int left = (int) lent.stream()
                .mapToLong(pages -> AddressSpace.pagesFor(pages.length()))
                .sum();
        while (left > 0) {
            ManagePagesIn in = new ManagePagesIn()
                    .allocate()
                    .opcode(ManagePagesIn.OPCODE)
                    .opMod(PageTransfer.HCA_RETURN_PAGES)
                    .inputNumEntries(left);
            int returned = commands.execute(in, CommandChannel.withTail(new ManagePagesOut(), left * Long.BYTES))
                    .outputNumEntries();
            if (returned <= 0) {
                throw new HostException("the firmware keeps " + left + " pages after its teardown");
            }
            left -= returned;
        }
        lent.forEach(HostBuffer::close);
        lent.clear();
    }
}
