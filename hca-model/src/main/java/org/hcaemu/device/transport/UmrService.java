package org.hcaemu.device.transport;

import org.hcaemu.device.port.Routing;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.ServiceType;

/** The kernel's REG_UMR QP. It goes through a connection's states, changes the keys of every PD, and sends nothing. */
final class UmrService extends RcService {
    UmrService(Routing routing, Outbound outbound, RemoteAccess access) {
        super(ServiceType.REG_UMR, routing, outbound, access);
    }

    @Override
    boolean hasDomain() {
        return false;
    }

    @Override
    boolean isConnected() {
        return false;
    }

    @Override
    void checkSizes(QpContext wanted) {}

    @Override
    boolean runs(Operation operation) {
        return operation.kind == Operation.Kind.LOCAL;
    }

    @Override
    boolean speaks(int transport) {
        return false;
    }
}
