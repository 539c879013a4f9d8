package org.hcaemu.device.port;

import java.nio.ByteOrder;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.prm.register.CounterGroup;
import org.hcaemu.prm.register.Dot3Counters;
import org.hcaemu.prm.register.IeeeCounters;
import org.hcaemu.prm.register.InfinibandCounters;
import org.hcaemu.prm.register.InterfaceCounters;
import org.hcaemu.prm.register.MonitoringCounters;
import org.hcaemu.prm.register.PhysicalCounters;
import org.hcaemu.prm.register.Ppcnt;
import org.hcaemu.prm.register.PriorityCounters;
import org.hcaemu.subnet.PerformanceAgent;

/** What has crossed the cable, as the groups of PPCNT show it. */
final class PortCounters {
    private static final int PRIORITIES = 8;
    private static final int SHORTEST = 64;
    private static final int LONGEST_STANDARD = 1518;
    private static final int SIZE_CLASSES = 10;
    private static final int SYNDROME_BAD_PORT = 0x1e5585;

    long runts;
    long giants;
    long badOctets;
    long controlFrames;
    long pauses;
    long discards;
    long sendErrors;
    long linkDowns;

    /** InfiniBand packets with a bad length or CRC. */
    long damaged;

    private long clearedLinkDowns;
    private long clearedReceiveErrors;
    private long clearedDiscards;
    private final NanoClock clock;
    private final long start;
    private final Tally[] received = tallies();
    private final Tally[] sent = tallies();
    private final long[] sizes = new long[SIZE_CLASSES];

    /** What each group read when it was last cleared, by group and priority. */
    private final Int2ObjectHashMap<UnsafeBuffer> cleared = new Int2ObjectHashMap<>();

    PortCounters(NanoClock clock) {
        this.clock = clock;
        start = clock.nanoTime();
    }

    private static Tally[] tallies() {
        return Stream.generate(Tally::new).limit(PRIORITIES).toArray(Tally[]::new);
    }

    void countSent(int priority, int kind, int length, int frames) {
        sent[priority].add(kind, length, frames);
    }

    void countReceived(int priority, int kind, int length, int frames) {
        received[priority].add(kind, length, frames);
        sizes[sizeClass(length + Port.FCS_BYTES)] += frames;
    }

    /** The size classes are 64 bytes, then up to each power of two, with one more boundary at 1518. */
    private static int sizeClass(int size) {
        int power = Integer.numberOfLeadingZeros(SHORTEST) - Integer.numberOfLeadingZeros(size) + 1;
        return size <= SHORTEST ? 0 : Math.min(SIZE_CLASSES - 1, size > LONGEST_STANDARD ? power + 1 : power);
    }

    void access(Ppcnt register) {
        if (register.localPort() != Port.NUMBER) {
            throw CommandFailure.badParameter("local_port is %d, not 1", register.localPort())
                    .withSyndrome(SYNDROME_BAD_PORT);
        }
        int priority = register.grp() == CounterGroup.PER_PRIORITY_COUNTERS_GROUP ? register.prioTc() : 0;
        CommandFailure.requireRange("prio_tc", priority, 0, PRIORITIES - 1);
        UnsafeBuffer now = new UnsafeBuffer(new byte[Ppcnt.COUNTER_SET_COUNT]);
        fill(register.grp(), priority, now);
        int key = register.grp() * PRIORITIES + priority;
        UnsafeBuffer before = cleared.get(key);
        for (int at = 0; at < now.capacity(); at += Long.BYTES) {
            long value = now.getLong(at, ByteOrder.BIG_ENDIAN);
            value -= before == null ? 0 : before.getLong(at, ByteOrder.BIG_ENDIAN);
            register.counterSetQword(at / Long.BYTES, value);
        }
        if (register.clr()) {
            cleared.put(key, now);
        }
    }

    private void fill(int group, int priority, UnsafeBuffer set) {
        switch (group) {
            case CounterGroup.IEEE_802_3_COUNTERS_GROUP -> fill(new IeeeCounters().wrap(set, 0));
            case CounterGroup.RFC_2863_COUNTERS_GROUP -> fill(new InterfaceCounters().wrap(set, 0));
            case CounterGroup.RFC_2819_COUNTERS_GROUP -> fill(new MonitoringCounters().wrap(set, 0));
            case CounterGroup.RFC_3635_COUNTERS_GROUP ->
                new Dot3Counters().wrap(set, 0).dot3statsFrameTooLongs(giants).dot3inPauseFrames(pauses);
            case CounterGroup.PER_PRIORITY_COUNTERS_GROUP ->
                new PriorityCounters()
                        .wrap(set, 0)
                        .rxFrames(received[priority].allFrames())
                        .rxOctets(received[priority].allOctets())
                        .txFrames(sent[priority].allFrames())
                        .txOctets(sent[priority].allOctets());
            case CounterGroup.PHYSICAL_LAYER_COUNTERS_GROUP ->
                new PhysicalCounters()
                        .wrap(set, 0)
                        .timeSinceLastClear(TimeUnit.NANOSECONDS.toMillis(clock.nanoTime() - start))
                        .linkDownEvents(Integer.toUnsignedLong((int) linkDowns));
            case CounterGroup.INFINIBAND_PORT_COUNTERS_GROUP -> errors(new InfinibandCounters().wrap(set, 0));
            default -> throw CommandFailure.badParameter("there is no counter group 0x%x", group);
        }
    }

    InfinibandCounters errors(InfinibandCounters set) {
        return set.linkDownedCounter(PerformanceAgent.saturate(linkDowns - clearedLinkDowns, Byte.SIZE))
                .portRcvErrors(PerformanceAgent.saturate(receiveErrors() - clearedReceiveErrors, Short.SIZE))
                .portXmitDiscards(PerformanceAgent.saturate(discards + sendErrors - clearedDiscards, Short.SIZE));
    }

    /** Sets to 0 what {@link #errors} shows, and nothing else. */
    void clearErrors() {
        clearedLinkDowns = linkDowns;
        clearedReceiveErrors = receiveErrors();
        clearedDiscards = discards + sendErrors;
    }

    private long receiveErrors() {
        return runts + giants + damaged;
    }

    private void fill(IeeeCounters set) {
        Tally in = sum(received);
        Tally out = sum(sent);
        set.aFramesTransmittedOk(out.allFrames())
                .aOctetsTransmittedOk(out.allOctets())
                .aMulticastFramesXmittedOk(out.frames(Tally.MULTICAST))
                .aBroadcastFramesXmittedOk(out.frames(Tally.BROADCAST))
                .aFramesReceivedOk(in.allFrames())
                .aOctetsReceivedOk(in.allOctets())
                .aMulticastFramesReceivedOk(in.frames(Tally.MULTICAST))
                .aBroadcastFramesReceivedOk(in.frames(Tally.BROADCAST))
                .aFrameTooLongErrors(giants)
                .aMacControlFramesReceived(controlFrames)
                .aPauseMacCtrlFramesReceived(pauses);
    }

    private void fill(InterfaceCounters set) {
        Tally in = sum(received);
        Tally out = sum(sent);
        set.ifInOctets(in.allOctets())
                .ifInUcastPkts(in.frames(Tally.UNICAST))
                .ifInMulticastPkts(in.frames(Tally.MULTICAST))
                .ifInBroadcastPkts(in.frames(Tally.BROADCAST))
                .ifInErrors(runts + giants)
                .ifOutOctets(out.allOctets())
                .ifOutUcastPkts(out.frames(Tally.UNICAST))
                .ifOutMulticastPkts(out.frames(Tally.MULTICAST))
                .ifOutBroadcastPkts(out.frames(Tally.BROADCAST))
                .ifOutDiscards(discards)
                .ifOutErrors(sendErrors);
    }

    private void fill(MonitoringCounters set) {
        Tally in = sum(received);
        set.etherStatsOctets(in.allOctets() + badOctets)
                .etherStatsPkts(in.allFrames() + runts + giants)
                .etherStatsMulticastPkts(in.frames(Tally.MULTICAST))
                .etherStatsBroadcastPkts(in.frames(Tally.BROADCAST))
                .etherStatsUndersizePkts(runts)
                .etherStatsOversizePkts(giants);
        for (int i = 0; i < SIZE_CLASSES; i++) {
            int at = MonitoringCounters.ETHER_STATS_PKTS64OCTETS_OFFSET + i * Long.BYTES;
            set.mutableBuffer().putLong(at, sizes[i], ByteOrder.BIG_ENDIAN);
        }
    }

    private static Tally sum(Tally[] byPriority) {
        Tally sum = new Tally();
        for (Tally tally : byPriority) {
            sum.addAll(tally);
        }
        return sum;
    }
}
