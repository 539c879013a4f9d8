package org.hcaemu.host.verbs;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.Checks;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.host.driver.Driver;
import org.hcaemu.host.driver.RqProducer;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.qp.AddressPath;
import org.hcaemu.prm.qp.AtomicMode;
import org.hcaemu.prm.qp.AttachToMcgIn;
import org.hcaemu.prm.qp.DestroyQpIn;
import org.hcaemu.prm.qp.DetachFromMcgIn;
import org.hcaemu.prm.qp.Init2initQpIn;
import org.hcaemu.prm.qp.Init2rtrQpIn;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.Qp2errIn;
import org.hcaemu.prm.qp.Qp2rstIn;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpContextExtension;
import org.hcaemu.prm.qp.QpExtensionParameter;
import org.hcaemu.prm.qp.QpOptionalParameter;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.QueryQpIn;
import org.hcaemu.prm.qp.QueryQpOut;
import org.hcaemu.prm.qp.Rst2initQpIn;
import org.hcaemu.prm.qp.Rtr2rtsQpIn;
import org.hcaemu.prm.qp.Rts2rtsQpIn;
import org.hcaemu.prm.qp.Rts2sqdQpIn;
import org.hcaemu.prm.qp.Sqd2rtsQpIn;
import org.hcaemu.prm.qp.Sqerr2rtsQpIn;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.jspecify.annotations.Nullable;

/** A QP, with its states and its multicast groups. */
public final class QueuePair extends WorkQueues {
    private static final int LOG_ACK_REQUEST_FREQUENCY = 8;
    private static final int LOG_LARGEST_DATAGRAM = 12;

    private static final int COPY_STATUS_BYTES = 64;

    private final boolean copies;
    private final ProtectionDomain domain;
    private final HostBuffer buffer;
    private final @Nullable SharedReceiveQueue srq;
    private final @Nullable XrcDomain xrcDomain;
    private final @Nullable CounterSet counters;
    private final boolean pipelining;
    private final int userIndex;
    private List<Gid> groups = List.of();

    QueuePair(ProtectionDomain domain, QpOptions options, HostBuffer buffer, QpRings rings) {
        super(rings, options.sendCq, options.receiveCq, options.sqSigAll);
        this.domain = domain;
        copies = options.memcpy;
        this.buffer = buffer;
        pipelining = options.pipelining;
        userIndex = options.userIndex;
        srq = options.srq;
        xrcDomain = options.xrcDomain;
        counters = options.counters;
        streams = options.streams;
        doorbellStyle(options.doorbell);
        used().forEach(VerbsObject::hold);
        opened();
    }

    public ProtectionDomain domain() {
        return domain;
    }

    /** What a peer needs to know of this QP, if it connects with the default options. */
    public QpEndpoint endpoint() {
        return endpoint(new ConnectionOptions());
    }

    /** What a peer needs to know of this QP, if it connects with these options. */
    public QpEndpoint endpoint(ConnectionOptions options) {
        requireOpen();
        Gid gid = gids().get(options.sourceIndex(gids())).gid();
        return new QpEndpoint(number(), options.sendPsn, gid, gids().linkAddress(), options.qkey);
    }

    /** Connects this QP and another to each other, with the default options. They may be one and the same. */
    public void connect(QueuePair peer) {
        connect(peer, new ConnectionOptions());
    }

    /** Connects this QP and another to each other, with the same options at both ends. */
    public void connect(QueuePair peer, ConnectionOptions options) {
        requireUnconnected();
        peer.requireUnconnected();
        if (type().serviceType != peer.type().serviceType) {
            throw new IllegalArgumentException("a QP of type " + type() + " can't connect to one of " + peer.type());
        }
        QpEndpoint own = endpoint(options);
        connect(peer.endpoint(options), options);
        if (peer != this) {
            peer.connect(own, options);
        }
    }

    /** Takes this end from reset or INIT to ready to send. */
    public void connect(QpEndpoint peer, ConnectionOptions options) {
        if (knownState != QpState.INIT) {
            toInit(options);
        }
        toReadyToReceive(peer, options);
        toReadyToSend(options);
    }

    /** Makes a UD QP or a DCI ready, with the default options. */
    public void activate() {
        activate(new ConnectionOptions());
    }

    /** Makes a UD QP or a DCI ready. */
    public void activate(ConnectionOptions options) {
        if (type().isConnected()) {
            throw new IllegalStateException("a " + type() + " QP needs a peer to connect to");
        }
        connect(endpoint(options), options);
    }

    /** From reset to INIT, where receives may be posted. */
    public void toInit(ConnectionOptions options) {
        Rst2initQpIn in = transition(Rst2initQpIn.OPCODE, 0, options);
        in.qpc().dbrAddr(record.deviceAddress()).counterSetId(counters == null ? 0 : counters.number());
        modify(in, options, QpState.INIT);
        if (pipelining) {
            Rst2initQpIn drains = transition(Init2initQpIn.OPCODE, QpOptionalParameter.DRAIN_SIGERR, options);
            drains.qpc().drainSigerr(true);
            modify(drains, QpState.INIT);
        }
        if (copies) {
            enableCopies();
        }
    }

    /** A reset disables them again. */
    private void enableCopies() {
        if (copyStatus == null) {
            copyStatus = domain.allocateRegion(COPY_STATUS_BYTES, Set.of(Access.LOCAL_WRITE));
        }
        Init2initQpIn in = CommandChannel.withTail(new Init2initQpIn(), QpContextExtension.SIZE);
        in.opcode(Init2initQpIn.OPCODE)
                .qpn(number())
                .qpcExt(true)
                .optParamMask95_32(QpExtensionParameter.INIT2INIT_MMO);
        new QpContextExtension().wrap(in.buffer(), Init2initQpIn.SIZE).mmo(true);
        modify(in, QpState.INIT);
    }

    /**
     * From INIT to RTR. A UD QP or a DCI takes nothing from the peer. Ports' MTUs are raised, if the path's needs
     * that.
     */
    public void toReadyToReceive(QpEndpoint peer, ConnectionOptions options) {
        scope.neighbour.carryPathMtu(options.mtuBytes());
        Rst2initQpIn in = transition(Init2rtrQpIn.OPCODE, rightsMask(), options);
        AddressPath path = in.qpc().primaryAddressPath();
        if (type().isConnected()) {
            in.qpc().remoteQpn(peer.qpn()).nextRcvPsn(peer.psn());
            aim(path, peer, options);
        }
        modify(in, options, QpState.RTR);
        long address = gids().infiniband == null ? path.rmac() : path.rlid();
        this.peer = type().isConnected() ? new Peer(address, in.qpc().remoteQpn()) : null;
    }

    private void aim(AddressPath path, QpEndpoint peer, ConnectionOptions options) {
        path.srcAddrIndex(options.sourceIndex(gids()))
                .rgidRip(peer.gid().bytes())
                .hopLimit(options.hopLimit)
                .tclass(options.trafficClass)
                .flowLabel(options.flowLabel);
        if (gids().infiniband != null) {
            path.rlid(peer.lid()).sl(options.serviceLevel).grh(options.global);
        } else {
            path.rmac(peer.mac())
                    .udpSport(options.udpPort(gids(), peer.gid(), number() * peer.qpn()))
                    // The traffic class is six bits of DSCP, then two of ECN.
                    .dscp(options.trafficClass / 4)
                    .ethPrio(options.priority);
        }
    }

    /** From RTR to RTS. */
    public void toReadyToSend(ConnectionOptions options) {
        Rst2initQpIn in = transition(Rtr2rtsQpIn.OPCODE, rightsMask(), options);
        in.qpc().nextSendPsn(options.sendPsn).logAckReqFreq(LOG_ACK_REQUEST_FREQUENCY);
        if (type().isReliable()) {
            in.qpc()
                    .logSraMax(Ring.logOf(Integer.highestOneBit(options.maxRdAtomic)))
                    .retryCount(options.retryCount)
                    .rnrRetry(options.rnrRetry)
                    .primaryAddressPath()
                    .ackTimeout(options.timeout);
        }
        modify(in, options, QpState.RTS);
    }

    /** Changes what a QP in RTS may change: the peer's rights, the RNR timer and the Q_Key. */
    public void update(ConnectionOptions options) {
        int fields = rightsMask() | (responds() ? QpOptionalParameter.RNR_TIMEOUT : 0);
        modify(transition(Rts2rtsQpIn.OPCODE, fields, options), options, QpState.RTS);
    }

    /** Lets a stream of a DCI work again after an error. Until then its requests are flushed. */
    public void resetStream(int stream) {
        Checks.within("stream", stream, 0, streams - 1);
        Rts2rtsQpIn in =
                new Rts2rtsQpIn().wrap(new UnsafeBuffer(new byte[Rts2rtsQpIn.SIZE + QpContextExtension.SIZE]), 0);
        new QpContextExtension().wrap(in.buffer(), Rts2rtsQpIn.SIZE).dciStreamChannelId(stream);
        in.opcode(Rts2rtsQpIn.OPCODE)
                .qpn(number())
                .qpcExt(true)
                .optParamMask95_32(QpExtensionParameter.DCI_STREAM_CHANNEL_ID);
        modify(in, QpState.RTS);
    }

    /** Gives a RoCE v2 connection in RTS another UDP source port, from 49152 to 65535. */
    public void changeUdpSourcePort(int port) {
        Rts2rtsQpIn in = new Rts2rtsQpIn()
                .allocate()
                .opcode(Rts2rtsQpIn.OPCODE)
                .qpn(number())
                .optParamMask95_32(QpExtensionParameter.UDP_SPORT);
        in.qpc().primaryAddressPath().udpSport(port);
        modify(in, QpState.RTS);
    }

    /** From RTS to SQD: no further WQE starts, and {@link AsyncEvent.Kind#SQ_DRAINED} tells when none is in flight. */
    public void drain() {
        modify(new Rts2sqdQpIn().allocate().opcode(Rts2sqdQpIn.OPCODE).qpn(number()), QpState.SQD);
    }

    /**
     * In SQD, turns the waiting requests with this id into NOPs, which complete as usual. Returns how many there were.
     */
    public int cancel(long id) {
        QpContext context = query();
        if (context.state() != QpState.SQD) {
            throw new IllegalStateException(
                    this + " is in state " + QpState.nameOf(context.state()) + ", and can cancel only in SQD");
        }
        return sendRing().cancel(context.hwSqWqebbCounter(), id);
    }

    /** From SQD, or from the send queue error of an unreliable QP, back to RTS. */
    public void resume() {
        ConnectionOptions unchanged = new ConnectionOptions();
        int opcode = state() == QpState.SQER ? Sqerr2rtsQpIn.OPCODE : Sqd2rtsQpIn.OPCODE;
        modify(transition(opcode, 0, unchanged), unchanged, QpState.RTS);
    }

    /** Fails the QP, so that every WQE that is posted completes as flushed. */
    public void toError() {
        modify(new Qp2errIn().allocate().opcode(Qp2errIn.OPCODE).qpn(number()), QpState.ERR);
    }

    /** Resets the QP. Its WQEs and its unpolled completions vanish, and it can be connected again. */
    public void toReset() {
        modify(new Qp2rstIn().allocate().opcode(Qp2rstIn.OPCODE).qpn(number()), QpState.RST);
        discardCompletions();
        discardUnposted();
        peer = null;
        record.store(QpDoorbellRecord.RECEIVE_COUNTER_OFFSET, 0);
        record.store(QpDoorbellRecord.SEND_COUNTER_OFFSET, 0);
        restart(new QpDoorbellRecord().allocate());
    }

    /** Asks the device for the state, which is one of {@link QpState}. */
    public int state() {
        return query().state();
    }

    /** Reads the context from the device. */
    public QpContext query() {
        requireOpen();
        QueryQpIn in = new QueryQpIn().allocate().opcode(QueryQpIn.OPCODE).qpn(number());
        return commands().execute(in, new QueryQpOut()).qpc();
    }

    /** Makes a UD QP receive the datagrams to a multicast group. */
    public void join(Gid group) {
        requireOpen();
        commands()
                .execute(new AttachToMcgIn()
                        .allocate()
                        .opcode(AttachToMcgIn.OPCODE)
                        .qpn(number())
                        .multicastGid(group.bytes()));
        groups = Stream.concat(groups.stream(), Stream.of(group)).distinct().toList();
    }

    public void leave(Gid group) {
        requireOpen();
        commands()
                .execute(new DetachFromMcgIn()
                        .allocate()
                        .opcode(DetachFromMcgIn.OPCODE)
                        .qpn(number())
                        .multicastGid(group.bytes()));
        groups = groups.stream().filter(other -> !other.equals(group)).toList();
    }

    /** What another party needs to post to this QP in its place. */
    public QpGeometry geometry() {
        requireOpen();
        return new QpGeometry(
                number(),
                type(),
                RingGeometry.of(sendRing().ring()),
                hasReceiveRing() ? RingGeometry.of(receiveRing().ring()) : null,
                record.deviceAddress(),
                sendRing().uar().number(),
                sqSigAll);
    }

    @Override
    @Nullable
    RqProducer sharedReceiveRing() {
        return srq == null ? null : srq.receiveRing();
    }

    @Override
    boolean disowns(Cqe cqe) {
        return cqe.userIndex() != userIndex && scope.xrcSrqs.containsKey(cqe.userIndex());
    }

    @Override
    @Nullable
    TagQueue tagQueue() {
        return srq instanceof TagQueue tags ? tags : null;
    }

    @Override
    void destroy() {
        groups.forEach(this::leave);
        commands()
                .execute(new DestroyQpIn().allocate().opcode(DestroyQpIn.OPCODE).qpn(number()));
        unlink();
        if (copyStatus != null) {
            copyStatus.close();
        }
        used().forEach(VerbsObject::letGo);
        buffer.close();
    }

    private Stream<VerbsObject> used() {
        return Stream.<VerbsObject>of(domain, srq, xrcDomain, counters).filter(Objects::nonNull);
    }

    private void requireUnconnected() {
        requireOpen();
        if (knownState != QpState.RST && knownState != QpState.INIT) {
            throw new IllegalStateException(
                    this + " is in state " + QpState.enumeration().nameOf(knownState) + ": reset it first");
        }
    }

    private GidTable gids() {
        return domain.device().gids();
    }

    /** Whether it answers a peer's requests. */
    private boolean responds() {
        return type().isReliable() && type().isConnected();
    }

    private int rightsMask() {
        return switch (type()) {
            case DCI -> 0;
            case UD -> QpOptionalParameter.Q_KEY;
            case UC -> QpOptionalParameter.RWE;
            default -> QpOptionalParameter.RRE | QpOptionalParameter.RWE | QpOptionalParameter.RAE;
        };
    }

    /** All transitions that carry a context have one layout, and each takes its own part of what is set here. */
    private Rst2initQpIn transition(int opcode, int optionalFields, ConnectionOptions options) {
        Rst2initQpIn in =
                new Rst2initQpIn().allocate().opcode(opcode).qpn(number()).optParamMask(optionalFields);
        QpContext context = QpFactory.identify(in.qpc(), type(), domain.number(), sendCq.number(), receiveCq.number());
        context.primaryAddressPath().vhcaPortNum(Driver.PORT).pkeyIndex(options.pkeyIndex);
        if (type() == QpType.UD) {
            context.mtu(PathMtu.BYTES_4096).logMsgMax(LOG_LARGEST_DATAGRAM).qKey(options.qkey);
            return in;
        }
        context.mtu(options.mtu)
                .logMsgMax(scope.driver.capabilities().logMaxMsg())
                .rwe(type().isConnected() && options.access.contains(Access.REMOTE_WRITE));
        if (responds()) {
            GeneralCapabilities most = scope.driver.capabilities();
            Checks.within("maxRdAtomic", options.maxRdAtomic, 1, 1 << most.logMaxRaReqQp());
            Checks.within("maxDestRdAtomic", options.maxDestRdAtomic, 1, 1 << most.logMaxRaResQp());
            context.rre(options.access.contains(Access.REMOTE_READ))
                    .rae(options.access.contains(Access.REMOTE_ATOMIC))
                    .atomicMode(context.rae() ? AtomicMode.UP_TO_8B : AtomicMode.NONE)
                    .logRraMax(Ring.logOf(options.maxDestRdAtomic))
                    .minRnrNak(options.minRnrTimer);
        }
        return in;
    }

    private void modify(Rst2initQpIn in, ConnectionOptions options, int state) {
        options.edit.accept(in.qpc());
        modify(in, state);
    }

    private void modify(Flyweight<?> in, int state) {
        requireOpen();
        commands().execute(in);
        knownState = state;
    }
}
