package org.hcaemu.host.verbs;

import org.hcaemu.prm.wqe.AddressVector;

/** The way to a UD QP, a multicast group or a DC target. It is the driver's alone: each WQE carries a copy. */
public final class AddressHandle {
    final AddressVector vector = new AddressVector().allocate();

    /** The type of the QPs that can use it. */
    final QpType type;

    AddressHandle(GidTable gids, QpEndpoint peer, ConnectionOptions options) {
        type = QpType.UD;
        aim(gids, peer, options);
    }

    AddressHandle(GidTable gids, DcEndpoint target, ConnectionOptions options) {
        type = QpType.DCI;
        aim(gids, new QpEndpoint(target.dctn(), 0, target.gid(), target.mac(), 0), options);
        vector.dcKey(target.accessKey());
    }

    private void aim(GidTable gids, QpEndpoint peer, ConnectionOptions options) {
        if (gids.infiniband == null) {
            // The priority's three bits are followed by the drop-eligible bit.
            vector.sl(options.priority * 2)
                    .udpSport(options.udpPort(gids, peer.gid(), peer.qpn()))
                    .rmac(peer.mac());
        } else {
            vector.sl(options.serviceLevel).rlid(peer.lid());
        }
        vector.qkey(peer.qkey())
                .ext(true)
                .dqpDctNumber(peer.qpn())
                .tclass(options.trafficClass)
                .hopLimit(options.hopLimit)
                .grh(gids.infiniband == null || options.global || peer.gid().isMulticast())
                .srcAddrIndex(options.sourceIndex(gids))
                .flowLabel(options.flowLabel)
                .rgid(peer.gid().bytes());
    }
}
