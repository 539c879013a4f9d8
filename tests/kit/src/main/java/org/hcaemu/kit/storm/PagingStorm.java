package org.hcaemu.kit.storm;

import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigEq;
import org.hcaemu.kit.rig.RigPaging;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.mkey.PageFaultResumeIn;

/** Resumes page faults: the latest, old ones and ones that never were, rightly and wrongly. */
final class PagingStorm {
    private final Rig rig;
    private final Mangler mangler;
    private final RigEq faults;

    PagingStorm(Rig rig, Mangler mangler) {
        this.rig = rig;
        this.mangler = mangler;
        faults = new RigEq(
                rig, 1L << EventType.PAGE_FAULT, context -> context.logEqSize(1).oi(true));
    }

    void strike() {
        PageFaultResumeIn resume = RigPaging.resumeOf(faults.entry(mangler.random.nextInt(faults.entries())))
                .error(mangler.oneIn(3));
        mangler.spoil(resume, mangler.oneIn(4) ? 1 : 0);
        rig.firmware.run(resume);
    }
}
