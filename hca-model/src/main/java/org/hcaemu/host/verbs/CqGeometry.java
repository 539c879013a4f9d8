package org.hcaemu.host.verbs;

/** A CQ as its creator describes it to a {@link LiteContext}. {@code doorbellRecord} is a device address. */
public record CqGeometry(int number, RingGeometry ring, boolean collapsed, long doorbellRecord, int uar) {}
