package org.hcaemu.trace.misuse;

import java.util.List;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.QpStateChanged;
import org.jspecify.annotations.Nullable;

/** One end of a connection, as its driver set it up. */
final class ConnectionEnd {
    final ConnectionRules host;
    final int qpn;
    final int remoteQpn;
    final int mtu;
    final int firstReceivePsn;
    final boolean reliable;

    /** The peer's adapter, if that is watched too. */
    final @Nullable ConnectionRules remoteHost;

    /** A peer that was there once and has gone was not named wrongly. */
    final boolean remoteExisted;

    /** The QP's context, as of its last step towards RTS. */
    List<Event.Part> context;

    /** -1 until the QP is ready to send, and for ever if it has no send queue, as at the receiving end of XRC. */
    int firstSendPsn = -1;

    /** The end that this one names, and that names it. */
    @Nullable
    ConnectionEnd partner;

    /** Its partner has been reset or destroyed. Whatever has that number now belongs to another connection. */
    boolean isAbandoned;

    boolean hasSent;

    /** The peer's first PSN has been held against this end's. */
    boolean psnCompared;

    /** A finding has been made about the connection. */
    boolean reported;

    /** A finding about the peer's receive queue accounts for its RNR NAKs. */
    boolean rnrExplained;
    /** Its last RNR NAK was for a page fault. */
    boolean awaitsPage;

    ConnectionEnd(ConnectionRules host, QpStateChanged ready, QpContext qpc, @Nullable ConnectionRules remoteHost) {
        this.host = host;
        this.remoteHost = remoteHost;
        qpn = ready.qpn();
        context = ready.parts();
        remoteQpn = qpc.remoteQpn();
        mtu = qpc.mtu();
        firstReceivePsn = qpc.nextRcvPsn();
        reliable = qpc.st() != ServiceType.UC;
        remoteExisted = remoteHost != null && remoteHost.qps.exists(remoteQpn);
    }

    void pairWith(@Nullable ConnectionEnd named) {
        if (named != null && named.pointsAt(this) && !named.isAbandoned) {
            partner = named;
            named.partner = this;
        }
    }

    void leave() {
        if (partner != null) {
            partner.isAbandoned = true;
            partner.partner = null;
        }
    }

    boolean pointsAt(ConnectionEnd other) {
        return remoteHost == other.host && remoteQpn == other.qpn;
    }
}
