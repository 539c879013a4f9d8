package org.hcaemu.fabric;

import java.util.SplittableRandom;
import org.agrona.MutableDirectBuffer;
import org.hcaemu.prm.wire.EthernetHeader;
import org.hcaemu.prm.wire.VlanTag;
import org.hcaemu.trace.FrameFaulted;
import org.hcaemu.trace.IdleFault;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** A {@link Fault} at work on one link: its count of frames and its own stream of luck. */
final class Saboteur {
    /** Corruption spares the addresses and EtherType, which on a real wire the FCS alone protects. */
    private static final int SPARED = EthernetHeader.SIZE + VlanTag.SIZE;

    private final Fault fault;
    private final SplittableRandom random;
    private final Misses misses = new Misses();
    private long seen;

    Saboteur(Fault fault, SplittableRandom random) {
        this.fault = fault;
        this.random = random;
    }

    Fault fault() {
        return fault;
    }

    FrameFaulted.Fate fate() {
        return fault.effect().fate();
    }

    /** Decides on the next frame, which is this RoCE packet or else none. */
    boolean strikes(@Nullable Packet packet) {
        if (isIdle()) {
            misses.note(fault.aim(), packet);
        }
        return fault.aim().matches(packet) && fault.odds().strikes(++seen, random);
    }

    /** Whether it must strike, and has had no chance to. A frame that luck spared was a chance. */
    boolean isIdle() {
        return seen < fault.odds().first() && !fault.isOptional();
    }

    /** Whether it has had its last chance. */
    boolean isSpent() {
        return fault.odds().endsBy(seen);
    }

    IdleFault explain(String host) {
        return new IdleFault(fault.toString(), misses.explain(fault, host, seen));
    }

    long holdBack() {
        return random.nextLong(fault.effect().leastNanos(), fault.effect().mostNanos() + 1);
    }

    void corrupt(MutableDirectBuffer frame, int length) {
        if (length > 0) {
            int at = random.nextInt(Math.min(SPARED, length - 1), length);
            frame.putByte(at, (byte) (frame.getByte(at) ^ 1 << random.nextInt(Byte.SIZE)));
        }
    }
}
