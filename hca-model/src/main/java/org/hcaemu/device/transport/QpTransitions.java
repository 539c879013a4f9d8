package org.hcaemu.device.transport;

import org.hcaemu.device.command.Command;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.command.ObjectTable;
import org.hcaemu.device.port.Routing;
import org.hcaemu.device.queue.CounterSets;
import org.hcaemu.device.queue.ReceiveRings;
import org.hcaemu.device.queue.WqeError;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.qp.AddressPath;
import org.hcaemu.prm.qp.Init2initQpIn;
import org.hcaemu.prm.qp.Init2rtrQpIn;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.Qp2errIn;
import org.hcaemu.prm.qp.Qp2rstIn;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpOptionalParameter;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.QpTransition;
import org.hcaemu.prm.qp.Rst2initQpIn;
import org.hcaemu.prm.qp.Rtr2rtsQpIn;
import org.hcaemu.prm.qp.Rts2rtsQpIn;
import org.hcaemu.prm.qp.Rts2sqdQpIn;
import org.hcaemu.prm.qp.Sqd2rtsQpIn;
import org.hcaemu.prm.qp.Sqerr2rtsQpIn;
import org.hcaemu.wire.PortMtu;
import org.hcaemu.wire.Route;

/** The QP state machine: which command leads from where to where, and which fields it takes. */
final class QpTransitions {

    private static final int MIGRATED = 3;
    private static final int RIGHTS = QpOptionalParameter.RRE | QpOptionalParameter.RWE | QpOptionalParameter.RAE;
    private static final int TO_INIT =
            RIGHTS | QpOptionalParameter.PKEY_INDEX | QpOptionalParameter.Q_KEY | QpOptionalParameter.PRI_PORT;
    private static final int TO_RTR =
            QpOptionalParameter.PRIMARY_ADDR_PATH | QpOptionalParameter.RRA_MAX | QpOptionalParameter.RNR_TIMEOUT;
    private static final int TO_RTS = QpOptionalParameter.SRA_MAX
            | QpOptionalParameter.RETRY_COUNT
            | QpOptionalParameter.RNR_RETRY
            | QpOptionalParameter.ACK_TIMEOUT;

    private static final int SUPPORTED = TO_INIT
            | TO_RTR
            | TO_RTS
            | QpOptionalParameter.PM_STATE
            | QpOptionalParameter.COUNTER_SET_ID
            | QpOptionalParameter.DRAIN_SIGERR;

    private final ObjectTable<Qp> table;
    private final Routing routing;
    private final CounterSets counterSets;
    private final Requesters requesters;
    private final ReceiveRings receiveRings;

    QpTransitions(
            ObjectTable<Qp> table,
            Routing routing,
            CounterSets counterSets,
            Requesters requesters,
            ReceiveRings receiveRings) {
        this.table = table;
        this.routing = routing;
        this.counterSets = counterSets;
        this.requesters = requesters;
        this.receiveRings = receiveRings;
    }

    void addTo(CommandTable commands) {
        commands.add(Rst2initQpIn.OPCODE, c -> modify(c, QpState.RST, QpState.INIT, TO_INIT));
        commands.add(Init2initQpIn.OPCODE, c -> modify(c, QpState.INIT, QpState.INIT, 0));
        commands.add(Init2rtrQpIn.OPCODE, c -> modify(c, QpState.INIT, QpState.RTR, TO_RTR));
        commands.add(Rtr2rtsQpIn.OPCODE, c -> modify(c, QpState.RTR, QpState.RTS, TO_RTS));
        commands.add(Rts2rtsQpIn.OPCODE, c -> modify(c, QpState.RTS, QpState.RTS, 0));
        commands.add(Sqerr2rtsQpIn.OPCODE, c -> modify(c, QpState.SQER, QpState.RTS, 0));
        commands.add(Sqd2rtsQpIn.OPCODE, c -> modify(c, QpState.SQD, QpState.RTS, 0));
        commands.add(Rts2sqdQpIn.OPCODE, this::drain);
        commands.add(Qp2errIn.OPCODE, this::toError);
        commands.add(Qp2rstIn.OPCODE, this::toReset);
    }

    /** The required fields are named by the same bits as the optional ones. */
    private void modify(Command command, int from, int to, int required) {
        QpTransition in = command.input(new QpTransition());
        Qp qp = table.target(command, in.qpn());
        requireState(qp, from);
        QpContext wanted = in.qpc();
        int fields = in.optParamMask() | required;
        check(qp, wanted, fields, from);
        Runnable extension = QpExtension.check(command, in, qp, from, to);
        boolean newPath = (fields & QpOptionalParameter.PRIMARY_ADDR_PATH) != 0;
        Route route = newPath && qp.service.isConnected()
                ? routing.of(wanted.primaryAddressPath(), qp.number())
                : qp.path.route();
        if (from == QpState.RST || (fields & QpOptionalParameter.COUNTER_SET_ID) != 0) {
            qp.counters = counterSets.resource(command, wanted.counterSetId());
            qp.context.counterSetId(wanted.counterSetId());
        }

        takeRights(qp.context, wanted, fields);
        if ((fields & QpOptionalParameter.DRAIN_SIGERR) != 0) {
            qp.context.drainSigerr(wanted.drainSigerr());
        }
        takePath(qp.context, wanted, fields);
        takeRetries(qp.context, wanted, fields);
        if (to == QpState.RTR) {
            takePeer(qp, wanted);
        }
        AddressPath path = qp.context.primaryAddressPath();
        if (newPath || (to != QpState.INIT && path.pkeyIndex() != qp.path.pkeyIndex())) {
            int logMtu = PortMtu.logOf(qp.context.mtu());
            qp.path = new Path(route, path.fl(), qp.context.remoteQpn(), logMtu, qp.number(), 0, path.pkeyIndex());
        }
        qp.ackTimeout = path.ackTimeout();
        extension.run();
        enter(qp, wanted, from, to);
    }

    private static void requireState(Qp qp, int state) {
        if (qp.state != state) {
            throw CommandFailure.of(
                    CommandStatus.BAD_QP_STATE_ERR,
                    "QP 0x%x is in state %s, not %s",
                    qp.number(),
                    QpState.nameOf(qp.state),
                    QpState.nameOf(state));
        }
    }

    private static void check(Qp qp, QpContext wanted, int fields, int from) {
        if ((fields & ~SUPPORTED) != 0) {
            throw CommandFailure.badParameter(
                    "opt_param_mask has %s, which is not supported",
                    QpOptionalParameter.nameOf(Integer.toUnsignedLong(Integer.lowestOneBit(fields & ~SUPPORTED))));
        }
        CommandFailure.refuseIf(
                (fields & QpOptionalParameter.PM_STATE) != 0 && wanted.pmState() != MIGRATED, "path migration");
        FixedFields.require(qp, wanted, from);
        if ((fields & QpOptionalParameter.PRI_PORT) != 0) {
            CommandFailure.requireRange(
                    "vhca_port_num", wanted.primaryAddressPath().vhcaPortNum(), 0, 1);
        }
        if ((fields & QpOptionalParameter.PKEY_INDEX) != 0) {
            CommandFailure.requireRange(
                    "pkey_index", wanted.primaryAddressPath().pkeyIndex(), 0, qp.service.routing.partitionCount() - 1);
        }
        if ((fields & QpOptionalParameter.RRA_MAX) != 0) {
            CommandFailure.requireRange("log_rra_max", wanted.logRraMax(), 0, Limits.LOG_READS_AND_ATOMICS);
        }
        if ((fields & QpOptionalParameter.SRA_MAX) != 0) {
            CommandFailure.requireRange("log_sra_max", wanted.logSraMax(), 0, Limits.LOG_READS_AND_ATOMICS);
        }
        if (from == QpState.INIT && (fields & TO_RTR) == TO_RTR) {
            qp.service.checkSizes(wanted);
        }
    }

    private static void takeRights(QpContext context, QpContext wanted, int fields) {
        if ((fields & QpOptionalParameter.RRE) != 0) {
            context.rre(wanted.rre());
        }
        if ((fields & QpOptionalParameter.RWE) != 0) {
            context.rwe(wanted.rwe());
        }
        if ((fields & QpOptionalParameter.RAE) != 0) {
            context.rae(wanted.rae()).atomicMode(wanted.atomicMode());
        }
        if ((fields & QpOptionalParameter.Q_KEY) != 0) {
            context.qKey(wanted.qKey());
        }
        if ((fields & QpOptionalParameter.RRA_MAX) != 0) {
            context.logRraMax(wanted.logRraMax());
        }
        if ((fields & QpOptionalParameter.SRA_MAX) != 0) {
            context.logSraMax(wanted.logSraMax());
        }
    }

    private static void takePath(QpContext context, QpContext wanted, int fields) {
        AddressPath path = context.primaryAddressPath();
        int partition =
                ((fields & QpOptionalParameter.PKEY_INDEX) != 0 ? wanted.primaryAddressPath() : path).pkeyIndex();
        if ((fields & QpOptionalParameter.PRIMARY_ADDR_PATH) != 0) {
            int timeout = path.ackTimeout();
            path.copy(wanted.primaryAddressPath()).ackTimeout(timeout);
        }
        path.vhcaPortNum(1).pkeyIndex(partition);
        if ((fields & QpOptionalParameter.PM_STATE) != 0) {
            context.pmState(wanted.pmState());
        }
    }

    private static void takeRetries(QpContext context, QpContext wanted, int fields) {
        if ((fields & QpOptionalParameter.ACK_TIMEOUT) != 0) {
            context.primaryAddressPath().ackTimeout(wanted.primaryAddressPath().ackTimeout());
        }
        if ((fields & QpOptionalParameter.RETRY_COUNT) != 0) {
            context.retryCount(wanted.retryCount());
        }
        if ((fields & QpOptionalParameter.RNR_RETRY) != 0) {
            context.rnrRetry(wanted.rnrRetry());
        }
        if ((fields & QpOptionalParameter.RNR_TIMEOUT) != 0) {
            context.minRnrNak(wanted.minRnrNak());
        }
    }

    /** A size of 0 stands for the largest. */
    private static void takePeer(Qp qp, QpContext wanted) {
        qp.context
                .mtu(wanted.mtu() == 0 ? PathMtu.BYTES_4096 : Math.min(wanted.mtu(), PathMtu.BYTES_4096))
                .logMsgMax(wanted.logMsgMax() == 0 ? Limits.LOG_MESSAGE : wanted.logMsgMax())
                .remoteQpn(wanted.remoteQpn());
        qp.responder().expectedPsn = wanted.nextRcvPsn();
    }

    private void enter(Qp qp, QpContext wanted, int from, int to) {
        if (from == QpState.RST) {
            qp.context.rlky(qp.context.rlky() || wanted.rlky());
            qp.start(requesters, receiveRings);
        }
        Requester requester = qp.requester();
        if (to == QpState.RTS && requester != null) {
            if (from == QpState.RTR) {
                qp.context.logAckReqFreq(wanted.logAckReqFreq());
                requester.startAt(wanted.nextSendPsn());
            }
            requester.resume();
        }
        qp.moveTo(to, "");
    }

    private void drain(Command command) {
        Qp qp = table.target(command, command.input(new Rts2sqdQpIn()).qpn());
        requireState(qp, QpState.RTS);
        Requester requester = qp.requester();
        qp.moveTo(requester == null ? QpState.SQD : QpState.SQ_DRAINING, "");
        if (requester != null) {
            qp.engine.scheduler().wake(requester);
        }
    }

    private void toError(Command command) {
        Qp qp = table.target(command, command.input(new Qp2errIn()).qpn());
        if (qp.state == QpState.RST) {
            qp.start(requesters, receiveRings);
        }
        qp.responder().fallSilent();
        boolean hadFailed = qp.state == QpState.ERR;
        qp.fail(WqeError.FLUSHED, "");
        Requester requester = qp.requester();
        if (requester != null && !hadFailed) {
            requester.flushByCommand();
        }
    }

    private void toReset(Command command) {
        Qp qp = table.target(command, command.input(new Qp2rstIn()).qpn());
        qp.stop();
        qp.moveTo(QpState.RST, "");
    }
}
