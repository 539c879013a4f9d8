package org.hcaemu.device.memory;

import org.agrona.DirectBuffer;
import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.prm.mkey.CreatePsvIn;
import org.hcaemu.prm.mkey.CreatePsvOut;
import org.hcaemu.prm.mkey.DestroyPsvIn;
import org.hcaemu.prm.mkey.SetPsvSegment;
import org.hcaemu.prm.wqe.ControlSegment;
import org.jspecify.annotations.Nullable;

/** The table of PSVs, its commands, and the WQE that sets one. */
final class Psvs {
    private static final int FIRST = 1;
    private static final int MOST_AT_ONCE = 4;

    private final Inventory inventory;
    private final Domains domains;
    private final ObjectTable<Psv> table;
    private final SetPsvSegment segment = new SetPsvSegment();

    Psvs(Inventory inventory, CommandTable commands, Domains domains) {
        this.inventory = inventory;
        this.domains = domains;
        table = inventory.table("PSV", FIRST, Limits.numbers(FIRST, Limits.LOG_MKEYS));
        commands.add(CreatePsvIn.OPCODE, this::create);
        commands.add(
                DestroyPsvIn.OPCODE,
                c -> table.remove(c, c.input(new DestroyPsvIn()).psvn()));
    }

    /** Null unless the PSV exists in this PD. */
    @Nullable
    Psv find(int number, int pd) {
        Psv psv = table.find(number);
        return psv != null && psv.pd == pd ? psv : null;
    }

    /** Runs a SET_PSV. Its guard is of no use here, as each block's sum starts from the seed that the format names. */
    Umr.Result set(DirectBuffer wqe, int size, KeyUser user) {
        if (size < ControlSegment.SIZE + SetPsvSegment.SIZE) {
            return Umr.Result.TOO_SHORT;
        }
        Psv psv = table.find(segment.wrap(wqe, ControlSegment.SIZE).psvNum());
        if (psv == null || !user.reaches(psv.pd)) {
            return Umr.Result.NO_SUCH_PSV;
        }
        psv.appTag = segment.appTag();
        psv.refTag = segment.refTag();
        return Umr.Result.DONE;
    }

    private void create(Command command) {
        CreatePsvIn in = command.input(new CreatePsvIn());
        CreatePsvOut out = command.output(new CreatePsvOut());
        CommandFailure.requireRange("num_psv", in.numPsv(), 1, MOST_AT_ONCE);
        DeviceObject pd = domains.pds().resource(command, in.pd());
        CommandFailure.requireRange(
                "the count of PSVs", table.size() + in.numPsv(), 0, Limits.numbers(FIRST, Limits.LOG_MKEYS));
        inventory.requireRoom((long) in.numPsv() * ObjectTable.OBJECT_BYTES);
        int[] numbers = new int[MOST_AT_ONCE];
        for (int i = 0; i < in.numPsv(); i++) {
            Psv psv = table.add(command, new Psv(pd.number()));
            psv.hold(pd);
            numbers[i] = psv.number();
        }
        out.psv0Index(numbers[0]).psv1Index(numbers[1]).psv2Index(numbers[2]).psv3Index(numbers[3]);
    }
}
