package org.hcaemu.host.verbs;

import org.hcaemu.host.Checks;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.command.CreateGeneralObjectIn;
import org.hcaemu.prm.command.CreateGeneralObjectOut;
import org.hcaemu.prm.command.DestroyGeneralObjectIn;
import org.hcaemu.prm.command.GeneralObjectType;
import org.hcaemu.prm.command.SecondCapabilities;

/** Consecutive QP numbers that no queue of the adapter gets while this is open. */
public final class ReservedQpRange extends VerbsObject {
    private final int first;
    private final int count;

    ReservedQpRange(VerbsScope scope, int atLeast) {
        super(scope);
        SecondCapabilities limits =
                scope.driver.firmware().capabilities(CapabilityType.GENERAL_2, new SecondCapabilities());
        Checks.within("the count of QP numbers", atLeast, 1, 1 << limits.logReservedQpnMaxAlloc());
        int log = Math.max(Ring.logOf(atLeast), limits.logReservedQpnGranularity());
        CreateGeneralObjectIn in = new CreateGeneralObjectIn()
                .allocate()
                .opcode(CreateGeneralObjectIn.OPCODE)
                .objType(GeneralObjectType.RESERVED_QPN)
                .logObjRange(log);
        first = commands().execute(in, new CreateGeneralObjectOut()).objId();
        count = 1 << log;
        opened();
    }

    public int first() {
        return first;
    }

    /** How many numbers it has, which may be more than were asked for. */
    public int count() {
        return count;
    }

    @Override
    public String toString() {
        return named("reserved QP range", first);
    }

    @Override
    void destroy() {
        commands()
                .execute(new DestroyGeneralObjectIn()
                        .allocate()
                        .opcode(DestroyGeneralObjectIn.OPCODE)
                        .objType(GeneralObjectType.RESERVED_QPN)
                        .objId(first));
    }
}
