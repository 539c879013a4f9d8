package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.QpEndpoint;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;

/** Steps that connect QPs, move them from state to state, hand them over, and join them to multicast groups. */
public final class Connections implements Family {
    private static final long MAX_24_BITS = 0xff_ffff;

    @Override
    public List<String> signatures() {
        return List.of(
                "connect: ends context " + QpEnd.ATTRIBUTES,
                "modify_qp: qp state peer remote_qpn remote_psn context " + QpEnd.ATTRIBUTES,
                "hand_over: qp",
                "join: qp group",
                "leave: qp group");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        if (keys.name().equals("connect")) {
            return connect(keys, scope);
        }
        Declared<QpEnd> end = scope.find(QueuePairs.QP, keys.get("qp"));
        if (keys.name().equals("modify_qp")) {
            return modify(end, keys, scope);
        }
        if (keys.name().equals("hand_over")) {
            if (QueuePairs.typeOf(end.keys()) != QpType.RC || end.keys().has("srq")) {
                throw keys.get("qp").error("the lite profile accepts RC alone, and no SRQ, unlike " + end);
            }
            return () -> end.get().handOver();
        }
        Gid group = group(keys.get("group"));
        return keys.name().equals("join")
                ? () -> end.get().qp.join(group)
                : () -> end.get().qp.leave(group);
    }

    static Gid group(YamlNode node) {
        Gid group = ScenarioHost.address(node);
        if (!group.isMulticast()) {
            throw node.error(YamlNode.quote(node.text()) + " is not a multicast address, such as 239.1.1.1 or ff0e::1");
        }
        return group;
    }

    private static Runnable connect(Keys keys, Scope scope) {
        List<YamlNode> names = keys.get("ends").items();
        if (names.isEmpty() || names.size() > 2) {
            throw keys.get("ends").error("connect takes two QPs, as in [alice, bob], or one to connect to itself");
        }
        Kind<?> kind = scope.isHost(names.get(0))
                ? QueuePairs.QP
                : scope.findAny(names.get(0), null).kind();
        if (kind == MessageEndpoints.ENDPOINT || kind == Tags.CONNECTION) {
            return connectServices(kind, names, keys, scope);
        }
        Declared<QpEnd> first = scope.find(QueuePairs.QP, names.get(0));
        Declared<QpEnd> second = scope.find(QueuePairs.QP, names.get(names.size() - 1));
        QpType type = QueuePairs.typeOf(first.keys());
        QpType fitting =
                switch (type) {
                    case XRC_SEND -> QpType.XRC_RECEIVE;
                    case XRC_RECEIVE -> QpType.XRC_SEND;
                    case UD -> throw names.get(0).error("a UD QP is not connected: give each post_send a 'peer'");
                    case DCI -> throw names.get(0).error("a DC initiator is not connected: give each post a 'dct'");
                    default -> type;
                };
        if (QueuePairs.typeOf(second.keys()) != fitting) {
            throw keys.get("ends").error(first + " has type " + type + ", so " + second + " needs type " + fitting);
        }
        Consumer<QpEnd> attributes = QpEnd.attributes(keys, scope);
        Consumer<QpContext> edit = scope.edit(keys, QpContext::layout);
        return () -> {
            QpEnd one = first.get();
            QpEnd other = second.get();
            attributes.accept(one);
            attributes.accept(other);
            one.qp.connect(other.endpoint(), one.options.edit(edit));
            if (one != other) {
                other.qp.connect(one.endpoint(), other.options.edit(edit));
            }
        };
    }

    private static <T> Runnable connectServices(Kind<T> kind, List<YamlNode> names, Keys keys, Scope scope) {
        keys.refuse("is only for QPs", "roce", "vlan", "context");
        Declared<T> first = scope.find(kind, names.get(0));
        Declared<T> second = scope.find(kind, names.get(names.size() - 1));
        if (first == second) {
            throw keys.node().error(first + " needs another " + kind.name() + " to connect to");
        }
        ConnectionOptions options = new ConnectionOptions();
        QpEnd.set(keys, options);
        return () -> kind.connect(first.get(), second.get(), options);
    }

    private static Runnable modify(Declared<QpEnd> declared, Keys keys, Scope scope) {
        String state = keys.get("state").choice("state", List.of("reset", "init", "rtr", "rts", "sqd", "error"));
        if (!state.equals("rtr")) {
            keys.refuse("is only for the state rtr", "peer", "remote_qpn", "remote_psn");
        }
        boolean needsPeer =
                state.equals("rtr") && QueuePairs.typeOf(declared.keys()).isConnected();
        Supplier<QpEndpoint> peer =
                peer(needsPeer ? scope.find(QueuePairs.QP, keys.get("peer")) : declared, keys, scope);
        Consumer<QpEnd> attributes = QpEnd.attributes(keys, scope);
        Consumer<QpContext> edit = scope.edit(keys, QpContext::layout);
        return () -> {
            QpEnd end = declared.get();
            attributes.accept(end);
            end.options.edit(edit);
            switch (state) {
                case "reset" -> end.takenBack().toReset();
                case "init" -> end.qp.toInit(end.options);
                case "rtr" -> end.qp.toReadyToReceive(peer.get(), end.options);
                case "rts" -> toReadyToSend(end);
                case "sqd" -> end.qp.drain();
                default -> end.qp.toError();
            }
        };
    }

    private static Supplier<QpEndpoint> peer(Declared<QpEnd> peer, Keys keys, Scope scope) {
        LongSupplier qpn = scope.value(keys, "remote_qpn", 0, MAX_24_BITS);
        LongSupplier psn = scope.value(keys, "remote_psn", 0, MAX_24_BITS);
        return () -> {
            QpEndpoint actual = peer.get().endpoint();
            return new QpEndpoint(
                    keys.has("remote_qpn") ? (int) qpn.getAsLong() : actual.qpn(),
                    keys.has("remote_psn") ? (int) psn.getAsLong() : actual.psn(),
                    actual.gid(),
                    actual.mac(),
                    actual.qkey());
        };
    }

    /** Four commands lead to RTS; the state that the QP is in decides among them. */
    private static void toReadyToSend(QpEnd end) {
        switch (end.qp.state()) {
            case QpState.RTS -> end.qp.update(end.options);
            case QpState.SQD, QpState.SQ_DRAINING, QpState.SQER -> end.qp.resume();
            default -> end.qp.toReadyToSend(end.options);
        }
    }
}
