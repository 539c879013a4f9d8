package org.hcaemu.host.verbs;

import org.jspecify.annotations.Nullable;

/** A QP as its creator describes it to a {@link LiteContext}. {@code doorbellRecord} is a device address. */
public record QpGeometry(
        int number,
        QpType type,
        RingGeometry send,
        @Nullable RingGeometry receive,
        long doorbellRecord,
        int uar,
        boolean sqSigAll) {}
