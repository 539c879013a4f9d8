package org.hcaemu.kit.rig;

import static org.hcaemu.kit.rig.Expect.that;

import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.qp.AllocQCounterIn;
import org.hcaemu.prm.qp.AllocQCounterOut;
import org.hcaemu.prm.qp.QueryQCounterIn;
import org.hcaemu.prm.qp.QueryQCounterOut;

/** The set of Q counters that the rig's QPs count in, if the device has such sets. */
public final class RigCounters {
    public final int number;
    private final Rig rig;
    private final boolean exists;

    RigCounters(Rig rig) {
        this.rig = rig;
        exists = rig.general.maxQpCnt() > 0;
        number = exists
                ? rig.firmware
                        .run(new AllocQCounterIn().allocate(), new AllocQCounterOut())
                        .counterSetId()
                : 0;
    }

    /** Reads the counters and clears them. */
    public QueryQCounterOut take() {
        return rig.firmware.run(
                new QueryQCounterIn().allocate().counterSetId(number).clearField(true), new QueryQCounterOut());
    }

    /**
     * Checks that the named counters have counted since the last call, if the device advertises all that Linux
     * shows.
     */
    public void counted(String... names) {
        GeneralCapabilities general = rig.general;
        if (exists && general.outOfSeqCnt() && general.retransmissionQCounters() && general.enhancedErrorQCounters()) {
            QueryQCounterOut out = take();
            for (String name : names) {
                that(Flyweights.get(out, name) != 0, "the Q counter " + name + " has not counted");
            }
        }
    }
}
