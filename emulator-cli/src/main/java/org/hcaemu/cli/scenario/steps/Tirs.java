package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.NicPort;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.Tir;
import org.hcaemu.host.ethernet.TirOptions;
import org.hcaemu.host.ethernet.TransportDomain;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.ethernet.RxHashField;
import org.hcaemu.prm.ethernet.RxHashFunction;
import org.hcaemu.prm.ethernet.RxHashL3;
import org.hcaemu.prm.ethernet.RxHashL4;
import org.hcaemu.prm.register.CounterGroup;
import org.hcaemu.prm.register.IeeeCounters;
import org.hcaemu.prm.register.InterfaceCounters;
import org.hcaemu.prm.register.MonitoringCounters;
import org.hcaemu.prm.register.QueryVportCounterOut;
import org.hcaemu.prm.register.VnicDiagnostics;

/** TIRs, which deliver to an RQ or spread frames over several, and the port in front of them. */
public final class Tirs implements Family {
    static final Kind<Tir> TIR = new TirKind();

    private static final int KEY_BYTES = 40;

    @Override
    public List<Kind<?>> kinds() {
        return List.of(TIR);
    }

    @Override
    public List<String> signatures() {
        return List.of(
                "accept: tir filter groups",
                "spread: tir rqs",
                "port: host up mtu loopback addresses",
                "query_port: host counters fields save");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        if (keys.name().endsWith("port")) {
            ScenarioHost host = scope.host(keys);
            host.requireDriver(keys.node(), keys.name());
            if (scope.stage().link() != LinkLayer.ETHERNET) {
                throw keys.node().error(keys.name() + " is only for Ethernet; on InfiniBand, use link and expect_link");
            }
            return keys.name().equals("port") ? port(host, keys, scope) : queryPort(host, keys, scope);
        }
        Declared<Tir> tir = scope.find(TIR, keys.get("tir"));
        if (keys.name().equals("spread")) {
            Supplier<List<RawReceiveQueue>> queues = queues(keys.get("rqs"), tir.host(), scope);
            return () -> tir.get().spreadOver(queues.get());
        }
        Nic.Filter filter = keys.choice("filter", Nic.Filter.NORMAL, Nic.Filter.values());
        Supplier<long[]> groups = macs(keys.optional("groups"), scope);
        return () -> tir.host().nic().receive(tir.get(), filter, groups.get());
    }

    private static Supplier<List<RawReceiveQueue>> queues(YamlNode names, ScenarioHost host, Scope scope) {
        List<Declared<RawReceiveQueue>> queues = names.items().stream()
                .map(name -> scope.own(RawQueues.RQ, name, host))
                .toList();
        if (queues.isEmpty()) {
            throw names.error("a TIR needs at least one RQ");
        }
        return () -> queues.stream().map(Declared::get).toList();
    }

    private static Supplier<long[]> macs(YamlNode list, Scope scope) {
        List<LongSupplier> macs =
                list.items().stream().map(item -> FrameRecipe.mac(item, scope)).toList();
        return () -> macs.stream().mapToLong(LongSupplier::getAsLong).toArray();
    }

    private static List<String> loopback(Keys keys) {
        return keys.optional("loopback").items().stream()
                .map(word -> word.choice("kind of frame", List.of("unicast", "multicast")))
                .toList();
    }

    private static Runnable port(ScenarioHost host, Keys keys, Scope scope) {
        boolean up = keys.flag("up", true);
        int mtu = keys.integer("mtu", 0, 1, 0xffff);
        List<String> loopback = loopback(keys);
        Supplier<long[]> addresses = macs(keys.optional("addresses"), scope);
        return () -> {
            NicPort port = host.nic().port();
            if (keys.has("mtu")) {
                port.mtu(mtu);
            }
            if (keys.has("loopback")) {
                port.localLoopback(loopback.contains("unicast"), loopback.contains("multicast"));
            }
            if (keys.has("addresses")) {
                port.unicastAddresses(addresses.get());
            }
            if (keys.has("up")) {
                port.enable(up);
            }
        };
    }

    private static Runnable queryPort(ScenarioHost host, Keys keys, Scope scope) {
        String group = keys.choice("counters", "vport", "vnic", "ieee", "interface", "monitoring");
        Structure layout =
                switch (group) {
                    case "vport" -> QueryVportCounterOut.layout();
                    case "vnic" -> VnicDiagnostics.layout();
                    default -> Objects.requireNonNull(Layouts.find(group + "_counters"));
                };
        return ObjectSteps.query(host, "the " + group + " counters", layout, keys, scope, () -> {
            NicPort port = host.nic().port();
            return switch (group) {
                case "vport" -> port.vportCounters();
                case "vnic" -> port.diagnostics();
                case "ieee" -> port.counters(CounterGroup.IEEE_802_3_COUNTERS_GROUP, new IeeeCounters());
                case "interface" -> port.counters(CounterGroup.RFC_2863_COUNTERS_GROUP, new InterfaceCounters());
                default -> port.counters(CounterGroup.RFC_2819_COUNTERS_GROUP, new MonitoringCounters());
            };
        });
    }

    private static final class TirKind extends NicKind<Tir> {
        TirKind() {
            super("tirs", "tir: rqs hash key ip l4 fields symmetric loopback domain");
        }

        @Override
        protected boolean hasDefault() {
            return true;
        }

        @Override
        protected Supplier<Tir> check(Keys keys, ScenarioHost host, Scope scope) {
            YamlNode names = keys.has("rqs")
                    ? keys.get("rqs")
                    : YamlNode.scalar(keys.node().place(), host.name());
            Supplier<List<RawReceiveQueue>> queues = queues(names, host, scope);
            boolean spreads = names.items().size() > 1 || keys.has("hash");
            if (!spreads) {
                keys.refuse("needs several RQs, or a 'hash'", "key", "ip", "l4", "fields", "symmetric");
            }
            UnaryOperator<TirOptions> hashing = hashing(keys);
            List<String> loopback = loopback(keys);
            Declared<TransportDomain> domain = RawQueues.domain(keys, host, scope);
            return () -> {
                TirOptions options = spreads
                        ? hashing.apply(TirOptions.rss(queues.get()))
                        : TirOptions.direct(queues.get().get(0));
                options.selfLoopback(loopback.contains("unicast"), loopback.contains("multicast"));
                return host.nic().createTir(domain == null ? options : options.domain(domain.get()));
            };
        }

        private static UnaryOperator<TirOptions> hashing(Keys keys) {
            int function = keys.has("hash")
                    ? FieldValues.named(keys.get("hash"), RxHashFunction.enumeration())
                    : RxHashFunction.TOEPLITZ;
            byte[] key = keys.has("key") ? Quantities.hex(keys.get("key")) : null;
            if (key != null && key.length != KEY_BYTES) {
                throw keys.get("key").error("a Toeplitz key has " + KEY_BYTES + " bytes, not " + key.length);
            }
            int network = keys.choice("ip", "ipv4", "ipv6").equals("ipv4") ? RxHashL3.IPV4 : RxHashL3.IPV6;
            int transport = keys.choice("l4", "tcp", "udp").equals("tcp") ? RxHashL4.TCP : RxHashL4.UDP;
            int fields = keys.has("fields")
                    ? keys.get("fields").items().stream()
                            .mapToInt(field -> FieldValues.named(field, RxHashField.enumeration()))
                            .reduce(0, (a, b) -> a | b)
                    : RxHashField.SRC_IP | RxHashField.DST_IP | RxHashField.L4_SPORT | RxHashField.L4_DPORT;
            boolean symmetric = keys.flag("symmetric", false);
            return options -> (key == null ? options : options.key(key))
                    .function(function)
                    .fields(network, transport, fields)
                    .symmetric(symmetric);
        }
    }
}
