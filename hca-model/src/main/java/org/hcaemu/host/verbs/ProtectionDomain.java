package org.hcaemu.host.verbs;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.hcaemu.host.Checks;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.command.AllocPdIn;
import org.hcaemu.prm.command.AllocPdOut;
import org.hcaemu.prm.command.DeallocPdIn;
import org.hcaemu.prm.mkey.MkeyContext;

/** A PD. A QP can use only the keys and the SRQs of its own. */
public final class ProtectionDomain extends VerbsObject {
    private final RdmaDevice device;
    private final int number;

    ProtectionDomain(RdmaDevice device) {
        super(device.scope());
        this.device = device;
        number = commands()
                .execute(new AllocPdIn().allocate().opcode(AllocPdIn.OPCODE), new AllocPdOut())
                .pd();
        opened();
    }

    public int number() {
        return number;
    }

    public RdmaDevice device() {
        return device;
    }

    /** Allocates a buffer and registers it with every right. Closing the region frees the buffer. */
    public MemoryRegion allocateRegion(long length) {
        return allocateRegion(length, Access.ALL);
    }

    /** Allocates a buffer and registers it. Closing the region frees the buffer. */
    public MemoryRegion allocateRegion(long length, Set<Access> access) {
        return Rollback.allOrNothing(rollback ->
                new MemoryRegion(this, rollback.add(device.allocate(length)).whole(), true, access, key -> {}));
    }

    public MemoryRegion register(HostBuffer buffer, Set<Access> access) {
        return register(buffer, 0, buffer.length(), access);
    }

    public MemoryRegion register(HostBuffer buffer, long offset, long length, Set<Access> access) {
        return register(buffer, offset, length, access, key -> {});
    }

    public DeviceRegion register(DeviceBuffer buffer, Set<Access> access) {
        return register(buffer, 0, buffer.length(), access);
    }

    /** Registers a part of some device memory, whose first byte gets the address 0. */
    public DeviceRegion register(DeviceBuffer buffer, long offset, long length, Set<Access> access) {
        buffer.requireUsableIn(scope);
        return new DeviceRegion(this, buffer, offset, length, access);
    }

    /** Registers memory, after letting the caller change anything in the key's context. */
    @Internal
    public MemoryRegion register(
            HostBuffer buffer, long offset, long length, Set<Access> access, Consumer<MkeyContext> edit) {
        return new MemoryRegion(this, scope.registrable(buffer.slice(offset, length)), false, access, edit);
    }

    /** Registers a buffer for on-demand paging. Nothing is pinned, and all pages start absent. */
    public PagedRegion registerPaged(HostBuffer buffer, Set<Access> access) {
        return registerPaged(buffer, 0, buffer.length(), access);
    }

    /** The same for part of a buffer. */
    public PagedRegion registerPaged(HostBuffer buffer, long offset, long length, Set<Access> access) {
        requireOpen();
        BufferSlice range = scope.registrable(buffer.slice(offset, length));
        return new PagedRegion(this, device.paging(), range, access);
    }

    /** Registers for on-demand paging all that {@link RdmaDevice#allocate} has given, or will give. */
    public PagedRegion registerImplicit(Set<Access> access) {
        requireOpen();
        return new PagedRegion(this, device.paging(), access);
    }

    /** Creates a free key for {@link WorkQueues#register}, with room for this many pages. */
    public FastRegion createFastRegion(int maxPages) {
        return new FastRegion(this, Checks.within("maxPages", maxPages, 1, FastRegion.MAX_PAGES));
    }

    public IndirectRegion createIndirectRegion(List<IndirectRegion.Part> parts, Set<Access> access) {
        return new IndirectRegion(this, List.copyOf(parts), access);
    }

    /** Creates a free key, and its two PSVs, for {@link WorkQueues#configure}. */
    public SignatureRegion createSignatureRegion() {
        return Rollback.allOrNothing(rollback -> SignatureRegion.create(this, rollback));
    }

    /** Creates an unbound window for {@link WorkQueues#bind}. */
    public MemoryWindow createWindow(MemoryWindow.Type type) {
        return new MemoryWindow(this, type);
    }

    /** Creates an RC QP with the default options, whose two queues share a CQ. */
    public QueuePair createQp(CompletionQueue cq) {
        return createQp(new QpOptions(QpType.RC, cq));
    }

    /** Creates a QP in the reset state. The options are checked before any command. */
    public QueuePair createQp(QpOptions options) {
        requireOpen();
        return Rollback.allOrNothing(rollback -> QpFactory.create(this, options, rollback));
    }

    /** Creates a DC target, which is ready at once. */
    public DcTarget createDcTarget(DcTargetOptions options) {
        return new DcTarget(this, options);
    }

    /** Creates an SRQ for at least {@code depth} receives of up to {@code maxSge} pieces. */
    public SharedReceiveQueue createSrq(int depth, int maxSge) {
        return Rollback.allOrNothing(rollback -> new SharedReceiveQueue(this, depth, maxSge, null, rollback));
    }

    /**
     * Creates an SRQ with a list of up to {@code maxTags} tags, at most 127. All that it receives completes on {@code
     * cq}.
     */
    public TagQueue createTagQueue(CompletionQueue cq, int depth, int maxTags) {
        return Rollback.allOrNothing(rollback -> new TagQueue(this, cq, depth, maxTags, rollback));
    }

    /** Creates an SRQ that the peers of an XRC domain address by its number. Its receives complete on {@code cq}. */
    public SharedReceiveQueue createXrcSrq(XrcDomain xrcDomain, CompletionQueue cq, int depth, int maxSge) {
        SharedReceiveQueue.Xrc xrc = new SharedReceiveQueue.Xrc(xrcDomain, cq);
        return Rollback.allOrNothing(rollback -> new SharedReceiveQueue(this, depth, maxSge, xrc, rollback));
    }

    @Override
    public String toString() {
        return named("PD", number);
    }

    @Override
    void destroy() {
        commands()
                .execute(new DeallocPdIn().allocate().opcode(DeallocPdIn.OPCODE).pd(number));
    }
}
