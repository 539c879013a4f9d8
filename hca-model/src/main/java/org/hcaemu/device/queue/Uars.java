package org.hcaemu.device.queue;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.memory.DeviceMemory;
import org.hcaemu.prm.command.AllocUarIn;
import org.hcaemu.prm.command.AllocUarOut;
import org.hcaemu.prm.command.DeallocUarIn;
import org.hcaemu.prm.wqe.BlueflameBuffer;
import org.hcaemu.prm.wqe.UarPage;
import org.jspecify.annotations.Nullable;

/** The table of UAR pages. */
public final class Uars {
    /** A page of doorbells, with the bytes of those that arrive in pieces. */
    static final class Uar extends DeviceObject {
        /** The doorbell at the start of each BlueFlame buffer, as a little-endian processor would load it. */
        final long[] sendDoorbells = new long[(UarPage.SIZE - UarPage.BLUEFLAME_OFFSET) / BlueflameBuffer.SIZE];

        private @Nullable UnsafeBuffer written;

        UnsafeBuffer written() {
            if (written == null) {
                written = new UnsafeBuffer(new byte[UarPage.SIZE]);
            }
            return written;
        }
    }

    final ObjectTable<Uar> table;

    public Uars(Inventory inventory, CommandTable commands) {
        table = inventory.table("UAR", Limits.FIRST_UAR, (DeviceMemory.WINDOW >> Limits.LOG_PAGE) - Limits.FIRST_UAR);
        commands.add(AllocUarIn.OPCODE, c -> c.output(new AllocUarOut())
                .uar(table.add(c, new Uar()).number()));
        commands.add(DeallocUarIn.OPCODE, this::free);
    }

    /** A process that closes its device with a CQ still open frees the page first, and Linux never tries again. */
    private void free(Command command) {
        int number = command.input(new DeallocUarIn()).uar();
        if (ObjectTable.isUser(command.uid())) {
            table.withdraw(command, number);
        } else {
            table.remove(command, number);
        }
    }

    /** The page that a command names for a new queue. */
    public DeviceObject resource(Command command, int number) {
        return table.resource(command, number);
    }
}
