package org.hcaemu.host.verbs;

import java.util.function.Consumer;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.qp.DctContext;
import org.jspecify.annotations.Nullable;

/** What a new DC target is like. The setters chain. */
public final class DcTargetOptions {
    final SharedReceiveQueue srq;
    final CompletionQueue cq;
    final long accessKey;
    ConnectionOptions connection = new ConnectionOptions();
    boolean fullHandshake;

    @Nullable
    CounterSet counters;

    Consumer<DctContext> edit = context -> {};

    /** A target that fills the receives of an SRQ, completes them on a CQ, and admits initiators that have the key. */
    public DcTargetOptions(SharedReceiveQueue srq, CompletionQueue cq, long accessKey) {
        this.srq = srq;
        this.cq = cq;
        this.accessKey = accessKey;
    }

    /** Takes the path MTU, the initiators' rights, the RNR timer, the source GID and the fields of the IP header. */
    public DcTargetOptions connection(ConnectionOptions options) {
        connection = options;
        return this;
    }

    /** Makes every initiator wait for its connection to be acknowledged before it sends a request. */
    public DcTargetOptions fullHandshake(boolean on) {
        fullHandshake = on;
        return this;
    }

    public DcTargetOptions counters(CounterSet set) {
        counters = set;
        return this;
    }

    /** Changes anything in the context just before CREATE_DCT. */
    @Internal
    public DcTargetOptions edit(Consumer<DctContext> change) {
        edit = change;
        return this;
    }
}
