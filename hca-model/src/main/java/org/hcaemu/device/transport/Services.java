package org.hcaemu.device.transport;

import java.util.List;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.port.Routing;
import org.hcaemu.device.port.Vport;
import org.hcaemu.device.queue.SharedReceiveQueues;
import org.hcaemu.prm.qp.ServiceType;

/** The service types that a function offers. */
final class Services {
    private static final int SYNDROME_SERVICE_TYPE = 0x48b5c0;

    final ManagementService subnet;
    final ManagementService general;
    private final List<Service> all;

    Services(Vport vport, Outbound outbound, RemoteAccess access, SharedReceiveQueues srqs, long now) {
        Routing routing = vport.routing();
        subnet = new ManagementService(ServiceType.QP0, vport, access.memory);
        general = new ManagementService(ServiceType.QP1, vport, access.memory);
        all = List.of(
                new RcService(routing, outbound, access),
                new XrcService(routing, outbound, access, srqs),
                new DciService(routing, outbound, access, now),
                new UcService(routing, access),
                new UdService(ServiceType.UD, vport, access.memory),
                subnet,
                general,
                new UmrService(routing, outbound, access));
    }

    /** The service that a command asks for by its {@link ServiceType}. */
    Service of(int type) {
        for (Service service : all) {
            if (service.type == type && (type != ServiceType.QP0 || service.routing.hasSubnetManagement())) {
                return service;
            }
        }
        throw CommandFailure.badParameter("service type %s is not supported", ServiceType.nameOf(type))
                .withSyndrome(SYNDROME_SERVICE_TYPE);
    }
}
