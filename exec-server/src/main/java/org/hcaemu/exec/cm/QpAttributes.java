package org.hcaemu.exec.cm;

import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.card.QpMask;
import org.hcaemu.exec.card.Rights;
import org.hcaemu.exec.card.Route;
import org.hcaemu.exec.card.Transport;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.prm.qp.PathMtu;

/** What the CM tells a library about its ID: the attributes for each step of its QP, and the route. */
final class QpAttributes {
    private static final int INIT = 1;
    private static final int RTR = 2;
    private static final int RTS = 3;
    private static final int PATH_RECORD = 64;
    private static final int EXACTLY = 2;
    private static final int RATE_100_GBPS = 16;
    private static final int PACKET_LIFETIME = 16;

    private QpAttributes() {}

    /** A {@code struct ib_uverbs_qp_attr}. It has all that is known; the mask says what the step takes. */
    static StructWriter forState(CmId id, int state) {
        Errno.require(id.card() != null, "the ID has no adapter yet");
        Connection connection = id.transport == Transport.UD ? null : id.connection();
        Route route = id.route();
        StructWriter out = new StructWriter();
        if (connection == null || route == null) {
            int mask = QpMask.STATE
                    | QpMask.PKEY_INDEX
                    | QpMask.PORT
                    | (id.transport == Transport.UD ? QpMask.QKEY : QpMask.ACCESS_FLAGS);
            return out.u32(mask).u32(state).zeros(12).u32(CmId.QKEY).padTo(133).u8(Driver.PORT);
        }
        Errno.require(state == INIT || connection.hasTerms(), "the peer has not answered");
        Terms terms = connection.agreed();
        int rights =
                Rights.REMOTE_WRITE | (terms.responderResources() > 0 ? Rights.REMOTE_READ | Rights.REMOTE_ATOMIC : 0);
        out.u32(maskFor(id.transport, state))
                .u32(state)
                .u32(0)
                .u32(connection.request().pathMtu())
                .u32(0)
                .u32(0);
        out.u32(connection.ownPsn()).u32(connection.peerPsn()).u32(terms.qpn()).u32(rights);
        route.writeAhAttr(out)
                .padTo(130)
                .u8(terms.initiatorDepth())
                .u8(terms.responderResources())
                .u8(0)
                .u8(Driver.PORT);
        out.u8(id.ackTimeout >= 0 ? id.ackTimeout : connection.request().localAckTimeout());
        return out.u8(terms.retryCount()).u8(terms.rnrRetryCount());
    }

    private static int maskFor(Transport transport, int state) {
        return QpMask.STATE
                | switch (state) {
                    case INIT -> QpMask.ACCESS_FLAGS | QpMask.PKEY_INDEX | QpMask.PORT;
                    case RTR -> transport.neededToReceive();
                    case RTS -> transport.neededToSend();
                    default -> throw Errno.invalid("the CM has attributes for INIT, RTR and RTS alone");
                };
    }

    /** A {@code struct rdma_ucm_query_route_resp}, without the device's index: only netlink could match that. */
    static StructWriter routeOf(CmId id) {
        Card card = id.card();
        Route route = id.route();
        StructWriter out = new StructWriter().be64(card == null ? 0 : card.guid());
        if (card != null) {
            Route.writeGid(out, route == null ? IpEndpoint.NONE.ip() : route.destination());
            Route.writeGid(
                    out,
                    route == null
                            ? id.source.ip()
                            : card.gid(route.sourceIndex()).gid());
            Connection connection = id.transport == Transport.UD ? null : id.connection();
            out.zeros(12)
                    .u32(1)
                    .u32(
                            connection == null
                                    ? PathMtu.BYTES_4096
                                    : connection.request().pathMtu());
            out.u16(Card.PKEY).u8(Route.HOPS).u8(id.trafficClass).u8(1).u8(0);
            out.u8(EXACTLY).u8(EXACTLY).u8(RATE_100_GBPS).u8(EXACTLY).u8(PACKET_LIFETIME);
        }
        id.destination.write(id.source.write(out.padTo(Long.BYTES + 2 * PATH_RECORD)));
        return out.u32(id.hasRoute() ? 1 : 0).u8(card == null ? 0 : Driver.PORT).zeros(3);
    }
}
