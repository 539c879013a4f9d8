package org.hcaemu.device.transport;

import java.util.List;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.port.RoceAddresses;
import org.hcaemu.device.port.Vport;
import org.hcaemu.device.queue.SharedReceiveQueues;
import org.hcaemu.prm.qp.ServiceType;

/** The service types that a function offers. */
final class Services {
    private static final int SYNDROME_SERVICE_TYPE = 0x48b5c0;

    final GsiService gsi;
    private final List<Service> all;

    Services(Vport vport, Routing routing, Outbound outbound, RemoteAccess access, SharedReceiveQueues srqs, long now) {
        RoceAddresses addresses = vport.addresses();
        gsi = new GsiService(vport, routing, access.memory);
        all = List.of(
                new RcService(addresses, outbound, access),
                new XrcService(addresses, outbound, access, srqs),
                new DciService(addresses, routing, outbound, access, now),
                new UcService(addresses, access),
                new UdService(ServiceType.UD, vport, routing, access.memory),
                gsi,
                new UmrService(addresses, outbound, access));
    }

    /** The service that a command asks for by its {@link ServiceType}. */
    Service of(int type) {
        for (Service service : all) {
            if (service.type == type) {
                return service;
            }
        }
        throw CommandFailure.badParameter("service type %s is not supported", ServiceType.nameOf(type))
                .withSyndrome(SYNDROME_SERVICE_TYPE);
    }
}
