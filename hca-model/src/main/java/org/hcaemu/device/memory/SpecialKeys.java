package org.hcaemu.device.memory;

import org.hcaemu.device.command.Command;
import org.hcaemu.prm.mkey.QuerySpecialContextsOut;
import org.hcaemu.prm.wqe.ListKey;

/** The keys that need no creating. Their indexes lie below those that CREATE_MKEY hands out. */
final class SpecialKeys {

    /** Takes addresses as physical. */
    static final int RESERVED = 0x200;

    /** Has no pages, so every access is a page fault. */
    static final int NULL = 0x300;

    /** Discards what is written, and reads as zeros; the PRM leaves the pattern that it reads as to the device. */
    static final int DUMP_FILL = 0x700;

    /** Marks a repeated block in a list of KLMs. */
    static final int REPEATED = 0x400;

    static final int FIRST_INDEX = 0x10;

    private SpecialKeys() {}

    static void query(Command command) {
        command.output(new QuerySpecialContextsOut())
                .dumpFillMkey(DUMP_FILL)
                .resdLkey(RESERVED)
                .nullMkey(NULL)
                .repeatedMkey(REPEATED)
                .terminateScatterListMkey(ListKey.TERMINATOR);
    }
}
