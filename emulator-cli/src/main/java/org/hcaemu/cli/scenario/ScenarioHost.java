package org.hcaemu.cli.scenario;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.device.Adapter;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.fabric.Fabric;
import org.hcaemu.fabric.Link;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.host.driver.InterruptLines;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.prm.Structure;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.HostOptions;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.Topic;
import org.jspecify.annotations.Nullable;

/** A host as the scenario declares it, and while the scenario runs the testbed's host. */
public final class ScenarioHost {
    private static final List<String> PROPERTIES = List.of("mac", "lid", "ip", "uar", "commands");
    private static final int MAC_BYTES = 6;
    private static final String NEEDS_INFINIBAND = "needs 'link: infiniband' at the top of the scenario";

    /** The bundled driver has started. */
    record DriverStarted(long commands, String mac, String ip) implements ScenarioEvent {
        @Override
        public String summary() {
            return "the driver has brought the adapter up with " + commands + " commands: " + mac + ", " + ip;
        }
    }

    /** The same on InfiniBand. */
    record PortActive(long commands, int lid) implements ScenarioEvent {
        @Override
        public String summary() {
            return "the driver has brought the adapter up with " + commands
                    + " commands, and the subnet manager its port: LID " + lid;
        }
    }

    /** What a host without the driver gets when a step first sends a command. */
    private record BareDriver(AddressSpace space, CommandChannel commands) {}

    private final String name;
    private final Keys keys;
    private final Stage stage;
    private final boolean hasDriver;
    private final boolean commandEvents;
    private final long mac;
    private final int[] partitions;
    private final Map<String, Declared<?>> objects = new LinkedHashMap<>();
    private final Map<Class<?>, KeptEvents<?>> kept = new LinkedHashMap<>();
    private @Nullable Host host;
    private @Nullable Adapter adapter;
    private @Nullable Link link;
    private @Nullable BareDriver bare;
    private @Nullable Nic nic;

    /** The host at this place, from 0, among the scenario's. */
    ScenarioHost(String name, int index, Keys keys, Stage stage) {
        this.name = name;
        this.stage = stage;
        this.keys = keys;
        hasDriver = keys.flag("driver", true);
        commandEvents = keys.flag("command_events", false);
        mac = keys.has("mac")
                ? Quantities.unicastMac(keys.get("mac"))
                : AdapterConfig.defaults().mac() + index;
        if (stage.link == LinkLayer.ETHERNET) {
            keys.refuse(NEEDS_INFINIBAND, "pkeys");
        }
        partitions = keys.optional("pkeys").items().stream()
                .mapToInt(pkey -> (int) Quantities.number(pkey, 1, Character.MAX_VALUE))
                .toArray();
        if (partitions.length > Fabric.MOST_PARTITIONS) {
            throw keys.get("pkeys")
                    .error("a host has at most " + Fabric.MOST_PARTITIONS + " P_Keys beside the default one");
        }
    }

    /** An IPv4 or IPv6 address. */
    public static Gid address(YamlNode node) {
        try {
            return Gid.parse(node.text().strip());
        } catch (IllegalArgumentException e) {
            throw node.error(YamlNode.quote(node.text()) + " is not an IPv4 or IPv6 address");
        }
    }

    public String name() {
        return name;
    }

    /** Whether it has an object of this name. */
    public boolean has(YamlNode object) {
        return objects.containsKey(object.word());
    }

    /** Refuses, while the scenario is checked, something that only a host with the bundled driver can do. */
    public void requireDriver(YamlNode where, String what) {
        if (!hasDriver) {
            throw where.error(what + " needs the bundled driver, and " + name + " is declared without it");
        }
    }

    /** Refuses, while the scenario is checked, keys that are only for one link layer. */
    public static void requireLink(Scope scope, LinkLayer needed, Keys given, String... names) {
        if (scope.stage().link != needed) {
            given.refuse(needed == LinkLayer.INFINIBAND ? NEEDS_INFINIBAND : "is only for Ethernet", names);
        }
    }

    /** Asks, while the scenario is checked, for this host's events of a type to be kept for steps to take. */
    @SuppressWarnings("unchecked") // each is filed under its own type
    public <E extends Event> KeptEvents<E> keep(Class<E> type, Topic topic) {
        return (KeptEvents<E>) kept.computeIfAbsent(type, unused -> new KeptEvents<>(type, topic, name));
    }

    public long mac() {
        return mac;
    }

    /** The testbed's host. */
    public Host running() {
        if (host == null) {
            throw new IllegalStateException("only a scenario can ask that of " + name);
        }
        return host;
    }

    public Adapter adapter() {
        return Objects.requireNonNull(adapter);
    }

    public Link link() {
        return Objects.requireNonNull(link);
    }

    /** Gives it its hardware, which is all that a server's host has. */
    void plug(Adapter itsAdapter, Link itsLink) {
        adapter = itsAdapter;
        link = itsLink;
    }

    public RdmaDevice device() {
        return running().device();
    }

    /** The Ethernet side, which is opened at first use. */
    public Nic nic() {
        if (nic == null) {
            nic = Nic.open(device());
        }
        return nic;
    }

    /** The driver's command queue, or on a host without the driver one that is set up at first use. */
    public CommandChannel commands() {
        return hasDriver ? device().driver().commands() : bare().commands();
    }

    /** Pages that nothing else of the driver, or of that command queue, uses. */
    public HostBuffer allocate(long length) {
        return (hasDriver ? device().driver().space() : bare().space()).allocate(length);
    }

    public void report(Event event) {
        if (stage.isWatched()) {
            stage.testbed().trace().from(name).emit(event);
        }
    }

    /** Tells of a structure that a step has read. */
    public void report(String what, Structure layout, Bytes bytes) {
        if (stage.isWatched()) {
            String fields = layout.summary(bytes.buffer(), 0);
            report(new ScenarioEvent.Observed(
                    what, fields.isEmpty() ? "all zero" : fields, List.of(new Event.Part(layout, bytes))));
        }
    }

    Keys keys() {
        return keys;
    }

    Map<String, Declared<?>> objects() {
        return objects;
    }

    LongSupplier property(YamlNode property) {
        String word = property.choice("host property", PROPERTIES);
        if (word.equals("uar")) {
            requireDriver(property, "'uar'");
        }
        if (word.equals("lid")) {
            requireDriver(property, "'lid'");
            if (stage.link == LinkLayer.ETHERNET) {
                throw property.error("'lid' " + NEEDS_INFINIBAND);
            }
        }
        return () -> switch (word) {
            case "lid" -> device().infiniband().lid();
            case "mac" -> mac;
            case "ip" -> Integer.toUnsignedLong((int) running().address().low());
            case "uar" -> device().driver().uar().barOffset();
            default -> commands().sent();
        };
    }

    void start(Set<AwkwardMode> awkward) {
        HostOptions options = new HostOptions()
                .driver(driver -> driver.withCommandEvents(commandEvents))
                .partitions(partitions)
                .memoryLimit(Scope.MAX_MEMORY + Scope.DRIVER_MEMORY)
                .adapter(config -> config.withMac(mac).withAwkward(awkward));
        host = stage.testbed().addHost(name, options);
        plug(host.adapter(), host.link());
        for (KeptEvents<?> events : kept.values()) {
            events.subscribeTo(stage.testbed().trace());
        }
    }

    void startDriver() {
        if (hasDriver) {
            byte[] address = ByteBuffer.allocate(Long.BYTES).putLong(mac).array();
            String shown = HexFormat.ofDelimiter(":").formatHex(address, Long.BYTES - MAC_BYTES, Long.BYTES);
            RdmaDevice device = device();
            // What the port has answered to the subnet manager is not the scenario's.
            kept.values().forEach(KeptEvents::clear);
            report(
                    device.link() == LinkLayer.ETHERNET
                            ? new DriverStarted(
                                    device.commandsSent(),
                                    shown,
                                    running().address().toString())
                            : new PortActive(
                                    device.commandsSent(), device.infiniband().lid()));
        }
    }

    private BareDriver bare() {
        if (bare == null) {
            Bus bus = running().bus();
            AddressSpace space = new AddressSpace(bus.memory(), Long.SIZE);
            bare = new BareDriver(space, new CommandChannel(bus, space, new InterruptLines(bus)));
        }
        return bare;
    }
}
