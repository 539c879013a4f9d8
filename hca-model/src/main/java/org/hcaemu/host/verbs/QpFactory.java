package org.hcaemu.host.verbs;

import java.util.Objects;
import java.util.stream.Stream;
import org.hcaemu.host.Checks;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.cq.Cqe128;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.CreateQpOut;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.qp.RequesterScatter;
import org.hcaemu.prm.qp.ResponderScatter;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wqe.DataSegment;
import org.jspecify.annotations.Nullable;

/** Checks a new QP's options, lays out its rings, and creates it. */
final class QpFactory {
    private static final int MIGRATED = 3;
    private static final int MAX_USER_INDEX = 0xffffff;

    private QpFactory() {}

    static QueuePair create(ProtectionDomain domain, QpOptions options, Rollback rollback) {
        Driver driver = domain.scope.driver;
        check(domain.scope, options);
        boolean sends = options.type != QpType.XRC_RECEIVE;
        boolean receives = options.srq == null
                && options.receiveDepth > 0
                && options.type.serviceType != ServiceType.XRC
                && options.type != QpType.DCI;
        int logRqStride = Ring.logOf(options.maxRecvSge * DataSegment.SIZE);
        // The send queue follows the receive queue, and must start at a whole WQEBB.
        int logRqSize = Math.max(Ring.logOf(options.receiveDepth), SqProducer.LOG_WQEBB - logRqStride);
        int logSqSize = Ring.logOf(options.sendDepth);
        int sqStart = receives ? 1 << (logRqSize + logRqStride) : 0;
        HostBuffer buffer = rollback.add(driver.queueMemory()
                .allocate(options.pool, sqStart + (sends ? (long) SqProducer.WQEBB << logSqSize : 1)));
        DoorbellRecord record = rollback.add(driver.doorbellPages().allocate());
        Ring sq = sends ? new Ring(buffer, sqStart, logSqSize, SqProducer.LOG_WQEBB) : null;
        Ring rq = receives ? new Ring(buffer, 0, logRqSize, logRqStride) : null;
        CreateQpIn in = sends ? PageLists.withPages(new CreateQpIn(), buffer) : new CreateQpIn().allocate();
        QpContext context = in.opcode(CreateQpIn.OPCODE).qpc();
        describe(context, domain, options);
        describeRings(context.dbrAddr(record.deviceAddress()), sq, rq, options);
        options.edit.accept(context);
        int number = driver.commands().execute(in, new CreateQpOut()).qpn();
        return new QueuePair(domain, options, buffer, new QpRings(number, options.type, sq, rq, record, driver.uar()));
    }

    /** What every command that carries the context repeats. */
    static QpContext identify(QpContext context, QpType type, int pd, int sendCq, int receiveCq) {
        return context.st(type.serviceType)
                .pmState(MIGRATED)
                .pd(pd)
                .cqnSnd(sendCq)
                .cqnRcv(receiveCq)
                .rlky(true)
                .fre(true);
    }

    private static void check(VerbsScope scope, QpOptions options) {
        GeneralCapabilities capabilities = scope.driver.capabilities();
        Checks.within("sendDepth", options.sendDepth, 1, 1 << capabilities.logMaxQpSz());
        Checks.within("receiveDepth", options.receiveDepth, 0, 1 << capabilities.logMaxQpSz());
        Checks.within("maxRecvSge", options.maxRecvSge, 1, capabilities.maxWqeSzRq() / DataSegment.SIZE);
        Checks.within("userIndex", options.userIndex, 0, MAX_USER_INDEX);
        if ((options.type == QpType.XRC_RECEIVE) != (options.xrcDomain != null)) {
            throw new IllegalArgumentException("an XRC_RECEIVE QP needs an XRC domain, and no other QP takes one");
        }
        if (options.srq != null && (options.srq.isXrc() || options.type.serviceType == ServiceType.XRC)) {
            throw new IllegalArgumentException("XRC SRQs are reached through their domain, and not named by a QP");
        }
        checkInitiator(options, capabilities);
        Stream.of(options.sendCq, options.receiveCq, options.srq, options.xrcDomain, options.counters)
                .filter(Objects::nonNull)
                .forEach(used -> used.requireUsableIn(scope));
    }

    private static void checkInitiator(QpOptions options, GeneralCapabilities capabilities) {
        Checks.within("streams", options.streams, 1, 1 << capabilities.logMaxDciStreamChannels());
        if (options.type == QpType.DCI ? options.srq != null : options.streams > 1 || options.fullHandshake) {
            throw new IllegalArgumentException("only a DCI has streams or a handshake, and it takes no SRQ");
        }
    }

    private static void describe(QpContext context, ProtectionDomain domain, QpOptions options) {
        identify(context, options.type, domain.number(), options.sendCq.number(), options.receiveCq.number())
                .uarPage(domain.scope.driver.uar().number())
                .userIndex(options.userIndex)
                .fullHandshake(options.fullHandshake)
                .logNumDciStreamChannels(Ring.logOf(options.streams))
                .logNumDciErroredStreams(Ring.logOf(options.fatalStreams));
        if (options.xrcDomain != null) {
            context.xrcd(options.xrcDomain.number());
        }
        if (options.scatterToCqe && options.type != QpType.UD) {
            context.csReq(isWide(options.sendCq) ? RequesterScatter.UP_TO_64B : RequesterScatter.UP_TO_32B);
        }
        if (options.scatterToCqe && options.type.isConnected()) {
            context.csRes(isWide(options.receiveCq) ? ResponderScatter.UP_TO_64B : ResponderScatter.UP_TO_32B);
        }
    }

    private static void describeRings(QpContext context, @Nullable Ring sq, @Nullable Ring rq, QpOptions options) {
        context.noSq(sq == null).logSqSize(sq == null ? 0 : sq.logSize());
        if (rq != null) {
            context.logRqSize(rq.logSize()).logRqStride(rq.logStride() - Ring.logOf(DataSegment.SIZE));
        } else if (options.srq != null) {
            context.rqType(ReceiveQueueType.SRQ)
                    .srqnRmpnXrqn(options.srq.number())
                    .offloadType(options.srq instanceof TagQueue ? 1 : 0);
        } else {
            context.rqType(options.type == QpType.XRC_RECEIVE ? ReceiveQueueType.SRQ : ReceiveQueueType.ZERO_SIZE);
        }
    }

    private static boolean isWide(CompletionQueue cq) {
        return cq.ring.ring().stride() == Cqe128.SIZE;
    }
}
