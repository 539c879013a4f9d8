package org.hcaemu.host.verbs;

import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wqe.AddressVector;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.XrcSegment;

/** The transports of a QP. */
public enum QpType {
    /** Reliable connected. */
    RC(ServiceType.RC, 0),
    /** Unreliable connected. */
    UC(ServiceType.UC, 0),
    /** Unreliable datagram. */
    UD(ServiceType.UD, AddressVector.SIZE),
    /** The sending end of XRC, which has no receive queue. */
    XRC_SEND(ServiceType.XRC, XrcSegment.SIZE),
    /** The receiving end of XRC, which has no queue at all: it fills the SRQs of its domain. */
    XRC_RECEIVE(ServiceType.XRC, 0),
    /** The initiator of dynamic connections. Each request names a {@link DcTarget}, and it has no receive queue. */
    DCI(ServiceType.DCI, AddressVector.SIZE);

    final int serviceType;
    private final int addressSize;

    QpType(int serviceType, int addressSize) {
        this.serviceType = serviceType;
        this.addressSize = addressSize;
    }

    /** The bytes that every request with a packet starts with. */
    int headerSize() {
        return ControlSegment.SIZE + addressSize;
    }

    /** Whether it has one peer. If not, each request has an address. */
    public boolean isConnected() {
        return this != UD && this != DCI;
    }

    boolean isReliable() {
        return this != UC && this != UD;
    }
}
