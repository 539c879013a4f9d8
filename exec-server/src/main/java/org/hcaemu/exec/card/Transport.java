package org.hcaemu.exec.card;

import org.hcaemu.exec.os.Errno;
import org.hcaemu.prm.qp.ServiceType;

/** The kinds of QP, with their numbers in {@code ibv_qp_type}. */
public enum Transport {
    RC(2, ServiceType.RC),
    UC(3, ServiceType.UC),
    UD(4, ServiceType.UD),
    XRC_SEND(9, ServiceType.XRC),
    XRC_RECV(10, ServiceType.XRC),
    /** The verbs know it only as a type of the driver's own, as they do a DC target. */
    DCI(0xff, ServiceType.DCI);

    private static final int RAW_PACKET = 8;

    private final int number;
    private final int serviceType;

    Transport(int number, int serviceType) {
        this.number = number;
        this.serviceType = serviceType;
    }

    public static Transport of(long number) {
        for (Transport transport : values()) {
            if (transport.number == number) {
                return transport;
            }
        }
        Errno.refuseIf(number == RAW_PACKET, "a raw packet QP");

        throw Errno.invalid("there is no type of QP " + number);
    }

    public boolean isXrc() {
        return serviceType == ServiceType.XRC;
    }

    /** Its {@link ServiceType}. */
    public int serviceType() {
        return serviceType;
    }

    /** The attributes that the step to RTR requires. */
    public int neededToReceive() {
        if (this == DCI) {
            return QpMask.PATH_MTU;
        }
        return (this == UD ? 0 : QpMask.AV | QpMask.PATH_MTU | QpMask.DEST_QPN | QpMask.RQ_PSN)
                | (respondsReliably() ? QpMask.MAX_DEST_RD_ATOMIC | QpMask.MIN_RNR_TIMER : 0);
    }

    /** The attributes that the step to RTS requires. */
    public int neededToSend() {
        return QpMask.SQ_PSN
                | (this == UD || this == UC ? 0 : QpMask.TIMEOUT)
                | (this == RC || this == XRC_SEND || this == DCI
                        ? QpMask.RETRY_CNT | QpMask.RNR_RETRY | QpMask.MAX_QP_RD_ATOMIC
                        : 0);
    }

    /** Whether it acknowledges requests. */
    public boolean respondsReliably() {
        return this == RC || this == XRC_RECV;
    }
}
