package org.hcaemu.device.management;

import java.time.Duration;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.engine.Scheduler;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.port.Registers;
import org.hcaemu.device.queue.EventQueues;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.eq.FirmwareEvent;
import org.hcaemu.prm.eq.ResetStep;
import org.hcaemu.prm.register.Mfrl;
import org.hcaemu.prm.register.RegisterId;
import org.hcaemu.prm.register.ResetState;

/**
 * MFRL: agrees on a reset with the driver. The driver then stops the function by a fast teardown, which drops all that
 * the firmware holds, this negotiation included.
 */
final class FirmwareReset extends Task {
    /** As long as Linux waits. */
    private static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final int DRIVER_AND_LINK = 1 << 3;
    private static final int WHOLE_CHIP = 1;
    private static final int AGREES = 1;
    private static final int REFUSES = 2;

    private final Scheduler scheduler;
    private final EventQueues eqs;
    private int state = ResetState.IDLE;

    FirmwareReset(Scheduler scheduler, EventQueues eqs) {
        this.scheduler = scheduler;
        this.eqs = eqs;
    }

    void addTo(Registers registers) {
        registers.add(RegisterId.MFRL, Mfrl::new, this::access);
    }

    private void access(Mfrl register, boolean write) {
        if (write) {
            CommandFailure.refuseIf(register.resetLevel() != DRIVER_AND_LINK, "a reset_level other than 3");
            CommandFailure.requireRange("rst_type_sel", register.rstTypeSel(), 0, 0);
            int answer = register.pciSyncForFwUpdateResp();
            if (register.pciSyncForFwUpdateStart()) {
                CommandFailure.requireRange("pci_sync_for_fw_update_resp", answer, 0, 0);
                ask();
            } else {
                CommandFailure.requireRange("pci_sync_for_fw_update_resp", answer, AGREES, REFUSES);
                hear(answer == AGREES);
            }
        }
        register.clear().resetLevel(DRIVER_AND_LINK).resetType(WHOLE_CHIP).resetState(state);
    }

    private void ask() {
        if (state == ResetState.IN_NEGOTIATION || state == ResetState.RESET_IN_PROGRESS) {
            throw CommandFailure.of(CommandStatus.BAD_SYS_STATE_ERR, "a reset has been asked for already");
        }
        if (!eqs.anyTakes(EventType.GENERAL_EVENT)) {
            throw CommandFailure.of(CommandStatus.BAD_SYS_STATE_ERR, "no EQ takes the event that asks for a reset");
        }
        scheduler.setAlarm(this, PATIENCE.toNanos());
        step(ResetState.IN_NEGOTIATION, ResetStep.RESET_REQUEST);
    }

    private void hear(boolean agrees) {
        if (state != ResetState.IN_NEGOTIATION) {
            throw CommandFailure.of(CommandStatus.BAD_SYS_STATE_ERR, "no reset waits for an answer");
        }
        scheduler.cancelAlarm(this);
        if (agrees) {
            step(ResetState.RESET_IN_PROGRESS, ResetStep.RESET_NOW);
        } else {
            step(ResetState.NACK, ResetStep.RESET_ABORT);
        }
    }

    @Override
    protected void run() {
        if (state == ResetState.IN_NEGOTIATION && !hasAlarm()) {
            step(ResetState.NEG_TIMEOUT, ResetStep.RESET_ABORT);
        }
    }

    private void step(int next, int told) {
        state = next;
        eqs.firmwareEvent(EventType.GENERAL_EVENT, FirmwareEvent.PCI_SYNC_FOR_FW_UPDATE, told);
    }
}
