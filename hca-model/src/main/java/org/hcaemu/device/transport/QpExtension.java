package org.hcaemu.device.transport;

import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.port.RoceRouting;
import org.hcaemu.prm.qp.QpContextExtension;
import org.hcaemu.prm.qp.QpExtensionParameter;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.QpTransition;

/** What a transition asks for by {@code opt_param_mask_95_32}, with the values in the extension of its context. */
final class QpExtension {

    private QpExtension() {}

    /** Refuses what can't be done, and returns what does the rest once the whole transition has been checked. */
    static Runnable check(Command command, QpTransition in, Qp qp, int from, int to) {
        long asked = in.optParamMask95_32();
        if (asked == 0) {
            return () -> {};
        }
        boolean staysReady = from == QpState.RTS && to == QpState.RTS;
        if (asked == QpExtensionParameter.DCI_STREAM_CHANNEL_ID && staysReady) {
            return resetStream(qp, extension(command, in).dciStreamChannelId());
        }
        if (asked == QpExtensionParameter.UDP_SPORT && staysReady) {
            return changeUdpPort(qp, in.qpc().primaryAddressPath().udpSport());
        }
        if (asked == QpExtensionParameter.INIT2INIT_MMO && from == QpState.INIT && to == QpState.INIT) {
            return enableCopies(qp, extension(command, in).mmo());
        }
        throw CommandFailure.badParameter("opt_param_mask_95_32 0x%x is not supported in this transition", asked);
    }

    private static QpContextExtension extension(Command command, QpTransition in) {
        CommandFailure.refuseIf(!in.qpcExt(), "this opt_param_mask_95_32 without qpc_ext");
        command.requireInput(QpTransition.SIZE + QpContextExtension.SIZE);
        return new QpContextExtension().wrap(in.buffer(), QpTransition.SIZE);
    }

    private static Runnable changeUdpPort(Qp qp, int port) {
        CommandFailure.refuseIf(
                !qp.service.isConnected() || !qp.path.route().network.hasUdp(),
                "udp_sport without a connection over RoCE v2");
        CommandFailure.requireRange("udp_sport", port, RoceRouting.MIN_UDP_PORT, Character.MAX_VALUE);
        return () -> {
            qp.context.primaryAddressPath().udpSport(port);
            qp.path.route().udpSourcePort = port;
        };
    }

    private static Runnable enableCopies(Qp qp, boolean on) {
        Requester requester = qp.requester();
        if (requester == null || !qp.service.hasDomain()) {
            throw CommandFailure.badParameter("mmo needs a QP with a send queue and a PD");
        }
        return () -> requester.enableCopies(on);
    }

    private static Runnable resetStream(Qp qp, int stream) {
        Requester requester = qp.requester();
        Dialer dialer = requester == null ? null : requester.dialer;
        if (dialer == null || !dialer.hasFailed(stream)) {
            throw CommandFailure.badParameter("stream %d of QP 0x%x has not failed", stream, qp.number());
        }
        return () -> dialer.resetStream(stream);
    }
}
