package org.hcaemu.device.transport;

import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Task;
import org.hcaemu.device.queue.Inlet;
import org.hcaemu.prm.eq.EventQueueType;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.qp.DctContext;
import org.hcaemu.prm.qp.DctState;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.prm.wire.AethSyndrome;
import org.hcaemu.prm.wire.BthOperation;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.prm.wire.DcConnect;
import org.hcaemu.trace.DcConnectionChanged;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.trace.Topic;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PortMtu;
import org.hcaemu.wire.Route;
import org.jspecify.annotations.Nullable;

/**
 * A DC target. It keeps a connection for each initiator that has presented its key, and remembers those that have
 * ended for a while, so that a late copy of a connect does not run its requests again.
 */
final class Dct extends DeviceObject implements Endpoint {
    private static final int CONNECTION_BYTES = 2048;
    private static final int MAX_REMEMBERED = 1 << 12;
    private static final int MAX_REFUSALS = 64;

    /** The number of an initiator's last connection, and until when it matters. */
    private record Ended(int connection, long until) {}

    private record Refusal(Path path, int psn, int syndrome) {}

    final DctContext context = new DctContext().allocate();
    boolean armed;
    /** What each of its connections is a copy of. */
    final Qp template;

    private final DctService service;
    private final Engine engine;
    private final Route source;
    private final Map<DcConnection.Initiator, DcConnection> connections = new LinkedHashMap<>();
    private final Map<DcConnection.Initiator, Ended> ended = new LinkedHashMap<>();
    private final ArrayDeque<Refusal> refusals = new ArrayDeque<>(0);
    private @Nullable Path lastRefused;
    private final DcConnect greeting = new DcConnect();
    private final Task refuser = new Task() {
        @Override
        protected void run() {
            Outbound outbound = service.outbound;
            while (!refusals.isEmpty()
                    && outbound.admits(this, refusals.element().path(), true)) {
                Refusal refusal = refusals.remove();
                Packet packet =
                        outbound.begin(refusal.path(), BthTransport.DC | BthOperation.ACKNOWLEDGE, refusal.psn());
                packet.syndrome = refusal.syndrome();
                packet.msn = 0;
                outbound.send(refusal.path());
            }
        }
    };

    /** The route has its source, and all else but a destination. */
    Dct(DctService service, DctContext created, Qp template, Route source) {
        this.service = service;
        this.template = template;
        this.source = source;
        engine = template.engine;
        context.copy(created);
    }

    int connectionCount() {
        return connections.size();
    }

    ReliableResponder newResponder(DcConnection connection) {
        Qp.Parts parts = template.parts;
        return service.newResponder(
                connection,
                new Inlet(
                        Objects.requireNonNull(parts.pool()),
                        Objects.requireNonNull(parts.receiveCq()),
                        template.userIndex));
    }

    @Override
    public void receive(Packet packet, boolean looped) {
        Route route = packet.route;
        if (!service.speaks(Opcodes.transport(packet.opcode)) || !Opcodes.isRequest(packet.opcode)) {
            template.refuse(packet, Reason.WRONG_TRANSPORT, Opcodes.transport(packet.opcode), BthTransport.DC);
        } else if (!service.sharesPartition(template, packet)) {
            service.refuseStranger(template, packet);
        } else if (context.state() != DctState.ACTIVE
                || Objects.requireNonNull(template.parts.receiveCq()).hasFailed()) {
            template.refuse(packet, Reason.DCT_CLOSED, 0, 0);
        } else if (template.accepts(packet, service.routing.checkTarget(source, route))) {
            serve(
                    packet,
                    new DcConnection.Initiator(
                            route.sourceAddress, route.sourceGidHigh, route.sourceGidLow, packet.sourceQp));
        }
    }

    private void serve(Packet packet, DcConnection.Initiator initiator) {
        DcConnection known = connections.get(initiator);
        boolean isOpen = known != null && known.path.connection() == packet.connection;
        if (known != null && isOpen) {
            known.lastHeard = engine.clock().nanoTime();
            if (packet.opcode != Opcodes.DC_CONNECT) {
                known.deliver(packet);
            } else if (packet.solicited) {
                close(known, "");
            } else if (isGreeting(packet) && greeting.fullHandshake()) {
                known.acknowledge();
            }
        } else if (packet.opcode == Opcodes.DC_CONNECT
                && !packet.solicited
                && isGreeting(packet)
                && isNew(packet, initiator, known)) {
            answer(packet, initiator, known);
        } else if (packet.opcode != Opcodes.DC_CONNECT && !followsRefusal(packet)) {
            template.refuse(packet, Reason.NO_CONNECTION, Integer.toUnsignedLong(packet.connection), 0);
        }
    }

    /** Requests that were already on their way when their connect was refused are no news. */
    private boolean followsRefusal(Packet request) {
        return lastRefused != null
                && lastRefused.connection() == request.connection
                && lastRefused.route().isAnsweredBy(request.route);
    }

    private boolean isGreeting(Packet connect) {
        boolean whole = connect.payload.capacity() == DcConnect.SIZE;
        if (whole) {
            greeting.wrap(connect.payload, 0);
        }
        return whole;
    }

    private boolean isNew(Packet connect, DcConnection.Initiator initiator, @Nullable DcConnection known) {
        if (known != null) {
            return connect.connection - known.path.connection() > 0;
        }
        Ended last = ended.get(initiator);
        return last == null || last.until() < engine.clock().nanoTime() || connect.connection - last.connection() > 0;
    }

    private void answer(Packet connect, DcConnection.Initiator initiator, @Nullable DcConnection earlier) {
        Path back = pathBack(connect);
        if (greeting.accessKey() != context.dcAccessKey()) {
            onWrongKey(connect);
            refuse(back, connect, AethSyndrome.NAK_DC_REFUSED);
            return;
        }
        if (context.freeAr() && !greeting.fullHandshake()) {
            refuse(back, connect, AethSyndrome.NAK_DC_HANDSHAKE);
            return;
        }
        if (earlier != null) {
            close(earlier, "its initiator has begun another");
        }
        // Without context memory the connect is as good as lost, and the initiator tries again.
        if (service.inventory.charge(this, CONNECTION_BYTES)) {
            DcConnection connection = new DcConnection(this, initiator, back, connect.psn, greeting.ackTimeout());
            connections.put(initiator, connection);
            ended.remove(initiator);
            template.counters.count(QueryQCounterOut.RX_DCT_CONNECT_OFFSET);
            tell(connection, true, "");
            if (greeting.fullHandshake()) {
                connection.acknowledge();
            }
        }
    }

    private void onWrongKey(Packet connect) {
        template.refuse(connect, Reason.WRONG_DC_KEY, greeting.accessKey(), context.dcAccessKey());
        context.dcAccessKeyViolationCount(context.dcAccessKeyViolationCount() + 1);
        if (armed) {
            armed = false;
            service.eqs.dctEvent(EventType.DCT_KEY_VIOLATION, number());
        }
    }

    private Path pathBack(Packet connect) {
        return new Path(
                service.routing.back(source, connect.route),
                false,
                connect.sourceQp,
                PortMtu.logOf(context.mtu()),
                number(),
                connect.connection,
                context.pkeyIndex());
    }

    private void refuse(Path back, Packet connect, int syndrome) {
        lastRefused = back;
        if (refusals.size() < MAX_REFUSALS) {
            refusals.add(new Refusal(back, connect.psn, syndrome));
            engine.scheduler().wake(refuser);
        }
    }

    /** A cause says why it ends without its disconnect. */
    void close(DcConnection connection, String cause) {
        connection.end();
        connections.remove(connection.initiator);
        service.inventory.charge(this, -CONNECTION_BYTES);
        ended.put(
                connection.initiator,
                new Ended(connection.path.connection(), engine.clock().nanoTime() + connection.patience));
        if (ended.size() > MAX_REMEMBERED) {
            ended.remove(ended.keySet().iterator().next());
        }
        tell(connection, false, cause);
    }

    /** Ends every connection at once, and takes no more. */
    void drain() {
        context.state(DctState.DRAINED);
        List.copyOf(connections.values()).forEach(connection -> close(connection, "the DCT is drained"));
        engine.scheduler().cancel(refuser);
        Objects.requireNonNull(template.parts.receiveCq()).settle();
        service.eqs.dctEvent(EventType.DCT_DRAINED, number());
    }

    void raise(int eventType) {
        service.eqs.queueEvent(eventType, EventQueueType.DCT, number());
    }

    private void tell(DcConnection connection, boolean opened, String cause) {
        if (engine.trace().wants(Topic.PACKET)) {
            engine.trace().emit(new DcConnectionChanged(number(), connection.initiator.qpn(), opened, cause));
        }
    }
}
