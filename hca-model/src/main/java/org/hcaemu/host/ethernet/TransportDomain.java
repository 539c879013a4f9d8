package org.hcaemu.host.ethernet;

import org.hcaemu.prm.command.AllocTransportDomainIn;
import org.hcaemu.prm.command.AllocTransportDomainOut;
import org.hcaemu.prm.command.DeallocTransportDomainIn;

/** A group of SQs and TIRs. A TIR does not take what its own domain sends, unless it is told to. */
public final class TransportDomain extends NicObject {
    TransportDomain(Nic nic) {
        super(nic, NicObject.Kind.TRANSPORT_DOMAIN);
        AllocTransportDomainIn in = new AllocTransportDomainIn().allocate().opcode(AllocTransportDomainIn.OPCODE);
        opened(nic.run(in, new AllocTransportDomainOut()).transportDomain());
    }

    @Override
    void destroy() {
        nic.run(new DeallocTransportDomainIn()
                .allocate()
                .opcode(DeallocTransportDomainIn.OPCODE)
                .transportDomain(number()));
    }
}
