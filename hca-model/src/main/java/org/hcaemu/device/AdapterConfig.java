package org.hcaemu.device;

import java.util.Objects;
import java.util.Set;
import org.hcaemu.bus.LinkLayer;

/** What distinguishes one adapter from another. Immutable. */
public final class AdapterConfig {
    private static final long DEFAULT_MAC = 0x0200_0000_0001L;
    private static final long DEFAULT_CONTEXT_MEMORY = 256L << 20;

    private final long mac;
    private final long seed;
    private final Set<AwkwardMode> awkward;
    private final long contextMemory;
    private final int ordinal;
    private final boolean wallClock;
    private final LinkLayer link;

    private AdapterConfig(
            long mac,
            long seed,
            Set<AwkwardMode> awkward,
            long contextMemory,
            int ordinal,
            boolean wallClock,
            LinkLayer link) {
        this.link = link;
        this.wallClock = wallClock;
        this.mac = mac;
        this.seed = seed;
        this.awkward = Set.copyOf(awkward);
        this.contextMemory = contextMemory;
        this.ordinal = ordinal;
    }

    /** MAC address 02:00:00:00:00:01, ordinal 0, seed 0, no awkward mode, and 256 MiB of context memory. */
    public static AdapterConfig defaults() {
        return new AdapterConfig(DEFAULT_MAC, 0, Set.of(), DEFAULT_CONTEXT_MEMORY, 0, false, LinkLayer.ETHERNET);
    }

    /** The permanent MAC address, in the low 48 bits. */
    public AdapterConfig withMac(long newMac) {
        if (newMac >>> 48 != 0) {
            throw new IllegalArgumentException("a MAC address has 48 bits: 0x" + Long.toHexString(newMac));
        }
        return new AdapterConfig(newMac, seed, awkward, contextMemory, ordinal, wallClock, link);
    }

    /** The seed of the awkward modes. */
    public AdapterConfig withSeed(long newSeed) {
        return new AdapterConfig(mac, newSeed, awkward, contextMemory, ordinal, wallClock, link);
    }

    public AdapterConfig withAwkward(Set<AwkwardMode> modes) {
        return new AdapterConfig(mac, seed, modes, contextMemory, ordinal, wallClock, link);
    }

    /** The bytes that objects and their page lists may take. Past that, commands fail with status LIM_ERR. */
    public AdapterConfig withContextMemory(long bytes) {
        return new AdapterConfig(mac, seed, awkward, bytes, ordinal, wallClock, link);
    }

    /**
     * The adapter's place among those that can reach each other, from 0. It decides where the numbers of QPs, SRQs and
     * keys begin, so that one adapter's are of no use on another.
     */
    public AdapterConfig withOrdinal(int newOrdinal) {
        if (newOrdinal < 0) {
            throw new IllegalArgumentException("adapters are counted from 0, not " + newOrdinal);
        }
        return new AdapterConfig(mac, seed, awkward, contextMemory, newOrdinal, wallClock, link);
    }

    /** Says that the adapter's clock is the wall's, and that its driver runs at the same time as it does. */
    public AdapterConfig withWallClock() {
        return new AdapterConfig(mac, seed, awkward, contextMemory, ordinal, true, link);
    }

    /** What the port speaks; Ethernet by default. A testbed gives its hosts its own. */
    public AdapterConfig withLink(LinkLayer newLink) {
        return new AdapterConfig(
                mac, seed, awkward, contextMemory, ordinal, wallClock, Objects.requireNonNull(newLink));
    }

    public LinkLayer link() {
        return link;
    }

    public boolean byWallClock() {
        return wallClock;
    }

    public int ordinal() {
        return ordinal;
    }

    public long mac() {
        return mac;
    }

    public long seed() {
        return seed;
    }

    public Set<AwkwardMode> awkward() {
        return awkward;
    }

    public long contextMemory() {
        return contextMemory;
    }
}
