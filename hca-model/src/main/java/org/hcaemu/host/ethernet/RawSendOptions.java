package org.hcaemu.host.ethernet;

import org.hcaemu.host.Checks;
import org.hcaemu.host.DoorbellStyle;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.prm.ethernet.InlineMode;
import org.jspecify.annotations.Nullable;

/** What a new SQ is like. The setters chain. */
public final class RawSendOptions {
    private static final int MOST_WQEBBS = 1 << 15;

    int depth = 256;
    int minInlineMode = InlineMode.NONE;
    boolean reservedLkey;
    DoorbellStyle doorbell = DoorbellStyle.ONE_64_BIT_WRITE;

    @Nullable
    TransportDomain domain;

    @Nullable
    CqOptions cq;

    /** 256 WQEBBs, a key of its own, and no header that must be inline. */
    public RawSendOptions() {}

    /** The WQEBBs of the ring, rounded up to a power of two. */
    public RawSendOptions depth(int wqebbs) {
        depth = Checks.within("an SQ's depth", wqebbs, 1, MOST_WQEBBS);
        return this;
    }

    /** The {@link InlineMode} that the device holds the SQ's WQEs to. */
    public RawSendOptions minInlineMode(int mode) {
        minInlineMode = Checks.within("the inline mode", mode, InlineMode.NONE, InlineMode.TCP_UDP);
        return this;
    }

    /** WQEs name the device's own addresses under the reserved lkey. */
    public RawSendOptions reservedLkey(boolean on) {
        reservedLkey = on;
        return this;
    }

    public RawSendOptions doorbell(DoorbellStyle style) {
        doorbell = style;
        return this;
    }

    public RawSendOptions domain(TransportDomain transportDomain) {
        domain = transportDomain;
        return this;
    }

    /** In place of a CQ with an entry for each WQEBB. */
    public RawSendOptions cq(CqOptions options) {
        cq = options;
        return this;
    }
}
