package org.hcaemu.testbed;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.host.Checks;
import org.hcaemu.host.DriverOptions;

/** What a new host is like. The setters chain. */
public final class HostOptions {
    UnaryOperator<AdapterConfig> adapter = UnaryOperator.identity();
    DriverOptions driver = DriverOptions.defaults().withAddressBits(Long.SIZE);
    long memoryLimit = Long.MAX_VALUE;
    int[] partitions = {};

    /** A host with a MAC address and a seed of its own, whose pages lie anywhere in 64 bits. */
    public HostOptions() {}

    /** Changes the adapter's configuration, which comes with the host's MAC address and seed. */
    public HostOptions adapter(UnaryOperator<AdapterConfig> change) {
        adapter = change;
        return this;
    }

    /** Changes the driver's options. */
    public HostOptions driver(UnaryOperator<DriverOptions> change) {
        driver = change.apply(driver);
        return this;
    }

    /** On InfiniBand, the P_Keys that the port gets from entry 1 on. One with bit 15 set is of a full member. */
    public HostOptions partitions(int... pkeys) {
        partitions = Arrays.stream(pkeys)
                .map(pkey -> Checks.within("a P_Key", pkey, 1, Character.MAX_VALUE))
                .toArray();
        return this;
    }

    /** The most room that the pages which are written may take. */
    public HostOptions memoryLimit(long bytes) {
        if (bytes <= 0) {
            throw new IllegalArgumentException("a host needs some RAM, not " + bytes + " bytes");
        }
        memoryLimit = bytes;
        return this;
    }
}
