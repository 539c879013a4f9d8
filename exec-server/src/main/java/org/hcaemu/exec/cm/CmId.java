package org.hcaemu.exec.cm;

import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.card.Neighbours;
import org.hcaemu.exec.card.Route;
import org.hcaemu.exec.card.Transport;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/** An {@code rdma_cm_id}: like a socket, it is bound, and then listens or connects. */
final class CmId {
    /** The Q_Key of every UD QP that the CM sets up. */
    static final int QKEY = 0x01234567;

    /** The {@code timeout} that Linux gives a QP over RoCE: about a second. */
    static final int ACK_TIMEOUT = 18;

    private static final int MOST_BACKLOG = 1024;
    private static final int MULTICAST_QP = 0xffffff;
    private static final long ARP_INTERVAL = TimeUnit.MILLISECONDS.toNanos(20);

    private enum Stage {
        IDLE,
        BOUND,
        LISTENING,
        RESOLVING,
        ADDRESS_RESOLVED,
        ROUTE_RESOLVED
    }

    final CmDevice device;
    final int handle;
    final int portSpace;
    final Transport transport;
    CmFile file;
    /** The library's name for it. A listener's child has none, and so no events, until it is accepted. */
    long uid;

    int eventsRead;
    IpEndpoint source = IpEndpoint.NONE;
    IpEndpoint destination = IpEndpoint.NONE;
    boolean reusesAddress;
    boolean oneFamily;
    int trafficClass;
    int ackTimeout = -1;

    private Stage stage = Stage.IDLE;
    private int backlog;
    private @Nullable Gsi port;
    private Gsi.@Nullable Link link;
    private @Nullable Connection connection;

    CmId(CmFile file, long uid, int portSpace, Transport transport) {
        this.file = file;
        this.uid = uid;
        this.portSpace = portSpace;
        this.transport = transport;
        device = file.device;
        handle = device.add(this);
    }

    boolean isListening() {
        return stage == Stage.LISTENING;
    }

    boolean hasRoute() {
        return stage == Stage.ROUTE_RESOLVED;
    }

    /** The adapter that it is bound to, if to any. */
    @Nullable
    Card card() {
        return port == null ? null : port.card;
    }

    @Nullable
    Route route() {
        return link == null ? null : Route.to(link.peer(), link.gidIndex(), trafficClass, link.port().card);
    }

    @Nullable
    Connection connection() {
        return connection;
    }

    Connection requireConnection() {
        if (connection == null) {
            throw Errno.invalid("the ID has no connection");
        }
        return connection;
    }

    void bind(IpEndpoint address) {
        Errno.require(stage == Stage.IDLE && address.family() != 0, "the ID is bound already, or there is no address");
        Gsi owner = device.portOf(address);
        if (owner == null && !address.isAny()) {
            throw new Errno(Errno.ENODEV, "no adapter has the address " + address.ip());
        }
        oneFamily |= address.family() == IpEndpoint.AF_INET;
        source = device.bindings.bind(this, address);
        port = owner;
        stage = Stage.BOUND;
    }

    void listen(int wantedBacklog) {
        if (stage == Stage.IDLE) {
            bind(IpEndpoint.any(IpEndpoint.AF_INET));
        }
        Errno.require(stage == Stage.BOUND || stage == Stage.LISTENING, "the ID is in use for a connection");
        device.bindings.requireAlone(this, source, false);
        reusesAddress = false;
        backlog = wantedBacklog > 0 ? Math.min(wantedBacklog, MOST_BACKLOG) : MOST_BACKLOG;
        stage = Stage.LISTENING;
    }

    boolean hasBacklogRoom() {
        return file.waitingRequests(this) < backlog;
    }

    /** As in Linux, an address of this machine is reached from the adapter that has it, unless the ID is bound. */
    void resolveAddress(IpEndpoint from, IpEndpoint to, long timeout) {
        Errno.require(to.family() != 0, "there is no destination");
        if (stage == Stage.IDLE) {
            bind(from.family() == 0 ? IpEndpoint.any(to.family()) : from);
        }
        Errno.require(
                stage == Stage.BOUND && source.family() == to.family(), "the ID is in use, or of the other family");
        Gsi near = port != null ? port : Objects.requireNonNullElse(device.portOf(to), device.firstPort());
        Gid own = near.card.ip(to.ip().isIpv4() || to.isAny() || to.isIpv6Loopback());
        destination = !to.isAny() ? to : to.withIp(to.family() == IpEndpoint.AF_INET ? own : new Gid(0, 1));
        if (source.isAny()) {
            source = source.withIp(destination.isIpv6Loopback() ? destination.ip() : own);
        }
        Gid peer = destination.isIpv6Loopback() ? device.firstPort().card.address() : destination.ip();
        port = near;
        stage = Stage.RESOLVING;
        awaitNeighbour(new Gsi.Link(near, near.card.gidIndex(own), peer), timeout);
    }

    private void awaitNeighbour(Gsi.Link way, long timeout) {
        Neighbours neighbours = way.port().card.neighbours();
        if (neighbours.find(way.peer()) != Neighbours.UNKNOWN) {
            link = way;
            stage = Stage.ADDRESS_RESOLVED;
            raise(CmEvent.Type.ADDR_RESOLVED, 0);
        } else if (timeout > 0 && neighbours.ask(way.peer())) {
            device.alarms.set(this, ARP_INTERVAL, () -> awaitNeighbour(way, timeout - ARP_INTERVAL));
        } else {
            stage = Stage.BOUND;
            raise(CmEvent.Type.ADDR_ERROR, timeout > 0 ? -Errno.EHOSTUNREACH : -Errno.ETIMEDOUT);
        }
    }

    void resolveRoute() {
        Errno.require(stage == Stage.ADDRESS_RESOLVED, "the address has not been resolved");
        stage = Stage.ROUTE_RESOLVED;
        raise(CmEvent.Type.ROUTE_RESOLVED, 0);
    }

    void connect(Terms terms) {
        Errno.require(
                stage == Stage.ROUTE_RESOLVED && connection == null, "the route has not been resolved, or is in use");
        connection = new Connection(this, Objects.requireNonNull(link), terms);
    }

    /** Makes the ID for a request to this listener. */
    CmId spawn(Transport wanted, Gsi.Link way, IpEndpoint own, IpEndpoint peer) {
        CmId child = new CmId(file, 0, portSpace, wanted);
        child.source = own;
        child.destination = peer;
        child.port = way.port();
        child.link = way;
        child.stage = Stage.ROUTE_RESOLVED;
        child.ackTimeout = ackTimeout;
        return child;
    }

    void announce(CmId listener, Connection requested, Terms terms) {
        connection = requested;
        file.add(new CmEvent(CmEvent.Type.CONNECT_REQUEST, this, listener, listener.uid, 0, parameters(terms)));
    }

    /** Over RoCE there is nobody to ask: the group's GID is its address. */
    CmEvent join(IpEndpoint group, long groupUid) {
        Card card = card();
        if (card == null || transport != Transport.UD || !group.ip().isMulticast()) {
            throw Errno.invalid("only an ID for datagrams that has an adapter can join, and only a multicast address");
        }
        int index = card.gidIndex(card.ip(group.ip().isIpv4()));
        Route route = Route.to(group.ip(), index, trafficClass, card);
        Terms terms = Terms.forDatagrams(MULTICAST_QP, QKEY, new byte[0]);
        return new CmEvent(
                CmEvent.Type.MULTICAST_JOIN,
                this,
                this,
                groupUid,
                0,
                Bytes.copyOf(terms.writeForDatagrams(new StructWriter(), route).toArray()));
    }

    void raise(CmEvent.Type type, int status) {
        raise(type, status, Terms.of(new byte[0]));
    }

    void raise(CmEvent.Type type, int status, Terms terms) {
        if (uid != 0) {
            file.add(new CmEvent(type, this, this, uid, status, parameters(terms)));
        }
    }

    private Bytes parameters(Terms terms) {
        StructWriter out = new StructWriter();
        return Bytes.copyOf(
                (transport == Transport.UD ? terms.writeForDatagrams(out, route()) : terms.write(out)).toArray());
    }

    void destroy() {
        if (connection != null) {
            connection.close();
        }
        device.alarms.cancel(this);
        device.bindings.unbind(this);
        device.ids.remove(handle);
    }
}
