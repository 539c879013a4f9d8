package org.hcaemu.host.ethernet;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.steering.FlowTableType;
import org.jspecify.annotations.Nullable;

/** The Ethernet side of an adapter. Closing it, or its device, closes all that came from it. */
public final class Nic implements AutoCloseable {
    /** Which destination addresses {@link #receive} lets in. */
    public enum Filter {
        /** The adapter's own, broadcast, and the groups that are named. */
        NORMAL,
        /** The adapter's own, and every group. */
        ALL_MULTICAST,
        PROMISCUOUS
    }

    private static final long GROUP_BIT = 0x0100_0000_0000L;

    final RdmaDevice device;
    final ProtectionDomain pd;
    final Set<NicObject> objects = new LinkedHashSet<>();

    private final Runnable closer = this::close;
    private final TransportDomain domain;
    private boolean closed;

    private Nic(RdmaDevice device) {
        this.device = device;
        pd = device.allocatePd();
        domain = new TransportDomain(this);
        device.dependents().add(closer);
    }

    public static Nic open(RdmaDevice device) {
        if (device.link() != LinkLayer.ETHERNET) {
            throw new IllegalStateException("an InfiniBand port has no Ethernet queues");
        }
        return new Nic(device);
    }

    public long mac() {
        return device.mac();
    }

    /** The port's link, MTU and counters. */
    public NicPort port() {
        requireOpen();
        return new NicPort(device.driver());
    }

    /** Another transport domain than the one that SQs and TIRs are in unless they are told. */
    public TransportDomain createTransportDomain() {
        return new TransportDomain(this);
    }

    public RawSendQueue createSendQueue() {
        return createSendQueue(new RawSendOptions());
    }

    /** Creates an SQ with a TIS and a CQ, and makes it ready. */
    public RawSendQueue createSendQueue(RawSendOptions options) {
        return Rollback.allOrNothing(rollback -> new RawSendQueue(this, options, rollback));
    }

    public RawReceiveQueue createReceiveQueue() {
        return createReceiveQueue(new RawReceiveOptions());
    }

    /** Creates an RQ with a CQ, posts its buffers, and makes it ready. */
    public RawReceiveQueue createReceiveQueue(RawReceiveOptions options) {
        return Rollback.allOrNothing(rollback -> new RawReceiveQueue(this, options, rollback));
    }

    /** Creates an RMP with this many buffers, for {@link RawReceiveOptions#pool}. */
    public RawReceivePool createReceivePool(int buffers, int bufferSize) {
        return Rollback.allOrNothing(rollback -> new RawReceivePool(this, buffers, bufferSize, rollback));
    }

    /** A TIR that delivers to one RQ. */
    public Tir createTir(RawReceiveQueue queue) {
        return createTir(TirOptions.direct(queue));
    }

    public Tir createTir(TirOptions options) {
        return new Tir(this, options);
    }

    /** An empty table for received frames. Frames move only to tables of higher levels. */
    public FlowTable createReceiveTable(int level) {
        return new FlowTable(this, FlowTableType.NIC_RX, level);
    }

    /** An empty table for the frames that SQs send. */
    public FlowTable createTransmitTable(int level) {
        return new FlowTable(this, FlowTableType.NIC_TX, level);
    }

    public FlowCounter createFlowCounter() {
        return new FlowCounter(this);
    }

    /**
     * Makes a new root table that filters by destination address as a network stack does, and forwards to a TIR.
     * Closing the table closes its entries.
     */
    public FlowTable receive(Tir tir, Filter filter, long... multicastGroups) {
        return Rollback.allOrNothing(rollback -> {
            FlowTable table = rollback.add(createReceiveTable(0).owningItsEntries());
            addFilter(table, FlowActions.forwardTo(tir), filter, multicastGroups);
            port().promiscuous(filter == Filter.PROMISCUOUS, filter != Filter.NORMAL);
            return table.makeRoot();
        });
    }

    private void addFilter(FlowTable table, FlowActions forward, Filter filter, long[] multicastGroups) {
        if (filter == Filter.PROMISCUOUS) {
            table.add(FlowMatch.any(), forward);
        } else {
            long[] addresses = LongStream.concat(
                            LongStream.of(mac(), FrameBuilder.BROADCAST), LongStream.of(multicastGroups))
                    .toArray();
            FlowGroup exact = table.createGroup(FlowMatch.any().destinationMac(0), addresses.length);
            LongStream.of(addresses).forEach(mac -> exact.add(FlowMatch.any().destinationMac(mac), forward));
        }
        if (filter == Filter.ALL_MULTICAST) {
            table.add(FlowMatch.any().field("dmac", GROUP_BIT, GROUP_BIT), forward);
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closeAll(object -> true);
            pd.close();
            device.dependents().remove(closer);
            closed = true;
        }
    }

    /** Closes these objects, users before what they use. */
    void closeAll(Predicate<NicObject> which) {
        objects.stream()
                .filter(which)
                .sorted(Comparator.<NicObject, NicObject.Kind>comparing(object -> object.kind)
                        .thenComparingInt(NicObject::closingOrder))
                .toList()
                .forEach(NicObject::close);
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the NIC is closed");
        }
    }

    int domainNumber(@Nullable TransportDomain chosen) {
        return (chosen == null ? domain : chosen).numberIn(this);
    }

    Driver driver() {
        return device.driver();
    }

    void run(Flyweight<?> command) {
        driver().commands().execute(command);
    }

    <T extends Flyweight<T>> T run(Flyweight<?> command, T output) {
        return driver().commands().execute(command, output);
    }
}
