package org.hcaemu.host.verbs;

import org.hcaemu.prm.wqe.AddressVector;

/** The way to a UD QP or a multicast group. It is the driver's alone: each WQE carries a copy. */
public final class AddressHandle {
    final AddressVector vector = new AddressVector().allocate();

    AddressHandle(GidTable gids, QpEndpoint peer, ConnectionOptions options) {
        vector.qkey(peer.qkey())
                .ext(true)
                .dqpDctNumber(peer.qpn())
                // The priority's three bits are followed by the drop-eligible bit.
                .sl(options.priority * 2)
                .udpSport(options.udpPort(gids, peer.gid(), peer.qpn()))
                .rmac(peer.mac())
                .tclass(options.trafficClass)
                .hopLimit(options.hopLimit)
                .grh(true)
                .srcAddrIndex(options.sourceIndex(gids))
                .flowLabel(options.flowLabel)
                .rgid(peer.gid().bytes());
    }
}
