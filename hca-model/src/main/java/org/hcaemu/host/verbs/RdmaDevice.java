package org.hcaemu.host.verbs;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;
import org.agrona.CloseHelper;
import org.hcaemu.bus.Bus;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.host.Closers;
import org.hcaemu.host.DriverOptions;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.SpinGuard;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.memory.QueueMemory;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.trace.FrameDropped;
import org.hcaemu.trace.Trace;
import org.jspecify.annotations.Nullable;

/** An adapter under the bundled driver. Closing it closes all that came from it, and tears the adapter down. */
public final class RdmaDevice implements AutoCloseable {
    /** How much virtual time a call waits for, unless it is told. */
    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);

    private static final long HUGE_PAGE_THRESHOLD = 8L << 20;

    private final Driver driver;
    private final VerbsScope scope;
    private final GidTable gids;
    private final Deque<AsyncEvent> asyncEvents = new ArrayDeque<>();
    private final Closers dependents = new Closers();
    private @Nullable Path privateFile;
    private @Nullable Paging paging;

    private RdmaDevice(Driver driver, Neighbour neighbour) {
        this.driver = driver;
        scope = new VerbsScope(driver, new RegionTable(), neighbour);
        gids = new GidTable(driver);
        driver.events().onAsyncEvent(eqe -> {
            AsyncEvent event = AsyncEvent.of(eqe);
            if (event != null) {
                asyncEvents.add(event);
            }
        });
    }

    /** Brings up the adapter on a bus, whose RAM must be zero. */
    public static RdmaDevice open(Bus bus) {
        return open(bus, DriverOptions.defaults(), new Trace(bus));
    }

    /** Brings up the adapter on a bus, whose RAM must be zero. The services write their events to {@code trace}. */
    public static RdmaDevice open(Bus bus, DriverOptions options, Trace trace) {
        return open(bus, options, trace, Neighbour.alone());
    }

    /** The same for a host whose peers are in this process, so that failures and stalls can be traced to them. */
    @Internal
    public static RdmaDevice open(Bus bus, DriverOptions options, Trace trace, Neighbour neighbour) {
        return new RdmaDevice(new Driver(bus, options, trace), neighbour);
    }

    public long mac() {
        return driver.mac();
    }

    /** A copy of the current general capabilities. */
    public GeneralCapabilities capabilities() {
        return new GeneralCapabilities().allocate().copy(driver.capabilities());
    }

    public LinkLayer link() {
        return driver.link();
    }

    /** The port, if it is an InfiniBand one. */
    public InfinibandPort infiniband() {
        if (gids.infiniband == null) {
            throw new IllegalStateException("the adapter's port is an Ethernet one");
        }
        return gids.infiniband;
    }

    /** Waits until an InfiniBand port is active, and forgets the events of its way there. */
    @Internal
    public void joinSubnet() {
        infiniband().awaitActive();
        driver.interrupts().doWork();
        asyncEvents.clear();
    }

    public GidTable gids() {
        return gids;
    }

    public QueueMemory queueMemory() {
        return driver.queueMemory();
    }

    /** Allocates zeroed memory: in scattered pages of 4 KiB, or of 2 MiB from 8 MiB on. */
    public HostBuffer allocate(long length) {
        scope.requireOpen();
        AddressSpace space = driver.space();
        return space.pageable(length < HUGE_PAGE_THRESHOLD ? space.allocate(length) : space.allocateHuge(length));
    }

    /** The operating system's part in on-demand paging. The first call makes its EQ, and a QP with its CQ and PD. */
    public Paging paging() {
        scope.requireOpen();
        if (paging == null) {
            paging = new Paging(this);
        }
        return paging;
    }

    /** Allocates memory on the adapter, which has 128 KiB. It is not zeroed. */
    public DeviceBuffer allocateDeviceMemory(int length) {
        return new DeviceBuffer(scope, length);
    }

    /** Keeps at least this many consecutive QP numbers from the adapter's queues. */
    public ReservedQpRange reserveQpNumbers(int count) {
        return new ReservedQpRange(scope, count);
    }

    public ProtectionDomain allocatePd() {
        return new ProtectionDomain(this);
    }

    public XrcDomain allocateXrcDomain() {
        return new XrcDomain(scope);
    }

    public CounterSet allocateCounterSet() {
        return new CounterSet(scope);
    }

    /** Creates a CQ with at least this many entries. */
    public CompletionQueue createCq(int entries) {
        return createCq(new CqOptions(entries));
    }

    public CompletionQueue createCq(CqOptions options) {
        scope.requireOpen();
        return Rollback.allOrNothing(rollback -> CompletionQueue.create(scope, options, rollback));
    }

    /** The way to a UD QP or a multicast group, from the default GID. */
    public AddressHandle createAddressHandle(QpEndpoint peer) {
        return createAddressHandle(peer, new ConnectionOptions());
    }

    /** The way to a UD QP or a multicast group, by the options that describe a path. */
    public AddressHandle createAddressHandle(QpEndpoint peer, ConnectionOptions options) {
        return new AddressHandle(gids, peer, options);
    }

    /** The way to a DC target, from the default GID. */
    public AddressHandle createAddressHandle(DcEndpoint target) {
        return createAddressHandle(target, new ConnectionOptions());
    }

    /** The way to a DC target, by the options that describe a path. */
    public AddressHandle createAddressHandle(DcEndpoint target, ConnectionOptions options) {
        return new AddressHandle(gids, target, options);
    }

    /** Opens a context of the lite profile, which posts to and polls queues that were created elsewhere. */
    public LiteContext openLiteContext() {
        return new LiteContext(scope);
    }

    /** Takes the oldest asynchronous event that has arrived, or returns null. It does not wait. */
    public @Nullable AsyncEvent pollAsyncEvent() {
        driver.interrupts().doWork();
        spin().polled(!asyncEvents.isEmpty());
        return asyncEvents.poll();
    }

    /** Waits for an asynchronous event, for at most {@link #DEFAULT_TIMEOUT}. */
    public AsyncEvent awaitAsyncEvent() {
        scope.requireOpen();
        driver.interrupts()
                .await(() -> !asyncEvents.isEmpty(), DEFAULT_TIMEOUT.toNanos(), "asynchronous event", () -> "");
        return asyncEvents.remove();
    }

    /** How many commands the driver has sent, bring-up included. */
    public long commandsSent() {
        return driver.commands().sent();
    }

    @Internal
    public Driver driver() {
        return driver;
    }

    @Internal
    public SpinGuard spin() {
        return scope.neighbour.spin();
    }

    /** Why the adapter last dropped an Ethernet frame, if it has and that is known. */
    @Internal
    public @Nullable FrameDropped lastDrop() {
        return scope.neighbour.incidents().lastDrop();
    }

    /** A path in the temporary folder that is this device's alone. A file there is removed with the device. */
    @Internal
    public Path privateFile() {
        if (privateFile == null) {
            privateFile = Path.of(System.getProperty("java.io.tmpdir"), "hcaemu-keys-" + UUID.randomUUID());
            File file = privateFile.toFile();
            file.deleteOnExit();
            dependents.add(file::delete);
        }
        return privateFile;
    }

    /** What is closed with the device, before its objects are. */
    @Internal
    public Closers dependents() {
        return dependents;
    }

    @Override
    public void close() {
        if (!scope.isClosed()) {
            CloseHelper.closeAll(dependents::run, this::tearDown);
        }
    }

    VerbsScope scope() {
        return scope;
    }

    private void tearDown() {
        scope.close();
        gids.close();
        driver.close();
    }
}
