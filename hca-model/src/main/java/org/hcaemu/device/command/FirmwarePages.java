package org.hcaemu.device.command;

import org.agrona.collections.LongArrayList;
import org.hcaemu.prm.command.ManagePagesIn;
import org.hcaemu.prm.command.ManagePagesOut;
import org.hcaemu.prm.command.PageStage;
import org.hcaemu.prm.command.PageTransfer;
import org.hcaemu.prm.command.QueryPagesOut;

/** The host pages that firmware borrows. The emulator keeps its contexts elsewhere, so it asks for few. */
final class FirmwarePages {
    private static final int BOOT_PAGES = 2;
    private static final int INIT_PAGES = 4;
    private static final int MAX_PAGES = 1 << 20;

    private final LongArrayList pages = new LongArrayList();

    int missing() {
        return Math.max(0, BOOT_PAGES + INIT_PAGES - pages.size());
    }

    void query(Command command) {
        int wanted =
                switch (command.opMod()) {
                    case PageStage.BOOT_PAGES -> Math.max(0, BOOT_PAGES - pages.size());
                    case PageStage.INIT_PAGES -> missing();
                    case PageStage.REGULAR_PAGES -> 0;
                    default -> throw CommandFailure.badOpMod(command.opMod());
                };
        command.output(new QueryPagesOut()).numPages(wanted);
    }

    void manage(Command command, boolean running) {
        ManagePagesIn in = command.input(new ManagePagesIn());
        CommandFailure.requireRange("function_id", in.functionId(), 0, 0);
        switch (command.opMod()) {
            case PageTransfer.ALLOCATION_FAIL -> {}
            case PageTransfer.ALLOCATION_SUCCESS -> take(command, in);
            case PageTransfer.HCA_RETURN_PAGES -> giveBack(command, in, running ? BOOT_PAGES + INIT_PAGES : 0);
            default -> throw CommandFailure.badOpMod(command.opMod());
        }
    }

    private void take(Command command, ManagePagesIn in) {
        long count = in.inputNumEntries();
        command.requireInput(ManagePagesIn.SIZE + count * Long.BYTES);
        CommandFailure.requireRange("input_num_entries", count, 0, MAX_PAGES - pages.size());
        for (int i = 0; i < count; i++) {
            if (Long.numberOfTrailingZeros(in.pas(i)) < Limits.LOG_PAGE) {
                throw CommandFailure.badParameter("pas[%d] is 0x%x, not aligned to 4 KiB", i, in.pas(i));
            }
        }
        for (int i = 0; i < count; i++) {
            pages.addLong(in.pas(i));
        }
    }

    private void giveBack(Command command, ManagePagesIn in, int kept) {
        int room = (command.outputLength() - ManagePagesOut.SIZE) / Long.BYTES;
        int count = (int) Math.max(0, Math.min(in.inputNumEntries(), Math.min(room, pages.size() - kept)));
        ManagePagesOut out =
                command.output(new ManagePagesOut(), count * Long.BYTES).outputNumEntries(count);
        for (int i = 0; i < count; i++) {
            out.pas(i, pages.removeAt(pages.size() - 1));
        }
    }
}
