package org.hcaemu.exec.verbs;

import org.hcaemu.bus.Wrapping;
import org.hcaemu.exec.card.QpMask;
import org.hcaemu.exec.card.Rights;
import org.hcaemu.exec.card.Route;
import org.hcaemu.exec.card.Transport;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.GidEntry;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.qp.AddressPath;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.Qp2rstIn;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpOptionalParameter;
import org.hcaemu.prm.qp.QpTransition;

/** One {@code ibv_modify_qp}: reads a {@code struct ib_uverbs_modify_qp}, checks it, and turns it into a command. */
final class QpChange {
    /** The bytes of a {@code struct ib_uverbs_qp_dest}. */
    static final int DESTINATION = 32;

    /** The adapter's code for a rate is this much above that of the verbs. */
    static final int RATE_OFFSET = 5;

    private static final int LOG_ACK_REQUEST_FREQUENCY = 8;
    private static final int LOG_LONGEST_DATAGRAM = 12;
    private static final int PSN_BITS = 24;
    private static final int MIGRATED = 3;
    private static final int PRIORITIES = 8;
    private static final int FIRST_UDP_PORT = 0xc000;

    private final Qp qp;
    private final int mask;
    private final QpTransition command = new QpTransition().allocate();
    private final QpContext context = command.qpc();
    private int optional;

    QpChange(Qp qp, int mask) {
        this.qp = qp;
        this.mask = Transition.withoutIdle(qp.transport, mask);
    }

    private boolean has(int bits) {
        return (mask & bits) != 0;
    }

    /** A member that the mask names must be in range; any other may hold anything, and counts as 0. */
    private int taken(int bit, String name, int value, int least, int most) {
        return has(bit) ? Errno.within(name, value, least, most) : 0;
    }

    void apply(StructReader in, StructReader destination) {
        Errno.refuseIf(has(QpMask.RATE_LIMIT), "a rate limit");
        int qkey = in.u32();
        context.qKey(has(QpMask.QKEY) ? qkey : 0);
        context.nextRcvPsn(low(QpMask.RQ_PSN, in.u32(), PSN_BITS));
        context.nextSendPsn(low(QpMask.SQ_PSN, in.u32(), PSN_BITS));
        context.remoteQpn(taken(QpMask.DEST_QPN, "dest_qp_num", in.u32(), 0, Wrapping.to24(-1)));
        int rights = in.u32();
        context.primaryAddressPath()
                .pkeyIndex(taken(QpMask.PKEY_INDEX, "pkey_index", in.u16(), 0, qp.card.partitionCount() - 1));
        int wanted = in.skip(2).u8();
        int current = in.u8();
        VerbsState from = has(QpMask.CUR_STATE) ? VerbsState.numbered(current) : qp.state;
        VerbsState to = has(QpMask.STATE) ? VerbsState.numbered(wanted) : from;
        Transition step = Transition.checked(qp.transport, from, to, mask);
        Errno.refuseIf(has(QpMask.ALT_PATH), "an alternate path");
        takeMtu(in.u8());
        taken(QpMask.PATH_MIG_STATE, "path_mig_state", in.u8(), 0, 0);
        int responderDepth = takeDepths(in.skip(1).u8(), in.u8());
        takeRetries(in);
        rights = has(QpMask.ACCESS_FLAGS) ? rights : qp.rights;
        takeRights(rights, responderDepth);
        if (has(QpMask.AV)) {
            takeRoute(Route.readQpDest(destination, qp.card));
        }
        context.st(qp.transport.serviceType()).pmState(MIGRATED).logAckReqFreq(LOG_ACK_REQUEST_FREQUENCY);
        run(step);
        qp.state = to;
        qp.rights = rights;
        qp.responderDepth = to == VerbsState.RESET ? 0 : responderDepth;
    }

    private void run(Transition step) {
        optional |= has(QpMask.QKEY) ? QpOptionalParameter.Q_KEY : 0;
        optional |= has(QpMask.PKEY_INDEX) ? QpOptionalParameter.PKEY_INDEX : 0;
        optional |= (mask & step.optional() & QpMask.PORT) != 0 ? QpOptionalParameter.PRI_PORT : 0;
        optional |= (mask & step.optional() & QpMask.MIN_RNR_TIMER) != 0 ? QpOptionalParameter.RNR_TIMEOUT : 0;
        command.qpn(qp.number).optParamMask(optional);
        qp.card.run(
                qp.uid,
                step.opcode(),
                step.hasContext() ? command : new Qp2rstIn().allocate().qpn(qp.number));
        qp.onCommand(step.opcode());
    }

    private void takeMtu(int mtu) {
        if (qp.transport == Transport.UD) {
            context.mtu(PathMtu.BYTES_4096).logMsgMax(LOG_LONGEST_DATAGRAM);
        } else if (has(QpMask.PATH_MTU)) {
            context.mtu(Errno.within("path_mtu", mtu, PathMtu.BYTES_256, PathMtu.BYTES_4096))
                    .logMsgMax(qp.card.capabilities().logMaxMsg());
        }
    }

    /** Returns how many READs and atomics the peer may have outstanding. */
    private int takeDepths(int requester, int responder) {
        GeneralCapabilities general = qp.card.capabilities();
        int requests = taken(QpMask.MAX_QP_RD_ATOMIC, "max_rd_atomic", requester, 0, 1 << general.logMaxRaReqQp());
        int responses =
                taken(QpMask.MAX_DEST_RD_ATOMIC, "max_dest_rd_atomic", responder, 0, 1 << general.logMaxRaResQp());
        // As in Linux, the requester's limit is rounded down, and the responder's up.
        context.logSraMax(Rings.logAbove(Integer.highestOneBit(requests))).logRraMax(Rings.logAbove(responses));
        return has(QpMask.MAX_DEST_RD_ATOMIC) ? responses : qp.responderDepth;
    }

    /** Linux checks none of these, and the adapter gets their low bits. */
    private void takeRetries(StructReader in) {
        context.minRnrNak(low(QpMask.MIN_RNR_TIMER, in.u8(), 5));
        taken(QpMask.PORT, "port_num", in.u8(), Driver.PORT, Driver.PORT);
        context.primaryAddressPath().vhcaPortNum(Driver.PORT).ackTimeout(low(QpMask.TIMEOUT, in.u8(), 5));
        context.retryCount(low(QpMask.RETRY_CNT, in.u8(), 3)).rnrRetry(low(QpMask.RNR_RETRY, in.u8(), 3));
    }

    private int low(int bit, int value, int bits) {
        return has(bit) ? value & ((1 << bits) - 1) : 0;
    }

    /** A responder with no room for READs and atomics allows neither. */
    private void takeRights(int rights, int responderDepth) {
        if (has(QpMask.ACCESS_FLAGS | QpMask.MAX_DEST_RD_ATOMIC)) {
            int granted = responderDepth == 0 ? rights & Rights.REMOTE_WRITE : rights;
            boolean atomics = (granted & Rights.REMOTE_ATOMIC) != 0;
            context.rwe((granted & Rights.REMOTE_WRITE) != 0)
                    .rre((granted & Rights.REMOTE_READ) != 0)
                    .rae(atomics)
                    .atomicMode(atomics ? AtomicMode.UP_TO_8B : AtomicMode.NONE);
            optional |= QpOptionalParameter.RWE | QpOptionalParameter.RRE | QpOptionalParameter.RAE;
        }
    }

    private void takeRoute(Route route) {
        Gid peer = route.destination();
        AddressPath path = context.primaryAddressPath()
                .rgidRipQword(0, peer.high())
                .rgidRipQword(1, peer.low())
                .srcAddrIndex(route.sourceIndex())
                .statRate(route.rate() == 0 ? 0 : route.rate() + RATE_OFFSET)
                .flowLabel(route.flowLabel())
                .tclass(route.trafficClass());
        if (qp.card.isInfiniband()) {
            path.rlid(route.lid())
                    .mlid(route.pathBits())
                    .sl(route.serviceLevel())
                    .grh(route.global())
                    .hopLimit(route.hopLimit());
            return;
        }
        // An initiator's path has no peer: each WQE names its own.
        path.rmac(qp.transport == Transport.DCI ? 0 : qp.card.neighbours().resolve(peer))
                .hopLimit(Route.HOPS)
                .ethPrio(route.serviceLevel() % PRIORITIES);
        if (qp.card.gid(route.sourceIndex()).version() == GidEntry.Version.V2) {
            // The traffic class is six bits of DSCP, then two of ECN.
            path.dscp(route.trafficClass() / 4).udpSport(udpPort(route.flowLabel()));
        }
    }

    /** The source port folds the flow label, which by default folds the product of the two QPs' numbers. */
    private int udpPort(int flowLabel) {
        long product = (long) qp.number * context.remoteQpn();
        product ^= product >>> 20;
        int label = flowLabel != 0 ? flowLabel : (int) (product ^ product >>> 40) & 0xfffff;
        return FIRST_UDP_PORT | ((label ^ label >>> 14) & ~FIRST_UDP_PORT & 0xffff);
    }
}
