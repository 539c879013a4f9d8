package org.hcaemu.host.verbs;

import org.hcaemu.prm.qp.AllocXrcdIn;
import org.hcaemu.prm.qp.AllocXrcdOut;
import org.hcaemu.prm.qp.DeallocXrcdIn;

/** Joins XRC receive QPs with the SRQs that their peers may address. */
public final class XrcDomain extends VerbsObject {
    private final int number;

    XrcDomain(VerbsScope scope) {
        super(scope);
        number = commands()
                .execute(new AllocXrcdIn().allocate().opcode(AllocXrcdIn.OPCODE), new AllocXrcdOut())
                .xrcd();
        opened();
    }

    public int number() {
        return number;
    }

    @Override
    public String toString() {
        return named("XRC domain", number);
    }

    @Override
    void destroy() {
        commands()
                .execute(new DeallocXrcdIn()
                        .allocate()
                        .opcode(DeallocXrcdIn.OPCODE)
                        .xrcd(number));
    }
}
