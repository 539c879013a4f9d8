package org.hcaemu.device.port;

import java.util.stream.IntStream;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.prm.command.ModifyNicVportContextIn;
import org.hcaemu.prm.command.ModifyNicVportFieldSelect;
import org.hcaemu.prm.command.ModifyVportStateIn;
import org.hcaemu.prm.command.NicVportContext;
import org.hcaemu.prm.command.QueryHcaVportPkeyIn;
import org.hcaemu.prm.command.QueryHcaVportPkeyOut;
import org.hcaemu.prm.command.QueryNicVportContextIn;
import org.hcaemu.prm.command.QueryNicVportContextOut;
import org.hcaemu.prm.command.QueryVportStateIn;
import org.hcaemu.prm.command.QueryVportStateOut;
import org.hcaemu.prm.command.VportListType;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.subnet.Partitions;

/**
 * The function's vport: its context and state, and their commands. As on a physical function with no embedded switch,
 * its lists and promiscuous modes do not filter what arrives: the flow tables do. The unicast list says which sent
 * frames are for the function itself.
 */
final class VportSettings {
    static final int LOG_UNICAST_ADDRESSES = 7;
    static final int LOG_MULTICAST_ADDRESSES = 10;
    static final int LOG_VLANS = 11;

    private static final int[] LOG_LIST_SIZES = {LOG_UNICAST_ADDRESSES, LOG_MULTICAST_ADDRESSES, LOG_VLANS};

    private static final int ALL_PKEYS = 0xffff;
    private static final int DOWN = 0;
    private static final int UP = 1;
    private static final int AS_THE_PORT = 2;

    final NicVportContext context = new NicVportContext().allocate();

    private final Port port;
    private final long[][] lists = {{}, {}, {}};
    private long mac;
    private int adminState = UP;
    private boolean roceEnabled;

    VportSettings(CommandTable commands, Port port, long mac) {
        this.port = port;
        this.mac = mac;
        // The GUID is the MAC address with 03:00 in its middle, as on Mellanox's cards.
        long guid = (mac >>> 24) << 40 | 0x0300L << 24 | (mac & 0xffffff);
        context.permanentAddress(mac)
                .mtu(PhysicalLink.DEFAULT_MTU)
                .nodeGuid(guid)
                .portGuid(guid)
                .systemImageGuid(guid);
        commands.add(QueryVportStateIn.OPCODE, CommandTable.Stage.ENABLED, this::queryState);
        commands.add(ModifyVportStateIn.OPCODE, this::modifyState);
        commands.add(QueryNicVportContextIn.OPCODE, CommandTable.Stage.ENABLED, this::query);
        commands.add(ModifyNicVportContextIn.OPCODE, this::modify);
    }

    /** Vport 0 is the function's own, however it is named. */
    static void requireOwn(boolean otherVport, int number) {
        CommandFailure.refuseIf(otherVport && number != 0, "another function's vport");
    }

    static void requireOwn(boolean otherVport, int number, int port) {
        requireOwn(otherVport, number);
        CommandFailure.requireRange("port_num", port, 0, Port.NUMBER);
    }

    long mac() {
        return mac;
    }

    boolean isRoceEnabled() {
        return roceEnabled;
    }

    boolean hasUnicast(long address) {
        for (long listed : lists[VportListType.UC]) {
            if (listed == address) {
                return true;
            }
        }
        return address == mac;
    }

    void countQkeyViolation() {
        context.qkeyViolationCounter(Wrapping.to16(context.qkeyViolationCounter() + 1));
    }

    private void queryState(Command command) {
        QueryVportStateIn in = command.input(new QueryVportStateIn());
        requireOwn(in.otherVport(), in.vportNumber());
        command.output(new QueryVportStateOut()).adminState(adminState).state(port.isUp() ? 1 : 0);
    }

    /** With no embedded switch to talk to, a vport that is up still needs the port. */
    private void modifyState(Command command) {
        ModifyVportStateIn in = command.input(new ModifyVportStateIn());
        requireOwn(in.otherVport(), in.vportNumber());
        CommandFailure.requireRange("admin_state", in.adminState(), DOWN, AS_THE_PORT);
        adminState = in.adminState();
        port.enableVport(adminState != DOWN);
    }

    private void query(Command command) {
        QueryNicVportContextIn in = command.input(new QueryNicVportContextIn());
        requireOwn(in.otherVport(), in.vportNumber());
        CommandFailure.requireRange("allowed_list_type", in.allowedListType(), VportListType.UC, VportListType.VLAN);
        long[] list = lists[in.allowedListType()];
        NicVportContext out = command.output(new QueryNicVportContextOut(), list.length * Long.BYTES)
                .nicVportContext()
                .copy(context)
                .allowedListType(in.allowedListType())
                .allowedListSize(list.length);
        for (int i = 0; i < list.length; i++) {
            out.currentUcMacAddress(i, list[i]);
        }
    }

    private void modify(Command command) {
        ModifyNicVportContextIn in = command.input(new ModifyNicVportContextIn());
        ModifyNicVportFieldSelect select = in.fieldSelect();
        NicVportContext given = in.nicVportContext();
        requireOwn(in.otherVport(), in.vportNumber());
        if (select.mtu() && given.mtu() != 0) { // OpenBSD sets 0 until it knows the port's MTU
            CommandFailure.requireRange("mtu", given.mtu(), PhysicalLink.LEAST_MTU, Port.MAX_MTU);
        }
        if (select.minInline()) {
            CommandFailure.requireRange("min_wqe_inline_mode", given.minWqeInlineMode(), 0, InlineMode.TCP_UDP);
        }
        if (select.addressesList()) {
            replaceList(command, given);
        }
        changeIdentity(select, given);
        changeModes(select, given);
    }

    private void replaceList(Command command, NicVportContext given) {
        int type = given.allowedListType();
        int size = given.allowedListSize();
        CommandFailure.requireRange("allowed_list_type", type, VportListType.UC, VportListType.VLAN);
        CommandFailure.requireRange("allowed_list_size", size, 0, 1 << LOG_LIST_SIZES[type]);
        command.requireInput(ModifyNicVportContextIn.SIZE + (long) size * Long.BYTES);
        lists[type] =
                IntStream.range(0, size).mapToLong(given::currentUcMacAddress).toArray();
    }

    private void changeIdentity(ModifyNicVportFieldSelect select, NicVportContext given) {
        if (select.permanentAddress()) {
            mac = given.permanentAddress();
            context.permanentAddress(mac);
        }
        if (select.nodeGuid()) {
            context.nodeGuid(given.nodeGuid());
        }
        if (select.portGuid()) {
            context.portGuid(given.portGuid());
        }
    }

    private void changeModes(ModifyNicVportFieldSelect select, NicVportContext given) {
        if (select.roceEn()) {
            roceEnabled = given.roceEn();
            context.roceEn(roceEnabled);
        }
        if (select.mtu()) {
            context.mtu(given.mtu());
        }
        if (select.minInline()) {
            context.minWqeInlineMode(given.minWqeInlineMode());
        }
        if (select.promisc()) {
            context.promiscUc(given.promiscUc()).promiscMc(given.promiscMc()).promiscAll(given.promiscAll());
        }
        if (select.disableUcLocalLb()) {
            context.disableUcLocalLb(given.disableUcLocalLb());
        }
        if (select.disableMcLocalLb()) {
            context.disableMcLocalLb(given.disableMcLocalLb());
        }
    }

    /** An entry past the table's end is empty. */
    static void queryPkey(Command command, Routing routing) {
        QueryHcaVportPkeyIn in = command.input(new QueryHcaVportPkeyIn());
        requireOwn(in.otherVport(), in.vportNumber(), in.portNum());
        boolean all = in.pkeyIndex() == ALL_PKEYS;
        int count = all ? routing.partitionCount() : 1;
        QueryHcaVportPkeyOut out = command.output(new QueryHcaVportPkeyOut(), count * Integer.BYTES);
        for (int i = 0; i < count; i++) {
            int index = all ? i : in.pkeyIndex();
            out.pkey(i, index < Partitions.SIZE ? routing.partitions().get(index) : 0);
        }
    }
}
