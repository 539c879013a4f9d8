package org.hcaemu.fabric;

import org.hcaemu.prm.register.PortCountersAttribute;
import org.hcaemu.prm.register.PortCountersExtended;
import org.hcaemu.subnet.PerformanceAgent;
import org.hcaemu.wire.Lids;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.PacketCodec;

/** The counters of one port of an InfiniBand switch. */
final class SwitchMeter implements PerformanceAgent.Meter {
    long linkDowns;
    long damaged;
    long unrouted;
    long discarded;

    private final Way sent = new Way();
    private final Way received = new Way();

    private static final class Way {
        long packets;
        long multicasts;
        long dwords;

        /** The VCRC's two bytes fall away. */
        void add(Packet packet) {
            packets += 1 + packet.followers;
            multicasts += Lids.isMulticast(packet.route.destinationAddress) ? 1 : 0;
            dwords += (1L + packet.followers) * (PacketCodec.frameLength(packet) / Integer.BYTES);
        }

        void clear() {
            packets = 0;
            multicasts = 0;
            dwords = 0;
        }
    }

    void countSent(Packet packet) {
        sent.add(packet);
    }

    void countReceived(Packet packet) {
        received.add(packet);
    }

    @Override
    public void traffic(PortCountersExtended counters) {
        counters.portXmitData(sent.dwords)
                .portRcvData(received.dwords)
                .portXmitPkts(sent.packets)
                .portRcvPkts(received.packets)
                .portUnicastXmitPkts(sent.packets - sent.multicasts)
                .portUnicastRcvPkts(received.packets - received.multicasts)
                .portMulticastXmitPkts(sent.multicasts)
                .portMulticastRcvPkts(received.multicasts);
    }

    @Override
    public void errors(PortCountersAttribute counters) {
        counters.linkDownedCounter(PerformanceAgent.saturate(linkDowns, Byte.SIZE))
                .portRcvErrors(PerformanceAgent.saturate(damaged, Short.SIZE))
                .portRcvSwitchRelayErrors(PerformanceAgent.saturate(unrouted, Short.SIZE))
                .portXmitDiscards(PerformanceAgent.saturate(discarded, Short.SIZE));
    }

    @Override
    public void clear() {
        sent.clear();
        received.clear();
        linkDowns = 0;
        damaged = 0;
        unrouted = 0;
        discarded = 0;
    }
}
