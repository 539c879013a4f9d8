package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.CounterSet;
import org.hcaemu.host.verbs.DcEndpoint;
import org.hcaemu.host.verbs.DcTarget;
import org.hcaemu.host.verbs.DcTargetOptions;
import org.hcaemu.host.verbs.GidEntry;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.SendRequest;
import org.hcaemu.host.verbs.SharedReceiveQueue;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.qp.DctContext;

/** The targets of dynamic connections, and the streams of their initiators. */
public final class DcTargets implements Family {
    static final Kind<DcTarget> DCT = new DctKind();
    static final int MAX_STREAMS = 256;

    @Override
    public List<Kind<?>> kinds() {
        return List.of(DCT);
    }

    @Override
    public List<String> signatures() {
        return List.of("arm_dct: dct", "drain_dct: dct", "reset_stream: qp stream");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        if (keys.name().equals("reset_stream")) {
            Declared<QpEnd> end = scope.find(QueuePairs.QP, keys.get("qp"));
            int stream = stream(keys.get("stream"), end);
            return () -> end.get().qp.resetStream(stream);
        }
        Declared<DcTarget> dct = scope.find(DCT, keys.get("dct"));
        return keys.name().equals("arm_dct")
                ? () -> dct.get().armKeyViolation()
                : () -> dct.get().drain();
    }

    /** Checks the keys of a post to an initiator, and returns what addresses its request. */
    static BiConsumer<QpEnd, SendRequest> address(Keys keys, Declared<QpEnd> qp, Scope scope) {
        Declared<DcTarget> dct = scope.find(DCT, keys.get("dct"));
        LongSupplier key = scope.value(keys, "dc_key", 0, -1);
        int stream = keys.has("stream") ? stream(keys.get("stream"), qp) : 0;
        return (end, request) -> {
            DcEndpoint known = dct.get().endpoint();
            DcEndpoint to = keys.has("dc_key") ? known.withAccessKey(key.getAsLong()) : known;
            request.to(qp.host().device().createAddressHandle(to, end.options)).stream(stream);
        };
    }

    private static int stream(YamlNode number, Declared<QpEnd> qp) {
        if (!qp.keys().has("streams")) {
            throw number.error(qp + " has no streams: declare it with 'type: dci' and 'streams'");
        }
        return (int) Quantities.number(number, 0, qp.keys().powerOfTwo("streams", 1, 1, MAX_STREAMS) - 1);
    }

    private static final class DctKind extends Kind<DcTarget> {
        DctKind() {
            super(
                    "dcts",
                    "dct: srq cq pd counters dc_key full_handshake context mtu min_rnr_timer access roce vlan "
                            + "priority traffic_class flow_label hop_limit",
                    "number");
        }

        @Override
        protected Supplier<DcTarget> check(Keys keys, ScenarioHost host, Scope scope) {
            Declared<ProtectionDomain> pd = scope.own(Buffers.PD, keys, "pd", host);
            Declared<CqEnd> cq = scope.own(CompletionQueues.CQ, keys, "cq", host);
            Declared<SharedReceiveQueue> srq = scope.own(SharedQueues.SRQ, keys, "srq", host);
            Declared<CounterSet> counters = scope.own(SharedQueues.COUNTERS, keys, "counters", host);
            LongSupplier key = scope.value(keys, "dc_key", 0, -1);
            boolean fullHandshake = keys.flag("full_handshake", false);
            Consumer<DctContext> edit = scope.edit(keys, DctContext::layout);
            ConnectionOptions path = new ConnectionOptions();
            QpEnd.set(keys, path);
            String roce = QpEnd.roce(keys);
            int vlan = keys.has("vlan") ? QpEnd.vlan(keys) : GidEntry.NO_VLAN;
            return () -> pd.get()
                    .createDcTarget(new DcTargetOptions(srq.get(), cq.get().own(), key.getAsLong())
                            .connection(path.sourceGid(QpEnd.source(host, roce, vlan)))
                            .fullHandshake(fullHandshake)
                            .counters(counters.get())
                            .edit(edit));
        }

        @Override
        protected long property(DcTarget dct, String property) {
            return dct.number();
        }

        @Override
        public Structure context() {
            return DctContext.layout();
        }

        @Override
        public Flyweight<?> query(DcTarget dct) {
            return dct.query();
        }

        @Override
        public void destroy(DcTarget dct) {
            dct.close();
        }
    }
}
