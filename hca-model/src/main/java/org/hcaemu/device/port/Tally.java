package org.hcaemu.device.port;

import java.util.Arrays;
import org.hcaemu.prm.steering.TrafficCounter;

/** Counts frames and their bytes, FCS included, by the kind of their destination. */
final class Tally {
    static final int UNICAST = 0;
    static final int MULTICAST = 1;
    static final int BROADCAST = 2;

    private static final int KINDS = 3;

    final long[] frames = new long[KINDS];
    final long[] octets = new long[KINDS];

    void add(int kind, int length) {
        frames[kind]++;
        octets[kind] += length + Port.FCS_BYTES;
    }

    long allFrames() {
        return Arrays.stream(frames).sum();
    }

    long allOctets() {
        return Arrays.stream(octets).sum();
    }

    void writeTo(TrafficCounter counter, int kind) {
        counter.packets(frames[kind]).octets(octets[kind]);
    }

    void writeAllTo(TrafficCounter counter) {
        counter.packets(allFrames()).octets(allOctets());
    }

    void clear() {
        Arrays.fill(frames, 0);
        Arrays.fill(octets, 0);
    }
}
