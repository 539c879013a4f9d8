package org.hcaemu.device.command;

import java.nio.charset.StandardCharsets;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.DisableHcaIn;
import org.hcaemu.prm.command.EnableHcaIn;
import org.hcaemu.prm.command.InitHcaIn;
import org.hcaemu.prm.command.ManagePagesIn;
import org.hcaemu.prm.command.NopIn;
import org.hcaemu.prm.command.QueryAdapterIn;
import org.hcaemu.prm.command.QueryAdapterOut;
import org.hcaemu.prm.command.QueryHcaCapIn;
import org.hcaemu.prm.command.QueryIssiIn;
import org.hcaemu.prm.command.QueryIssiOut;
import org.hcaemu.prm.command.QueryPagesIn;
import org.hcaemu.prm.command.SetDriverVersionIn;
import org.hcaemu.prm.command.SetHcaCapIn;
import org.hcaemu.prm.command.SetIssiIn;
import org.hcaemu.prm.command.TeardownHcaIn;
import org.hcaemu.prm.command.TeardownProfile;

/** Brings a function up and down: ENABLE_HCA, ISSI, pages, capabilities, INIT_HCA, and back. */
public final class Lifecycle {
    private static final int ISSI = 1;
    private static final int MELLANOX_IEEE_ID = 0x02c9;
    private static final int MELLANOX_PCI_ID = 0x15b3;
    private static final String BOARD = "HCAEMU_00000001";

    private final Capabilities capabilities;
    private final Runnable onStart;
    private final Runnable dropObjects;
    private final FirmwarePages pages = new FirmwarePages();
    private CommandTable.Stage stage = CommandTable.Stage.DISABLED;
    private int issi;

    /** One action follows INIT_HCA, and the other destroys all the function's objects. */
    public Lifecycle(Capabilities capabilities, Runnable onStart, Runnable dropObjects) {
        this.onStart = onStart;
        this.capabilities = capabilities;
        this.dropObjects = dropObjects;
    }

    public CommandTable.Stage stage() {
        return stage;
    }

    public void addTo(CommandTable commands) {
        CommandTable.Stage enabled = CommandTable.Stage.ENABLED;
        commands.add(EnableHcaIn.OPCODE, CommandTable.Stage.DISABLED, this::enable);
        commands.add(NopIn.OPCODE, CommandTable.Stage.DISABLED, command -> {});
        commands.add(DisableHcaIn.OPCODE, enabled, this::disable);
        commands.add(QueryIssiIn.OPCODE, enabled, this::queryIssi);
        commands.add(SetIssiIn.OPCODE, enabled, this::setIssi);
        commands.add(QueryPagesIn.OPCODE, enabled, pages::query);
        commands.add(ManagePagesIn.OPCODE, enabled, command -> pages.manage(command, isRunning()));
        commands.add(QueryHcaCapIn.OPCODE, enabled, capabilities::query);
        commands.add(SetHcaCapIn.OPCODE, enabled, this::setCapabilities);
        commands.add(QueryAdapterIn.OPCODE, enabled, Lifecycle::queryAdapter);
        commands.add(InitHcaIn.OPCODE, enabled, this::init);
        // The text is for a management controller, and this card has none to tell.
        commands.add(SetDriverVersionIn.OPCODE, enabled, command -> command.requireInput(SetDriverVersionIn.SIZE));
        commands.add(TeardownHcaIn.OPCODE, this::teardown);
    }

    private boolean isRunning() {
        return stage == CommandTable.Stage.RUNNING;
    }

    private void requireStopped() {
        if (isRunning()) {
            throw CommandFailure.of(CommandStatus.BAD_SYS_STATE_ERR, "INIT_HCA has run, and TEARDOWN_HCA has not");
        }
    }

    private void enable(Command command) {
        CommandFailure.requireRange(
                "function_id", command.input(new EnableHcaIn()).functionId(), 0, 0);
        if (!isRunning()) {
            stage = CommandTable.Stage.ENABLED;
        }
    }

    private void disable(Command command) {
        CommandFailure.requireRange(
                "function_id", command.input(new DisableHcaIn()).functionId(), 0, 0);
        requireStopped();
        stage = CommandTable.Stage.DISABLED;
        issi = 0;
    }

    private void queryIssi(Command command) {
        command.output(new QueryIssiOut()).currentIssi(issi).supportedIssiDw0(1 << ISSI);
    }

    private void setIssi(Command command) {
        requireStopped();
        CommandFailure.requireRange(
                "current_issi", command.input(new SetIssiIn()).currentIssi(), ISSI, ISSI);
        issi = ISSI;
    }

    private void setCapabilities(Command command) {
        requireStopped();
        capabilities.set(command);
    }

    private static void queryAdapter(Command command) {
        command.output(new QueryAdapterOut())
                .queryAdapterStruct()
                .ieeeVendorId(MELLANOX_IEEE_ID)
                .vsdVendorId(MELLANOX_PCI_ID)
                .vsdContdPsid(BOARD.getBytes(StandardCharsets.US_ASCII));
    }

    private void init(Command command) {
        requireStopped();
        if (pages.missing() > 0) {
            throw CommandFailure.of(
                    CommandStatus.NO_RES_ERR, "%d of the pages that QUERY_PAGES asks for are missing", pages.missing());
        }
        stage = CommandTable.Stage.RUNNING;
        onStart.run();
    }

    private void teardown(Command command) {
        int profile = command.input(new TeardownHcaIn()).profile();
        CommandFailure.requireRange(
                "profile", profile, TeardownProfile.GRACEFUL_CLOSE, TeardownProfile.PREPARE_FAST_TEARDOWN);
        if (profile == TeardownProfile.PREPARE_FAST_TEARDOWN) {
            return; // disabling nic_interface, which the driver does next, needs no preparation here
        }
        stage = CommandTable.Stage.ENABLED;
        dropObjects.run();
    }
}
