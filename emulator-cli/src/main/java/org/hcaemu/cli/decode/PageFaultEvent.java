package org.hcaemu.cli.decode;

import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.mkey.PageFaultResumeIn;
import org.hcaemu.prm.mkey.PageFaultSubtype;
import org.hcaemu.prm.mkey.PageFaultType;
import org.hcaemu.prm.mkey.RdmaFaultEvent;
import org.hcaemu.prm.mkey.WqeFaultEvent;

/** Says what the EQE of a page fault asks of a driver. */
final class PageFaultEvent {
    private PageFaultEvent() {}

    static Decoded explain(Eqe eqe, Decoded decoded) {
        PageFaultResumeIn resume = new PageFaultResumeIn()
                .allocate()
                .pageFaultType(eqe.wqeFault().type())
                .wqNumber(eqe.wqeFault().wqNumber());
        if (eqe.eventSubType() == PageFaultSubtype.WQE) {
            WqeFaultEvent fault = eqe.wqeFault();
            resume.faultToken(Wrapping.to24(fault.token()));
            String queue = fault.type() == PageFaultType.SHARED_RECEIVE ? "SRQ " : "QP ";
            decoded.say("A page fault: WQE " + fault.wqeIndex() + " of " + queue + Decoded.hex(fault.wqNumber())
                    + " has met an absent page, after " + fault.bytesCommitted() + " bytes of its data.");
        } else {
            RdmaFaultEvent fault = eqe.rdmaFault();
            resume.faultToken(fault.token());
            decoded.say("A page fault: a peer's request for " + fault.rdmaOpLen() + " bytes at "
                    + Decoded.hex(fault.rdmaVa()) + " of key " + Decoded.hex(Integer.toUnsignedLong(fault.rKey()))
                    + " has met an absent page, after " + fault.bytesCommitted() + " bytes.");
        }
        return decoded.say("What waits: " + Decoded.meaning(PageFaultType.enumeration(), resume.pageFaultType()))
                .say("Map the rest by UMR, and then send PAGE_FAULT_RESUME with page_fault_type "
                        + resume.pageFaultType() + ", wq_number " + Decoded.hex(resume.wqNumber()) + " and fault_token "
                        + Decoded.hex(resume.faultToken()) + ".");
    }
}
