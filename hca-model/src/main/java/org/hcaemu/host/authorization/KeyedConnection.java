package org.hcaemu.host.authorization;

import java.time.Duration;
import java.util.Set;
import org.hcaemu.host.Checks;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.memory.AddressSpace;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.registration.MemoryHandle;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.CompletionException;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.QpEndpoint;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.host.verbs.SendRequest;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.prm.service.KeyDescriptor;
import org.jspecify.annotations.Nullable;

/**
 * One end of an RC connection under a tag, on which a portable key is enough to reach the peer's memory. Each call
 * waits for its completion. After a {@link CompletionException} both ends have failed, as QPs do.
 */
public final class KeyedConnection implements AutoCloseable {
    /** What one end tells the other in order to connect. */
    public record Address(QpEndpoint qp, KeyDirectory directory) {}

    private static final Duration UNTIL_IT_FAILS = Duration.ofDays(1);

    private final ProtectionTag tag;
    private final CompletionQueue cq;
    private final QueuePair qp;
    private final MemoryRegion scratch;
    private final WorkCompletion completion = new WorkCompletion();
    private final Runnable closer = this::close;
    private @Nullable KeyDirectory peer;

    KeyedConnection(ProtectionTag tag, Rollback rollback) {
        this.tag = tag;
        scratch = rollback.add(tag.domain().allocateRegion(KeyDescriptor.SIZE, Set.of(Access.LOCAL_WRITE)));
        cq = rollback.add(tag.domain().device().createCq(2));
        qp = tag.domain().createQp(new QpOptions(QpType.RC, cq).sendDepth(2).receiveDepth(0));
        tag.registrations().dependents().add(closer);
    }

    public Address address(ConnectionOptions options) {
        return new Address(qp.endpoint(options), tag.directory());
    }

    /** Connects this end. */
    public void connect(Address other, ConnectionOptions options) {
        qp.connect(other.qp(), options);
        peer = other.directory();
    }

    /** Connects both ends, with the default options. */
    public void connect(KeyedConnection other) {
        qp.connect(other.qp);
        peer = other.tag.directory();
        other.peer = tag.directory();
    }

    /**
     * Reads a key's descriptor from the peer's table, by RDMA.
     *
     * @throws UnknownKeyException if the table has no such key
     */
    public RemoteRegion resolve(long key) {
        if (peer == null) {
            throw new IllegalStateException("the connection is not connected");
        }
        MemoryHandle handle = peer.scalable() ? null : handleOf(key);
        long slot = handle == null ? key + peer.keyOffset() : handle.descriptorIndex();
        if (key < 0 || slot < 0 || slot >= KeyLimits.MAX_KEYS) {
            throw new UnknownKeyException(key);
        }
        finish(qp.read(peer.table(), slot * KeyDescriptor.SIZE).into(scratch, 0, KeyDescriptor.SIZE));
        KeyDescriptor descriptor = new KeyDescriptor().allocate();
        scratch.buffer().get(0, descriptor.mutableBuffer(), 0, KeyDescriptor.SIZE);
        if (!descriptor.valid() || (handle != null && !describes(descriptor, handle))) {
            throw new UnknownKeyException(key);
        }
        RemoteRegion region = new RemoteRegion(descriptor.address(), descriptor.length(), descriptor.rkey());
        tag.report(KeyChanged.Action.RESOLVED, peer.scalable(), key, (int) slot, region);
        return region;
    }

    /** Writes to an offset in the memory that a portable key names. */
    public void write(long key, long offset, BufferSlice from) {
        write(resolve(key), offset, from);
    }

    /** Writes to an offset in memory whose key has been resolved. */
    public void write(RemoteRegion to, long offset, BufferSlice from) {
        int length = checkedLength(to, offset, from);
        try (Registration source = tag.registrations().registerReadOnly(from)) {
            finish(qp.write(to, offset).from(source.region(), source.offset(), length));
        }
    }

    /** Reads from an offset in the memory that a portable key names. */
    public void read(long key, long offset, BufferSlice into) {
        read(resolve(key), offset, into);
    }

    /** Reads from an offset in memory whose key has been resolved. */
    public void read(RemoteRegion from, long offset, BufferSlice into) {
        int length = checkedLength(from, offset, into);
        try (Registration sink = tag.registrations().register(into)) {
            finish(qp.read(from, offset).into(sink.region(), sink.offset(), length));
        }
    }

    @Override
    public void close() {
        tag.registrations().dependents().remove(closer);
        qp.close();
        cq.close();
        scratch.close();
    }

    private static MemoryHandle handleOf(long key) {
        try {
            return MemoryHandle.ofKey(key);
        } catch (IllegalArgumentException malformed) {
            throw new UnknownKeyException(key);
        }
    }

    /** The adapter would fail the connection over a longer transfer. */
    private int checkedLength(RemoteRegion remote, long offset, BufferSlice local) {
        Checks.requireRange(offset, local.length(), remote.length(), "the peer's memory");
        long most = 1L << tag.domain().device().driver().capabilities().logMaxMsg();
        if (local.length() == 0 || local.length() > most) {
            throw new IllegalArgumentException("a transfer has 1 to " + most + " bytes, not " + local.length());
        }
        return Math.toIntExact(local.length());
    }

    /** A slot that has been used again holds another page or other flags than an old key says. */
    private static boolean describes(KeyDescriptor descriptor, MemoryHandle handle) {
        return (descriptor.address() & -AddressSpace.PAGE_SIZE) == handle.pageAddress()
                && descriptor.flags() == handle.flags();
    }

    private void finish(SendRequest request) {
        request.post();
        cq.await(completion, UNTIL_IT_FAILS).check();
    }
}
