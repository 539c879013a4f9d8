package org.hcaemu.device.queue;

import org.agrona.collections.Int2ObjectHashMap;
import org.hcaemu.bus.RingMap;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.WqeFetched;

/** Makes the send rings of a function, and knows those that are open, by the number that a doorbell names. */
public final class SendRings {
    final Engine engine;
    final Int2ObjectHashMap<SendRing> open = new Int2ObjectHashMap<>();

    /** The WQE that a doorbell is announcing to the trace. */
    final SendWqe announced;

    public SendRings(Engine engine, KeyedMemory memory) {
        this.engine = engine;
        announced = new SendWqe(memory);
    }

    /** The ring of a QP of a {@link ServiceType}. It takes no doorbell until it is opened. */
    public SendRing ofQp(int qpn, int uar, RingMap map, long doorbellRecord, int serviceType, SendRing.Worker worker) {
        return new SendRing(this, QueueKind.SEND, qpn, uar, map, doorbellRecord, serviceType, worker);
    }

    /** The ring of an Ethernet SQ. */
    public SendRing ofSq(int sqn, int uar, RingMap map, long doorbellRecord, SendRing.Worker worker) {
        return new SendRing(this, QueueKind.ETHERNET_SEND, sqn, uar, map, doorbellRecord, WqeFetched.ETHERNET, worker);
    }
}
