package org.hcaemu.trace.misuse;

import java.util.LinkedHashMap;
import java.util.Map;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.UmrCheck;
import org.hcaemu.prm.wqe.UmrControlSegment;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.PageFaultEnded;
import org.hcaemu.trace.PageFaultRaised;
import org.hcaemu.trace.WqeFetched;
import org.jspecify.annotations.Nullable;

/** Finds page faults that nobody serves, and accesses for which the driver has no page. */
final class PageFaultRules {
    /** A fault that has waited this long at the end has been forgotten. */
    private static final long PATIENCE_NANOS = 1_000_000_000;
    /** A resume may lose a race with an eviction, but hardly this often. */
    private static final int MAX_VAIN_RESUMES = 16;

    private record Waiting(PageFaultRaised fault, long since) {}

    private final Witness witness;
    private final PayloadWatch payloads;
    private final Map<Integer, Waiting> waiting = new LinkedHashMap<>();
    private @Nullable PageFaultRaised lastResumed;
    private int vainResumes;

    PageFaultRules(Witness witness, PayloadWatch payloads) {
        this.witness = witness;
        this.payloads = payloads;
    }

    /** Notices a UMR that changes the translations of a key in use. */
    void onSendWqe(WqeFetched fetched) {
        if (witness.control(fetched.wqe()).opcode() == WqeOpcode.UMR
                && fetched.wqe().length() >= ControlSegment.SIZE + UmrControlSegment.SIZE) {
            UmrControlSegment umr = new UmrControlSegment().wrap(witness.view(fetched.wqe()), ControlSegment.SIZE);
            if (umr.xltOctowords() > 0) {
                lastResumed = null;
                if (umr.translationOffsetEn() && umr.checkFree() != UmrCheck.MUST_BE_FREE) {
                    payloads.onPagesMoved();
                }
            }
        }
    }

    void onRaised(PageFaultRaised fault) {
        if (!fault.heard()) {
            report(
                    fault,
                    "no EQ takes page faults. A page is absent if its MTT lacks rd_en or wr_en,"
                            + " and behind the null key");
            return;
        }
        waiting.put(fault.token(), new Waiting(fault, witness.clock.nanoTime()));
        boolean again = lastResumed != null
                && lastResumed.key() == fault.key()
                && lastResumed.address() == fault.address()
                && lastResumed.number() == fault.number();
        vainResumes = again ? vainResumes + 1 : 0;
        if (vainResumes == MAX_VAIN_RESUMES) {
            report(fault, "it has been resumed " + MAX_VAIN_RESUMES + " times with no UMR that maps the page");
        }
    }

    void onEnded(PageFaultEnded ended) {
        Waiting was = waiting.remove(ended.token());
        lastResumed = was != null && ended.ending() == PageFaultEnded.Ending.RESUMED ? was.fault() : null;
        if (was != null && ended.ending() == PageFaultEnded.Ending.FAILED) {
            PageFaultRaised fault = was.fault();
            String seen = "the page at " + Witness.hex(fault.address())
                    + " was absent, and the driver resumed its fault with an error:"
                    + " it has no memory for all that is left of the access";
            witness.report(
                    Rule.MKEY_VIOLATION,
                    "key " + Witness.hex(fault.key()) + " on " + fault.kind().label(fault.number()),
                    seen,
                    fault.parts());
        }
    }

    void clear() {
        waiting.clear();
        lastResumed = null;
    }

    /** A guest may be stopped at any moment. */
    void reportPending() {
        waiting.values().removeIf(each -> {
            boolean forgotten = !witness.concurrent && witness.clock.nanoTime() - each.since() >= PATIENCE_NANOS;
            if (forgotten) {
                report(each.fault(), "no PAGE_FAULT_RESUME has come");
            }
            return forgotten;
        });
    }

    private void report(PageFaultRaised fault, String why) {
        witness.report(
                Rule.PAGE_FAULT_UNSERVED,
                fault.kind().label(fault.number()),
                "it " + fault.explanation() + ", and " + why,
                fault.parts());
    }
}
