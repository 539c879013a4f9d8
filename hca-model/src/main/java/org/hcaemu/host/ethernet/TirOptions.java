package org.hcaemu.host.ethernet;

import java.util.HexFormat;
import java.util.List;
import org.hcaemu.host.Checks;
import org.hcaemu.prm.ethernet.RxHashField;
import org.hcaemu.prm.ethernet.RxHashFunction;
import org.hcaemu.prm.ethernet.RxHashL3;
import org.hcaemu.prm.ethernet.RxHashL4;
import org.hcaemu.prm.ethernet.SelfLoopback;
import org.hcaemu.prm.ethernet.TirContext;
import org.hcaemu.prm.ethernet.TirDispatch;
import org.jspecify.annotations.Nullable;

/** What a new TIR is like. The setters chain. */
public final class TirOptions {
    private static final String DEFAULT_KEY =
            "6d5a56da255b0ec24167253d43a38fb0d0ca2bcbae7b30b477cb2da38030f20c6a42b73bbeac01fa";
    private static final int KEY_BYTES = TirContext.RX_HASH_TOEPLITZ_KEY_COUNT * Integer.BYTES;

    final List<RawReceiveQueue> queues;
    final TirContext context = new TirContext().allocate();

    @Nullable
    TransportDomain domain;

    private TirOptions(List<RawReceiveQueue> queues) {
        this.queues = List.copyOf(queues);
    }

    /** Delivers to one RQ. */
    public static TirOptions direct(RawReceiveQueue queue) {
        return new TirOptions(List.of(queue));
    }

    /**
     * Spreads frames over RQs by the Toeplitz hash of IPv4 addresses and TCP ports, with the key of Microsoft's
     * verification suite. The list is repeated until its length is a power of two.
     */
    public static TirOptions rss(List<RawReceiveQueue> queues) {
        TirOptions options = new TirOptions(queues).key(HexFormat.of().parseHex(DEFAULT_KEY));
        options.context.dispType(TirDispatch.INDIRECT);
        int all = RxHashField.SRC_IP | RxHashField.DST_IP | RxHashField.L4_SPORT | RxHashField.L4_DPORT;
        return options.function(RxHashFunction.TOEPLITZ).fields(RxHashL3.IPV4, RxHashL4.TCP, all);
    }

    /** An {@link RxHashFunction}. */
    public TirOptions function(int function) {
        context.rxHashFn(function);
        return this;
    }

    /** The 40 bytes of the Toeplitz key. */
    public TirOptions key(byte[] key) {
        Checks.within("a Toeplitz key's length", key.length, KEY_BYTES, KEY_BYTES);
        context.mutableBuffer().putBytes(TirContext.RX_HASH_TOEPLITZ_KEY_OFFSET, key);
        return this;
    }

    /** Hashes these bits of {@link RxHashField}, in frames of an {@link RxHashL3} and an {@link RxHashL4}. */
    public TirOptions fields(int network, int transport, int fields) {
        context.rxHashFieldSelectorOuter()
                .l3ProtType(network)
                .l4ProtType(transport)
                .selectedFields(fields);
        return this;
    }

    /** Both directions of a flow get the same hash. */
    public TirOptions symmetric(boolean on) {
        context.rxHashSymmetric(on);
        return this;
    }

    /** Takes the frames that SQs of its own transport domain loop back. By default it takes neither kind. */
    public TirOptions selfLoopback(boolean unicast, boolean multicast) {
        context.selfLbBlock((unicast ? SelfLoopback.UNICAST : 0) | (multicast ? SelfLoopback.MULTICAST : 0));
        return this;
    }

    public TirOptions domain(TransportDomain transportDomain) {
        domain = transportDomain;
        return this;
    }
}
