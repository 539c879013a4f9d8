package org.hcaemu.device.port;

import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.prm.command.ModifyNicVportContextIn;
import org.hcaemu.prm.command.NicVportContext;
import org.hcaemu.prm.command.QueryHcaVportPkeyIn;
import org.hcaemu.prm.command.QueryHcaVportPkeyOut;
import org.hcaemu.prm.command.QueryNicVportContextIn;
import org.hcaemu.prm.command.QueryNicVportContextOut;
import org.hcaemu.prm.command.QueryVportStateIn;
import org.hcaemu.prm.command.QueryVportStateOut;

/** The function's vport: its context and state, and their commands. */
final class Vport {
    private static final int DEFAULT_MTU = 1522;
    private static final int DEFAULT_PKEY = 0xffff;

    private final NicVportContext context = new NicVportContext().allocate();
    private final Connector connector;
    private final long mac;
    private boolean roceEnabled;

    Vport(CommandTable commands, Connector connector, long mac) {
        this.connector = connector;
        this.mac = mac;
        // The GUID is the MAC address with 03:00 in its middle, as on Mellanox's cards.
        long guid = (mac >>> 24) << 40 | 0x0300L << 24 | (mac & 0xffffff);
        context.permanentAddress(mac)
                .mtu(DEFAULT_MTU)
                .nodeGuid(guid)
                .portGuid(guid)
                .systemImageGuid(guid);
        commands.add(QueryVportStateIn.OPCODE, CommandTable.Stage.ENABLED, this::queryState);
        commands.add(QueryNicVportContextIn.OPCODE, CommandTable.Stage.ENABLED, this::query);
        commands.add(ModifyNicVportContextIn.OPCODE, this::modify);
        commands.add(QueryHcaVportPkeyIn.OPCODE, Vport::queryPkey);
    }

    long mac() {
        return mac;
    }

    boolean isRoceEnabled() {
        return roceEnabled;
    }

    void countQkeyViolation() {
        context.qkeyViolationCounter(Wrapping.to16(context.qkeyViolationCounter() + 1));
    }

    private void queryState(Command command) {
        command.output(new QueryVportStateOut()).adminState(1).state(connector.hasCarrier() ? 1 : 0);
    }

    private void query(Command command) {
        command.output(new QueryNicVportContextOut()).nicVportContext().copy(context);
    }

    private void modify(Command command) {
        ModifyNicVportContextIn in = command.input(new ModifyNicVportContextIn());
        if (in.fieldSelect().roceEn()) {
            roceEnabled = in.nicVportContext().roceEn();
            context.roceEn(roceEnabled);
        }
        if (in.fieldSelect().mtu()) {
            context.mtu(in.nicVportContext().mtu());
        }
    }

    /** RoCE has the default partition alone. */
    private static void queryPkey(Command command) {
        int index = command.input(new QueryHcaVportPkeyIn()).pkeyIndex();
        command.output(new QueryHcaVportPkeyOut(), Integer.BYTES)
                .pkey(0, index == 0 || index == 0xffff ? DEFAULT_PKEY : 0);
    }
}
