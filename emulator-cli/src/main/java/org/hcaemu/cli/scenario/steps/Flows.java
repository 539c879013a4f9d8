package org.hcaemu.cli.scenario.steps;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.ethernet.FlowActions;
import org.hcaemu.host.ethernet.FlowCounter;
import org.hcaemu.host.ethernet.FlowEntry;
import org.hcaemu.host.ethernet.FlowMatch;
import org.hcaemu.host.ethernet.FlowTable;
import org.hcaemu.host.ethernet.Tir;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.steering.MatchHeaders;
import org.hcaemu.prm.steering.MatchMisc;
import org.hcaemu.prm.steering.TrafficCounter;

/** Flow tables, their entries, and the counters that entries feed. */
public final class Flows implements Family {
    private static final Kind<FlowTable> TABLE = new TableKind();
    private static final Kind<FlowCounter> COUNTER = new CounterKind();
    private static final Kind<FlowEntry> FLOW = new FlowKind();

    private static final List<String> FRIENDLY_FIELDS =
            List.of("to", "from", "to_ip", "from_ip", "vlan", "udp_port", "tcp_port");

    @Override
    public List<Kind<?>> kinds() {
        return List.of(TABLE, COUNTER, FLOW);
    }

    /** What adds each field under {@code match} to a match. */
    private static Consumer<FlowMatch> condition(YamlNode key, YamlNode value, Scope scope) {
        return switch (key.word()) {
            case "to", "from" -> {
                LongSupplier mac = FrameRecipe.mac(value, scope);
                yield match -> match.field(key.word().equals("to") ? "dmac" : "smac", mac.getAsLong());
            }
            case "to_ip", "from_ip" -> prefix(key.word().equals("to_ip"), value);
            case "vlan" -> {
                int id = value.isKeyword("vlan", "none") ? -1 : (int) Quantities.number(value, 0, 0xfff);
                yield id < 0 ? FlowMatch::untagged : match -> match.vlan(id);
            }
            case "udp_port", "tcp_port" -> {
                int port = (int) Quantities.number(value, 0, 0xffff);
                yield key.word().equals("udp_port") ? match -> match.udpPort(port) : match -> match.tcpPort(port);
            }
            default -> field(key, value, scope);
        };
    }

    private static Consumer<FlowMatch> prefix(boolean destination, YamlNode value) {
        String[] parts = value.text().split("/", 2);
        InetAddress address;
        try {
            // This is a literal, so no name is looked up.
            address = InetAddress.getAllByName(ScenarioHost.address(YamlNode.scalar(value.place(), parts[0]))
                    .toString())[0];
        } catch (UnknownHostException e) {
            throw value.error(YamlNode.quote(value.text()) + " is not an address");
        }
        int bits = address.getAddress().length * Byte.SIZE;
        int length =
                parts.length == 1 ? bits : (int) Quantities.number(YamlNode.scalar(value.place(), parts[1]), 0, bits);
        return destination ? match -> match.destinationIp(address, length) : match -> match.sourceIp(address, length);
    }

    private static Consumer<FlowMatch> field(YamlNode key, YamlNode value, Scope scope) {
        Map<String, Field> fields = new LinkedHashMap<>();
        for (Structure layout : List.of(MatchHeaders.layout(), MatchMisc.layout())) {
            layout.fields().stream().filter(Field::isScalar).forEach(field -> fields.put(field.name(), field));
        }
        List<String> valid = Stream.concat(FRIENDLY_FIELDS.stream(), fields.keySet().stream())
                .toList();
        Field field = Objects.requireNonNull(fields.get(key.choice("field to match", valid)));
        Keys keys = Signature.of("match: value mask").read(value);
        LongSupplier wanted = FieldValues.valueOf(keys.get("value"), field, scope);
        if (!keys.has("mask")) {
            return match -> match.field(field.name(), wanted.getAsLong());
        }
        LongSupplier mask = FieldValues.valueOf(keys.get("mask"), field, scope);
        return match -> match.field(field.name(), wanted.getAsLong(), mask.getAsLong());
    }

    private static final class TableKind extends NicKind<FlowTable> {
        TableKind() {
            super("tables", "table: level type root miss");
        }

        @Override
        protected boolean hasDefault() {
            return true;
        }

        @Override
        protected Supplier<FlowTable> check(Keys keys, ScenarioHost host, Scope scope) {
            int level = keys.integer("level", 0, 0, 0xff);
            boolean receives = keys.choice("type", "receive", "transmit").equals("receive");
            boolean root = keys.flag("root", level == 0);
            Declared<FlowTable> miss = keys.has("miss") ? scope.own(TABLE, keys.get("miss"), host) : null;
            return () -> {
                FlowTable table = receives
                        ? host.nic().createReceiveTable(level)
                        : host.nic().createTransmitTable(level);
                if (miss != null) {
                    table.onMiss(miss.get());
                }
                return root ? table.makeRoot() : table;
            };
        }
    }

    private static final class CounterKind extends NicKind<FlowCounter> {
        CounterKind() {
            super("flow_counters", "flow_counter: ");
        }

        @Override
        protected Supplier<FlowCounter> check(Keys keys, ScenarioHost host, Scope scope) {
            return () -> host.nic().createFlowCounter();
        }

        @Override
        public Structure context() {
            return TrafficCounter.layout();
        }

        @Override
        public Flyweight<?> query(FlowCounter counter) {
            return counter.query();
        }
    }

    private static final class FlowKind extends NicKind<FlowEntry> {
        FlowKind() {
            super("flows", "flow: to match table goto action tag counter");
        }

        @Override
        protected Supplier<FlowEntry> check(Keys keys, ScenarioHost host, Scope scope) {
            Declared<FlowTable> table = scope.own(TABLE, keys, "table", host);
            List<Consumer<FlowMatch>> conditions = keys.optional("match").entries().stream()
                    .map(entry -> condition(entry.key(), entry.value(), scope))
                    .toList();
            Supplier<FlowActions> fate = fate(keys, host, scope);
            int tag = keys.integer("tag", 0, 0, 0xff_ffff);
            Declared<FlowCounter> counter = keys.has("counter") ? scope.own(COUNTER, keys.get("counter"), host) : null;
            return () -> {
                FlowMatch match = FlowMatch.any();
                conditions.forEach(condition -> condition.accept(match));
                FlowActions actions = fate.get().tag(tag);
                return table.get().add(match, counter == null ? actions : actions.count(counter.get()));
            };
        }

        private static Supplier<FlowActions> fate(Keys keys, ScenarioHost host, Scope scope) {
            if (keys.has("action")) {
                keys.refuse("can't stand beside 'action'", "to", "goto");
                return keys.choice("action", "drop", "allow").equals("drop") ? FlowActions::drop : FlowActions::allow;
            }
            Declared<FlowTable> next = keys.has("goto") ? scope.own(TABLE, keys.get("goto"), host) : null;
            List<Declared<Tir>> tirs = next == null && !keys.has("to")
                    ? List.of(scope.only(Tirs.TIR, host, keys.node()))
                    : keys.optional("to").items().stream()
                            .map(name -> scope.own(Tirs.TIR, name, host))
                            .toList();
            return () -> {
                Tir[] targets = tirs.stream().map(Declared::get).toArray(Tir[]::new);
                return next == null ? FlowActions.forwardTo(targets) : FlowActions.goTo(next.get(), targets);
            };
        }
    }
}
