package org.hcaemu.bench;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.misuse.MisuseChecker;

/** Two hosts with an RC connection and a region each. */
final class Connection implements AutoCloseable {
    final Testbed testbed = new Testbed();
    final Host alice = testbed.addHost("alice");
    final Host bob = testbed.addHost("bob");
    final CompletionQueue sendCq;
    final CompletionQueue receiveCq;
    final QueuePair sender;
    final QueuePair receiver;
    final MemoryRegion local;
    final MemoryRegion far;
    final RemoteRegion remote;
    final MisuseChecker checker;

    private final SplittableRandom random = new SplittableRandom(1);
    private final WorkCompletion completion = new WorkCompletion();
    private final byte[] pattern;

    Connection(int bytes, boolean checked) {
        checker = checked ? new MisuseChecker(testbed.trace()) : null;
        if (checked) {
            testbed.hosts().forEach(host -> checker.watch(host.name(), host.memory()));
        }
        ProtectionDomain pdA = alice.device().allocatePd();
        ProtectionDomain pdB = bob.device().allocatePd();
        local = pdA.allocateRegion(bytes, Access.ALL);
        far = pdB.allocateRegion(bytes, Access.ALL);
        remote = far.remote();
        sendCq = alice.device().createCq(64);
        receiveCq = bob.device().createCq(64);
        sender = pdA.createQp(sendCq);
        receiver = pdB.createQp(receiveCq);
        sender.connect(receiver, new ConnectionOptions().mtu(4096));
        pattern = new byte[bytes];
    }

    /** One signalled WRITE, from its post to its polled CQE. */
    void write(int bytes, long id) {
        sender.write(remote, 0).from(local, 0, bytes).id(id).signalled().post();
        expect(sendCq, id);
    }

    void read(int bytes, long id) {
        sender.read(remote, 0).into(local, 0, bytes).id(id).signalled().post();
        expect(sendCq, id);
    }

    void expect(CompletionQueue cq, long id) {
        if (cq.await(completion).check().id() != id) {
            throw new IllegalStateException("the completion is not that of request " + id);
        }
    }

    /** Gives each side new bytes of its own. */
    void scramble() {
        for (MemoryRegion region : List.of(local, far)) {
            random.nextBytes(pattern);
            region.buffer().put(0, pattern);
        }
    }

    /** Fails unless the operations since {@link #scramble} have made both sides equal, without a finding. */
    void verify() {
        if (!Arrays.equals(local.buffer().get(0, pattern.length), far.buffer().get(0, pattern.length))) {
            throw new IllegalStateException("the bytes did not arrive");
        }
        if (checker != null && !checker.findings().isEmpty()) {
            throw new IllegalStateException("misuse: " + checker.findings());
        }
    }

    /** Adds this many connected QPs, and as many keys, to each host. Every tenth QP has failed. */
    void addIdle(int count) {
        MemoryRegion[] regions = {local, far};
        CompletionQueue[] cqs = {sendCq, receiveCq};
        QueuePair[] pair = new QueuePair[2];
        for (int i = 0; i < count; i++) {
            for (int side = 0; side < 2; side++) {
                pair[side] = regions[side].domain().createQp(cqs[side]);
                regions[side].domain().register(regions[side].buffer(), Access.ALL);
            }
            pair[0].connect(pair[1]);
            if (i % 10 == 0) {
                pair[0].toError();
                pair[1].toError();
            }
        }
    }

    @Override
    public void close() {
        testbed.close();
    }
}
