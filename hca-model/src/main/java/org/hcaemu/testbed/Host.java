package org.hcaemu.testbed;

import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.device.Adapter;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.fabric.Link;
import org.hcaemu.host.DriverOptions;
import org.hcaemu.host.HostException;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.GidEntry;
import org.hcaemu.host.verbs.GidTable;
import org.hcaemu.host.verbs.Neighbour;
import org.hcaemu.host.verbs.Neighbourhood;
import org.hcaemu.host.verbs.RdmaDevice;
import org.jspecify.annotations.Nullable;

/** A machine of a testbed: RAM, one adapter, and a link to the switch. */
public final class Host {
    private static final long MAC_PREFIX = 0x0200_0000_0000L;
    private static final int DOCUMENTATION_NETWORK = 0xc0000200;
    private static final int DOCUMENTATION_HOSTS = 254;
    private static final int PRIVATE_NETWORK = 0x0a000000;

    private final Gid address;
    private final DriverOptions driverOptions;

    private final HostMemory memory;
    private final Machine machine;
    final Link link;
    private final Neighbour neighbour;
    private @Nullable RdmaDevice device;
    private boolean stopped;
    private boolean rewired;

    Host(String name, int number, long seed, HostOptions options, Rack rack, Neighbourhood neighbourhood) {
        address = Gid.ipv4((number <= DOCUMENTATION_HOSTS ? DOCUMENTATION_NETWORK : PRIVATE_NETWORK) + number);
        driverOptions = options.driver.withOrdinal(number - 1);
        memory = new HostMemory(options.memoryLimit);
        AdapterConfig config = options.adapter.apply(AdapterConfig.defaults()
                .withMac(MAC_PREFIX + number)
                .withOrdinal(number - 1)
                .withSeed(new SplittableRandom(seed).nextLong() + number));
        rack.fabric().partitionNext(options.partitions);
        machine = rack.add(name, config, memory).enable();
        link = rack.connect(machine);
        neighbour = neighbourhood.add(
                name,
                rack.trace().link() == LinkLayer.ETHERNET
                        ? config.mac()
                        : rack.fabric().links().size());
    }

    public String name() {
        return machine.name();
    }

    /** Its IPv4 address: 192.0.2.1 for the first host, 192.0.2.2 for the second, and so on. */
    public Gid address() {
        return address;
    }

    /**
     * The adapter under the bundled driver, which the first call starts. As under Linux, GID entries 2 and 3 are the
     * host's {@link #address} in RoCE v1 and v2; the latter is the default. On InfiniBand it returns once the
     * port is active.
     */
    public RdmaDevice device() {
        if (device == null) {
            if (stopped) {
                throw new IllegalStateException("the testbed is closed");
            }
            device = RdmaDevice.open(machine, driverOptions, machine.trace(), neighbour);
            machine.serve(device.driver().interrupts());
            if (device.link() == LinkLayer.INFINIBAND) {
                device.joinSubnet();
            } else {
                GidTable gids = device.gids();
                gids.add(new GidEntry(address, GidEntry.Version.V1));
                gids.defaultIndex(gids.add(new GidEntry(address, GidEntry.Version.V2)));
            }
        }
        return device;
    }

    /** The machine as a driver sees it, for a driver of your own in place of {@link #device}. */
    public Bus bus() {
        return machine;
    }

    /** The RAM, by device address. */
    public HostMemory memory() {
        return memory;
    }

    public Adapter adapter() {
        return machine.adapter();
    }

    /** The cable to the switch, which takes a rate, a delay and faults. */
    public Link link() {
        if (rewired) {
            throw new IllegalStateException(this + " has been rewired, and has no link to the switch");
        }
        return link;
    }

    /** Takes the cable off the switch. Each frame that leaves the port, without its FCS, now goes to your network. */
    public void rewire(Consumer<byte[]> network) {
        if (machine.trace().link() != LinkLayer.ETHERNET) {
            throw new IllegalStateException(
                    "only an Ethernet port can be rewired, as the subnet manager is on the switch");
        }
        link.up(false);
        machine.port().plug(new OutsideCable(network));
        machine.port().carrier(true);
        rewired = true;
    }

    /** Lets a frame, without its FCS, arrive at the port now. */
    public void receive(byte[] frame) {
        machine.port().frame(new UnsafeBuffer(frame), 0, frame.length);
    }

    @Override
    public String toString() {
        return name();
    }

    /** Whether a driver, the bundled one or another, has begun to use the adapter. */
    boolean hasStarted() {
        return device != null || !adapter().liveObjects().isEmpty();
    }

    void stop() {
        stopped = true;
        boolean answers = adapter().isRunning();
        try {
            if (device != null) {
                device.close();
            }
        } catch (HostException failure) {
            // An adapter that has died or been reset has nothing left to destroy.
            if (answers) {
                throw failure;
            }
        }
    }
}
