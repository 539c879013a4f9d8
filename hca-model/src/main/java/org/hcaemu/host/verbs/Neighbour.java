package org.hcaemu.host.verbs;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.hcaemu.host.SpinGuard;
import org.hcaemu.host.driver.RqProducer;
import org.hcaemu.prm.Internal;
import org.jspecify.annotations.Nullable;

/** One host of a {@link Neighbourhood}: what its adapter has refused, and the queues of its driver if it has ours. */
@Internal
public final class Neighbour {
    private final String name;
    private final Map<Long, Neighbour> byAddress;
    private final SpinGuard spin;
    private final Deque<VerbsScope> scopes = new ArrayDeque<>();
    private final Incidents incidents = new Incidents(this::progressOf);

    /** The largest path MTU that any host has asked for. */
    private int carriedMtu = ConnectionOptions.DEFAULT_MTU;

    Neighbour(String name, Map<Long, Neighbour> byAddress, SpinGuard spin) {
        this.name = name;
        this.byAddress = byAddress;
        this.spin = spin;
    }

    /** A host that knows no more of the world than a driver on a card does. */
    static Neighbour alone() {
        return new Neighbour("", Map.of(), new SpinGuard(null));
    }

    SpinGuard spin() {
        return spin;
    }

    Incidents incidents() {
        return incidents;
    }

    /** The lite contexts, newest first, and then the device. */
    Deque<VerbsScope> scopes() {
        return scopes;
    }

    boolean isAlone() {
        return byAddress.isEmpty();
    }

    /** Has the ports of all hosts that are up carry a path MTU, as the administrator of their network would. */
    void carryPathMtu(int pathMtu) {
        if (pathMtu > carriedMtu) {
            for (Neighbour host : byAddress.values()) {
                host.carriedMtu = pathMtu;
                host.raiseMtu(pathMtu);
            }
        }
        raiseMtu(Math.max(pathMtu, carriedMtu));
    }

    private void raiseMtu(int pathMtu) {
        if (!scopes.isEmpty()) {
            scopes.getLast().driver.carryPathMtu(pathMtu);
        }
    }

    /** The host that a connected QP sends to, if it is in this process. */
    @Nullable
    Neighbour hostOf(WorkQueues.@Nullable Peer peer) {
        return peer == null ? null : byAddress.get(peer.address());
    }

    /** A QP, as the party that posts to it sees it. */
    @Nullable
    WorkQueues qp(int number) {
        for (VerbsScope scope : scopes) {
            WorkQueues qp = scope.qps.get(number);
            if (qp != null) {
                return qp;
            }
        }
        return null;
    }

    String nameOf(int qpn) {
        return VerbsObject.named("QP", qpn) + " of " + name;
    }

    /** A value that changes when a completion of the QP is polled. */
    private long progressOf(int qpn) {
        WorkQueues qp = qp(qpn);
        if (qp == null) {
            return 0;
        }
        RqProducer receives = qp.anyReceiveRing();
        long sends = qp.hasSendRing() ? qp.sendRing().tail() : 0;
        return sends << Integer.SIZE | (receives == null ? 0 : receives.tail());
    }
}
