package org.hcaemu.exec.cm;

import org.hcaemu.bus.Wrapping;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.card.Route;
import org.hcaemu.exec.card.Transport;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.wire.CmAttribute;
import org.hcaemu.prm.wire.CmDreq;
import org.hcaemu.prm.wire.CmIds;
import org.hcaemu.prm.wire.CmMra;
import org.hcaemu.prm.wire.CmRej;
import org.hcaemu.prm.wire.CmRejectReason;
import org.hcaemu.prm.wire.CmRep;
import org.hcaemu.prm.wire.CmReq;
import org.hcaemu.prm.wire.CmSidrRep;
import org.hcaemu.prm.wire.CmSidrReq;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * One end's part in the CM's protocol. A connection takes REQ, REP and RTU, and ends with DREQ and DREP; a UD QP is
 * looked up with SIDR_REQ and SIDR_REP. Who waits for an answer repeats its message, at Linux's intervals.
 */
final class Connection {
    private enum State {
        REQ_SENT,
        REQ_RECEIVED,
        REP_SENT,
        REP_RECEIVED,
        ESTABLISHED,
        DREQ_SENT,
        DREQ_RECEIVED,
        ENDED
    }

    /** Times are 4.096 microseconds times 2 to a power. This one is 4.3 seconds. */
    private static final int RESPONSE_TIMEOUT = 20;

    private static final int SERVICE_TIMEOUT = 24;
    private static final int REPEATS = 15;
    private static final int NO_LID = 0xffff;
    private static final int SIDR_NO_SERVICE = 1;
    private static final int SIDR_REFUSED = 2;
    private static final int NEITHER_REQ_NOR_REP = 2;

    final Gsi.Link link;
    final int localId;
    int remoteId;

    private final CmId id;
    private final CmDevice device;
    private final int ownPsn;
    /** The REQ or SIDR_REQ, whoever has sent it. */
    private final Mad request;

    private State state;
    private long transaction;
    /** What to say again if the peer repeats itself, or does not answer. */
    private @Nullable Mad last;

    private int repeatsLeft;
    private int peerPsn;
    /** The peer's terms, with its depths exchanged, so that they are this end's. */
    private Terms agreed = Terms.of(new byte[0]);

    /** Asks for a connection. */
    Connection(CmId id, Gsi.Link link, Terms terms) {
        this.id = id;
        this.link = link;
        device = id.device;
        boolean datagrams = id.transport == Transport.UD;
        byte[] data = IncomingRequest.privateData(
                id.source, id.destination, terms, datagrams ? CmSidrReq.PRIVATE_DATA_COUNT : CmReq.PRIVATE_DATA_COUNT);
        localId = device.add(this);
        ownPsn = Wrapping.to24(device.random.nextInt());
        transaction = device.random.nextLong();
        request = new Mad(datagrams ? CmAttribute.SIDR_REQ : CmAttribute.REQ, transaction);
        long service = Bindings.service(id.portSpace, id.destination.port());
        if (datagrams) {
            request.body(new CmSidrReq())
                    .requestId(localId)
                    .partitionKey(Card.PKEY)
                    .serviceId(service)
                    .privateData(data);
        } else {
            describe(request.body(new CmReq()).serviceId(service).privateData(data), terms);
        }
        agreed = terms;
        state = State.REQ_SENT;
        ask(request);
    }

    /** Takes a peer's request. */
    Connection(CmId id, Gsi.Link link, Mad request) {
        this.id = id;
        this.link = link;
        this.request = request;
        device = id.device;
        localId = device.add(this);
        remoteId = request.body(new CmIds()).localCommId();
        ownPsn = Wrapping.to24(device.random.nextInt());
        transaction = request.header.transactionId();
        state = State.REQ_RECEIVED;
    }

    static Transport transportOf(CmReq req) {
        return req.transportServiceType() == 1
                ? Transport.UC
                : req.extendedTransportType() == 1 ? Transport.XRC_RECV : Transport.RC;
    }

    private static long nanos(int exponent) {
        return 4096L << exponent;
    }

    private void describe(CmReq req, Terms terms) {
        Gid own = link.port().card.gid(link.gidIndex()).gid();
        req.localCommId(localId)
                .localCaGuid(link.port().card.guid())
                .localQpn(terms.qpn())
                .responderResources(terms.responderResources())
                .initiatorDepth(terms.initiatorDepth())
                .remoteCmResponseTimeout(RESPONSE_TIMEOUT)
                .localCmResponseTimeout(RESPONSE_TIMEOUT)
                .transportServiceType(id.transport == Transport.UC ? 1 : 0)
                .extendedTransportType(id.transport.isXrc() ? 1 : 0)
                .endToEndFlowControl(terms.flowControl())
                .startingPsn(ownPsn)
                .retryCount(terms.retryCount())
                .rnrRetryCount(terms.rnrRetryCount())
                .partitionKey(Card.PKEY)
                .pathMtu(PathMtu.BYTES_4096)
                .maxCmRetries(REPEATS)
                .srq(terms.srq())
                .localLid(NO_LID)
                .remoteLid(NO_LID)
                .localGidQword(0, own.high())
                .localGidQword(1, own.low())
                .remoteGidQword(0, link.peer().high())
                .remoteGidQword(1, link.peer().low())
                .trafficClass(id.trafficClass)
                .hopLimit(Route.HOPS)
                .localAckTimeout(CmId.ACK_TIMEOUT);
    }

    /** The terms of the peer's request, with these bytes of its program. */
    Terms offered(byte[] privateData) {
        CmReq req = request.body(new CmReq());
        if (id.transport == Transport.UD) {
            return Terms.of(privateData);
        }
        peerPsn = req.startingPsn();
        id.trafficClass = req.trafficClass();
        agreed = new Terms(
                req.localQpn(),
                0,
                Bytes.copyOf(privateData),
                req.srq(),
                /* responderResources= */ req.initiatorDepth(),
                /* initiatorDepth= */ req.responderResources(),
                req.endToEndFlowControl(),
                req.retryCount(),
                req.rnrRetryCount());
        return agreed;
    }

    /** The answer to a request that no program has seen. */
    static Mad refusal(Mad request, int remoteId, boolean somebodyListens) {
        long transaction = request.header.transactionId();
        if (request.header.attributeId() == CmAttribute.SIDR_REQ) {
            Mad rep = new Mad(CmAttribute.SIDR_REP, transaction);
            rep.body(new CmSidrRep()).requestId(remoteId).status(somebodyListens ? SIDR_REFUSED : SIDR_NO_SERVICE);
            return rep;
        }
        Mad rej = new Mad(CmAttribute.REJ, transaction, 0, remoteId);
        rej.body(new CmRej())
                .reason(somebodyListens ? CmRejectReason.CONSUMER_DEFINED : CmRejectReason.INVALID_SERVICE_ID);
        return rej;
    }

    /** Whether the peer has said what a QP needs for RTR and RTS. */
    boolean hasTerms() {
        return remoteId != 0 && state != State.REQ_SENT && state != State.ENDED;
    }

    Terms agreed() {
        return agreed;
    }

    CmReq request() {
        return request.body(new CmReq());
    }

    int ownPsn() {
        return ownPsn;
    }

    int peerPsn() {
        return peerPsn;
    }

    /** Accepts a request, with terms; or, without, the reply to one. */
    void accept(@Nullable Terms terms) {
        Errno.require(state == (terms == null ? State.REP_RECEIVED : State.REQ_RECEIVED), "there is nothing to accept");
        if (terms == null) {
            tell(message(CmAttribute.RTU), State.ESTABLISHED);
        } else if (id.transport == Transport.UD) {
            answerLookUp(0, terms);
        } else {
            Mad rep = message(CmAttribute.REP);
            rep.body(new CmRep())
                    .privateData(terms.privateData(CmRep.PRIVATE_DATA_COUNT))
                    .localQpn(terms.qpn())
                    .startingPsn(ownPsn)
                    .responderResources(terms.responderResources())
                    .initiatorDepth(terms.initiatorDepth())
                    .endToEndFlowControl(terms.flowControl())
                    .rnrRetryCount(terms.rnrRetryCount())
                    .srq(terms.srq())
                    .localCaGuid(link.port().card.guid());
            agreed = agreed.withDepthsOf(terms);
            state = State.REP_SENT;
            ask(rep);
        }
    }

    private void answerLookUp(int status, Terms terms) {
        Mad rep = new Mad(CmAttribute.SIDR_REP, transaction);
        rep.body(new CmSidrRep())
                .privateData(terms.privateData(CmSidrRep.PRIVATE_DATA_COUNT))
                .requestId(remoteId)
                .status(status)
                .qpn(terms.qpn())
                .serviceId(request.body(new CmSidrReq()).serviceId())
                .qKey(CmId.QKEY);
        tell(rep, State.ENDED);
    }

    void reject(int reason, Terms terms) {
        Errno.require(isOpening(), "there is nothing to reject");
        if (id.transport == Transport.UD) {
            answerLookUp(SIDR_REFUSED, terms);
            return;
        }
        Mad rej = message(CmAttribute.REJ);
        rej.body(new CmRej())
                .privateData(terms.privateData(CmRej.PRIVATE_DATA_COUNT))
                .messageRejected(
                        state == State.REQ_RECEIVED ? 0 : state == State.REP_RECEIVED ? 1 : NEITHER_REQ_NOR_REP)
                .reason(reason);
        tell(rej, State.ENDED);
    }

    private boolean isOpening() {
        return state.compareTo(State.ESTABLISHED) < 0 && !(state == State.REQ_SENT && id.transport == Transport.UD);
    }

    /** The first packet has reached the QP, which says as much as an RTU. */
    void establish() {
        if (state != State.REP_SENT) {
            throw new Errno(
                    state == State.ESTABLISHED ? Errno.EISCONN : Errno.EINVAL,
                    "the connection does not wait for an RTU");
        }
        enter(State.ESTABLISHED);
        id.raise(CmEvent.Type.ESTABLISHED, 0);
    }

    /** As in Linux, it does nothing to a connection that is not up. */
    void disconnect() {
        if (state == State.ESTABLISHED) {
            transaction = device.random.nextLong();
            Mad dreq = message(CmAttribute.DREQ);
            dreq.body(new CmDreq()).remoteQpn(agreed.qpn());
            state = State.DREQ_SENT;
            ask(dreq);
        } else if (state == State.DREQ_RECEIVED) {
            tell(message(CmAttribute.DREP), State.ENDED);
            waitOutOldPackets();
        }
    }

    /** The ID is gone. The peer is told once. */
    void close() {
        if (isOpening()) {
            reject(
                    state == State.REQ_SENT ? CmRejectReason.TIMEOUT : CmRejectReason.CONSUMER_DEFINED,
                    Terms.of(new byte[0]));
        }
        disconnect();
        device.alarms.cancel(this);
        device.remove(this);
    }

    void receive(Mad mad) {
        switch (mad.header.attributeId()) {
            case CmAttribute.REQ, CmAttribute.SIDR_REQ -> onRepeat(State.REQ_RECEIVED);
            case CmAttribute.REP -> onReply(mad.body(new CmRep()));
            case CmAttribute.SIDR_REP -> onLookUpReply(mad.body(new CmSidrRep()));
            case CmAttribute.REJ -> onRejection(mad.body(new CmRej()));
            case CmAttribute.DREQ -> onDisconnection(mad);
            case CmAttribute.MRA -> {
                if (state == State.REQ_SENT || state == State.REP_SENT) {
                    device.alarms.set(this, nanos(mad.body(new CmMra()).serviceTimeout()), this::onSilence);
                }
            }
            case CmAttribute.RTU -> {
                if (state == State.REP_SENT) {
                    establish();
                }
            }
            case CmAttribute.DREP -> {
                if (state == State.DREQ_SENT) {
                    end(0);
                }
            }
            default -> {}
        }
    }

    /** If the program has yet to answer, the peer is asked for patience; if it has, the answer was lost. */
    private void onRepeat(State unanswered) {
        if (state == unanswered && id.transport != Transport.UD) {
            Mad mra = message(CmAttribute.MRA);
            mra.body(new CmMra())
                    .messageMraed(state == State.REQ_RECEIVED ? 0 : 1)
                    .serviceTimeout(SERVICE_TIMEOUT);
            link.send(mra);
        } else if (last != null) {
            link.send(last);
        }
    }

    private void onReply(CmRep rep) {
        if (state != State.REQ_SENT) {
            onRepeat(State.REP_RECEIVED);
            return;
        }
        remoteId = rep.localCommId();
        peerPsn = rep.startingPsn();
        agreed = new Terms(
                rep.localQpn(),
                0,
                Bytes.copyOf(rep.getPrivateData(new byte[CmRep.PRIVATE_DATA_COUNT])),
                rep.srq(),
                /* responderResources= */ rep.initiatorDepth(),
                /* initiatorDepth= */ rep.responderResources(),
                rep.endToEndFlowControl(),
                agreed.retryCount(),
                rep.rnrRetryCount());
        enter(State.REP_RECEIVED);
        id.raise(CmEvent.Type.CONNECT_RESPONSE, 0, agreed);
    }

    private void onLookUpReply(CmSidrRep rep) {
        if (state == State.REQ_SENT) {
            enter(State.ENDED);
            byte[] data = rep.getPrivateData(new byte[CmSidrRep.PRIVATE_DATA_COUNT]);
            id.raise(
                    rep.status() == 0 ? CmEvent.Type.ESTABLISHED : CmEvent.Type.UNREACHABLE,
                    rep.status(),
                    Terms.forDatagrams(rep.qpn(), rep.qKey(), data));
        }
    }

    private void onRejection(CmRej rej) {
        if (state != State.ENDED) {
            enter(State.ENDED);
            id.raise(
                    CmEvent.Type.REJECTED,
                    rej.reason(),
                    Terms.of(rej.getPrivateData(new byte[CmRej.PRIVATE_DATA_COUNT])));
        }
    }

    private void onDisconnection(Mad dreq) {
        transaction = dreq.header.transactionId();
        if (state == State.ENDED) {
            link.send(message(CmAttribute.DREP));
        } else if (state == State.ESTABLISHED || state == State.REP_SENT || state == State.DREQ_SENT) {
            boolean crossed = state == State.DREQ_SENT;
            enter(State.DREQ_RECEIVED);
            id.raise(CmEvent.Type.DISCONNECTED, 0);
            if (crossed) {
                disconnect();
            }
        }
    }

    private void onSilence() {
        if (repeatsLeft-- > 0 && last != null) {
            link.send(last);
            device.alarms.set(this, nanos(RESPONSE_TIMEOUT), this::onSilence);
        } else if (state == State.DREQ_SENT) {
            end(-Errno.ETIMEDOUT);
        } else {
            enter(State.ENDED);
            id.raise(CmEvent.Type.UNREACHABLE, -Errno.ETIMEDOUT);
        }
    }

    private void end(int status) {
        enter(State.ENDED);
        id.raise(CmEvent.Type.DISCONNECTED, status);
        waitOutOldPackets();
    }

    private void waitOutOldPackets() {
        device.alarms.set(this, nanos(CmId.ACK_TIMEOUT), () -> id.raise(CmEvent.Type.TIMEWAIT_EXIT, 0));
    }

    private Mad message(int attribute) {
        return new Mad(attribute, transaction, localId, remoteId);
    }

    private void ask(Mad mad) {
        last = mad;
        repeatsLeft = REPEATS;
        link.send(mad);
        device.alarms.set(this, nanos(RESPONSE_TIMEOUT), this::onSilence);
    }

    private void tell(Mad mad, State next) {
        enter(next);
        last = mad;
        link.send(mad);
    }

    private void enter(State next) {
        state = next;
        last = null;
        device.alarms.cancel(this);
    }
}
