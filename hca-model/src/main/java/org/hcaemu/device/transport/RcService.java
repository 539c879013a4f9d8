package org.hcaemu.device.transport;

import org.hcaemu.device.port.Routing;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.BthTransport;
import org.jspecify.annotations.Nullable;

/** The reliable connection. It runs every operation, the manufacturer's masked atomics too. */
class RcService extends Service {
    private final Outbound outbound;
    private final RemoteAccess access;

    RcService(Routing routing, Outbound outbound, RemoteAccess access) {
        this(ServiceType.RC, routing, outbound, access);
    }

    RcService(int type, Routing routing, Outbound outbound, RemoteAccess access) {
        super(type, BthTransport.RC, true, routing);
        this.outbound = outbound;
        this.access = access;
    }

    @Override
    boolean runs(Operation operation) {
        return true;
    }

    @Override
    boolean matchesTags() {
        return type == ServiceType.RC;
    }

    @Override
    boolean speaks(int transport) {
        return transport == BthTransport.RC || transport == BthTransport.VENDOR;
    }

    @Override
    final Responder newResponder(Qp qp, @Nullable Inlet inlet) {
        return new ReliableResponder(qp, inlet, outbound, access);
    }
}
