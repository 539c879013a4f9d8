package org.hcaemu.host.ethernet;

import java.util.BitSet;
import org.hcaemu.host.Checks;
import org.hcaemu.prm.capability.CapabilityType;
import org.hcaemu.prm.ethernet.QosCapabilities;
import org.hcaemu.prm.ethernet.SetPpRateLimitIn;

/** An SQ's own entry in the adapter's table of rates. */
final class SendRate {
    private final Nic nic;
    private int index;

    SendRate(Nic nic) {
        this.nic = nic;
    }

    /** 0 while there is no limit. */
    int index() {
        return index;
    }

    /** Takes an entry if it has none, and sets it. */
    void set(long kilobitsPerSecond, int burstBytes) {
        QosCapabilities limits = nic.driver().firmware().capabilities(CapabilityType.QOS, new QosCapabilities());
        if (kilobitsPerSecond < limits.packetPacingMinRate() || kilobitsPerSecond > limits.packetPacingMaxRate()) {
            throw new IllegalArgumentException("a rate must be from " + limits.packetPacingMinRate() + " to "
                    + limits.packetPacingMaxRate() + " kb/s, not " + kilobitsPerSecond);
        }
        Checks.within("burstBytes", burstBytes, 0, Integer.MAX_VALUE);
        BitSet taken = nic.driver().rateIndexes();
        int entry = index != 0 ? index : taken.nextClearBit(1);
        if (entry >= limits.packetPacingRateTableSize()) {
            throw new IllegalStateException("all " + (entry - 1) + " rates of the adapter are in use");
        }
        write(entry, kilobitsPerSecond, burstBytes);
        taken.set(entry);
        index = entry;
    }

    /** Gives the entry back. */
    void clear() {
        if (index != 0) {
            write(index, 0, 0);
            nic.driver().rateIndexes().clear(index);
            index = 0;
        }
    }

    private void write(int entry, long kilobitsPerSecond, int burstBytes) {
        SetPpRateLimitIn in = new SetPpRateLimitIn()
                .allocate()
                .opcode(SetPpRateLimitIn.OPCODE)
                .rateLimitIndex(entry);
        in.ctx().rateLimit(kilobitsPerSecond).burstUpperBound(burstBytes);
        nic.run(in);
    }
}
