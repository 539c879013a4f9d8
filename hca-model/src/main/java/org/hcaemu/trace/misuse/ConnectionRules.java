package org.hcaemu.trace.misuse;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.collections.IntHashSet;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.command.SetRoceAddressIn;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.eq.PortChange;
import org.hcaemu.prm.qp.AddressPath;
import org.hcaemu.prm.qp.DestroyQpIn;
import org.hcaemu.prm.qp.PathMtu;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wire.PortInfo;
import org.hcaemu.trace.CommandExecuted;
import org.hcaemu.trace.Event.Part;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.PacketUnrouted;
import org.hcaemu.trace.PortChanged;
import org.hcaemu.trace.QpStateChanged;
import org.hcaemu.trace.QueueKind;
import org.jspecify.annotations.Nullable;

/**
 * The rules about one adapter's connections. Where both ends are watched, their contexts are compared when one first
 * sends, as until then the other may still be on its way to RTR. Otherwise the packets that are refused must tell.
 */
final class ConnectionRules {
    /** No loss explains a first packet that is further ahead than this. */
    private static final int PSN_GAP = 1 << 16;

    final KnownQps qps;

    private final Witness witness;
    private final List<ConnectionRules> hosts;
    private final Map<Integer, Long> macsByIndex = new HashMap<>();
    /** Those of an InfiniBand port. */
    private final IntHashSet lids = new IntHashSet();

    private final Map<Integer, ConnectionEnd> ends = new LinkedHashMap<>();

    /** Whether the last RNR NAK of any host's DC target was for a page. */
    private boolean targetAwaitsPage;

    ConnectionRules(Witness witness, KnownQps qps, List<ConnectionRules> hosts) {
        this.witness = witness;
        this.qps = qps;
        this.hosts = hosts;
    }

    void clear() {
        macsByIndex.clear();
        lids.clear();
        ends.values().forEach(ConnectionEnd::leave);
        ends.clear();
    }

    void onCommand(CommandExecuted command) {
        if (command.opcode() == DestroyQpIn.OPCODE) {
            remove(CommandRules.input(command, new DestroyQpIn()).qpn());
        } else if (command.opcode() == SetRoceAddressIn.OPCODE) {
            SetRoceAddressIn in = CommandRules.input(command, new SetRoceAddressIn());
            macsByIndex.put(in.roceAddressIndex(), in.roceAddress().sourceMac());
        }
    }

    void onState(QpStateChanged changed) {
        QpContext qpc = new QpContext().wrap(changed.context().buffer(), 0);
        boolean connected = qpc.st() == ServiceType.RC || qpc.st() == ServiceType.UC || qpc.st() == ServiceType.XRC;
        ConnectionEnd end = ends.get(changed.qpn());
        if (changed.to() == QpState.RST) {
            remove(changed.qpn());
        } else if (changed.to() == QpState.RTR && connected) {
            ConnectionEnd added = new ConnectionEnd(this, changed, qpc, hostOf(qpc.primaryAddressPath()));
            ends.put(changed.qpn(), added);
            added.pairWith(peerOf(added));
        } else if (end != null && changed.from() == QpState.RTR && changed.to() == QpState.RTS) {
            end.firstSendPsn = qpc.noSq() ? -1 : qpc.nextSendPsn();
            end.context = changed.parts();
        }
    }

    private void remove(int qpn) {
        ConnectionEnd end = ends.remove(qpn);
        if (end != null) {
            end.leave();
        }
    }

    void onPort(PortChanged changed) {
        PortInfo port = new PortInfo().wrap(changed.info().buffer(), 0);
        if (changed.change() == PortChange.LID) {
            lids.clear();
            IntStream.range(0, 1 << port.lmc()).forEach(path -> lids.add(port.lid() + path));
        }
    }

    /** Management may well ask for a LID that nobody has. */
    void onUnrouted(PacketUnrouted dropped) {
        if (!dropped.everRouted() && dropped.qpn() > 1) {
            int swapped = Character.reverseBytes((char) dropped.lid());
            boolean isSwapped = hosts.stream().anyMatch(host -> host.lids.contains(swapped));
            witness.report(
                    isSwapped ? Rule.BYTE_ORDER : Rule.WRONG_LID,
                    "the path to LID " + dropped.lid(),
                    dropped.summary() + (isSwapped ? "; swapped, it is LID " + swapped : ""),
                    List.of());
        }
    }

    private @Nullable ConnectionRules hostOf(AddressPath path) {
        if (!lids.isEmpty() && !path.fl()) {
            return hosts.stream()
                    .filter(host -> host.lids.contains(path.rlid()))
                    .findFirst()
                    .orElse(null);
        }
        long mac = path.rmac();
        if (path.fl() || macsByIndex.containsValue(mac)) {
            return this;
        }
        return hosts.stream()
                .filter(host -> mac != 0 && host.macsByIndex.containsValue(mac))
                .findFirst()
                .orElse(null);
    }

    void onFirstSend(int qpn) {
        ConnectionEnd end = ends.get(qpn);
        if (end == null || end.remoteHost == null || end.reported || end.firstSendPsn < 0) {
            return;
        }
        end.hasSent = true;
        if (end.partner != null) {
            compare(end, end.partner);
        } else if (!end.isAbandoned) {
            ConnectionEnd peer = peerOf(end);
            findPartner(end, end.remoteHost, peer == null || peer.isAbandoned ? null : peer);
        }
    }

    /** The end names a QP that does not name it. */
    private void findPartner(ConnectionEnd end, ConnectionRules remote, @Nullable ConnectionEnd named) {
        ConnectionEnd partner = remote.ends.values().stream()
                .filter(other -> other != end && other.pointsAt(end) && !other.psnCompared && !other.isAbandoned)
                .findFirst()
                .orElse(null);
        String names = "remote_qpn is " + Witness.hex(end.remoteQpn);
        if (partner != null) {
            String seen = names + ", but the QP that is connected to this one is " + name(partner);
            mismatch(end, partner, seen, Swaps.is24(end.remoteQpn, partner.qpn));
        } else if (named != null && named.remoteQpn != end.qpn) {
            String seen = "its peer, " + name(named) + ", has remote_qpn " + Witness.hex(named.remoteQpn);
            mismatch(end, named, seen, Swaps.is24(named.remoteQpn, end.qpn));
        } else if (!end.remoteExisted && !remote.qps.exists(end.remoteQpn)) {
            mismatch(end, end, names + ", and the peer's adapter has no such QP", false);
        }
    }

    private void compare(ConnectionEnd end, ConnectionEnd peer) {
        boolean fresh = !peer.psnCompared;
        peer.psnCompared = true;
        if (end.mtu != peer.mtu) {
            String seen = "its path MTU is " + bytes(end.mtu) + ", and that of its peer, " + name(peer) + ", is "
                    + bytes(peer.mtu);
            mismatch(end, peer, seen, false);
        } else if (fresh && end.reliable && end.firstSendPsn != peer.firstReceivePsn) {
            String seen = "its first PSN is " + end.firstSendPsn + ", and its peer, " + name(peer) + ", expects "
                    + peer.firstReceivePsn;
            mismatch(
                    end,
                    peer,
                    seen,
                    Swaps.is24(peer.firstReceivePsn, end.firstSendPsn)
                            || Swaps.is24(end.firstSendPsn, peer.firstReceivePsn));
        }
    }

    private static String bytes(int mtu) {
        return PathMtu.nameOf(mtu).replace("BYTES_", "");
    }

    private String name(ConnectionEnd end) {
        return QueueKind.SEND.label(end.qpn) + (end.host == this ? "" : " of " + end.host.witness.host);
    }

    private void mismatch(ConnectionEnd end, ConnectionEnd peer, String seen, boolean swapped) {
        end.reported = true;
        peer.reported = true;
        List<Part> parts = Stream.of(end, peer)
                .distinct()
                .flatMap(each -> each.context.stream())
                .toList();
        witness.report(
                swapped ? Rule.BYTE_ORDER : Rule.PEER_MISMATCH,
                name(end),
                swapped ? seen + ": one is the other swapped" : seen,
                parts);
    }

    void onRefused(PacketRefused refused) {
        ConnectionEnd end = ends.get(refused.qpn());
        if (isFromOtherPartition(refused)) {
            witness.report(
                    Rule.WRONG_PKEY,
                    QueueKind.RECEIVE.label(refused.qpn()),
                    "it dropped " + refused.explanation(),
                    end == null ? List.of() : end.context);
        }
        if (end == null) {
            onTargetRefusal(refused.reason());
            return;
        }
        end.awaitsPage = refused.reason() == PacketRefused.Reason.AWAITS_PAGE
                || (end.awaitsPage && refused.reason() != PacketRefused.Reason.NO_RECEIVE_WQE);
        if (isFromOtherNetwork(refused) && !end.reported) {
            mismatch(end, end, "it dropped its peer's " + refused.explanation(), false);
        } else if (refused.reason() == PacketRefused.Reason.RECEIVE_TOO_SHORT && end.reliable) {
            String seen = "a message of at least " + refused.seen() + " bytes met a receive WQE with room for "
                    + refused.expected();
            witness.report(Rule.RECEIVE_MISSING_OR_SHORT, name(end), seen, end.context);
        } else if (refused.reason() == PacketRefused.Reason.PATH_MTU && !end.reported) {
            String seen = "its path MTU is " + refused.expected() + ", and the peer cut a packet of " + refused.seen()
                    + " bytes";
            mismatch(end, end, seen, false);
        } else if (!end.reported && startsAtWrongPsn(end, refused) && !mayBeStale(end)) {
            String seen = "it expects PSN " + end.firstReceivePsn + " first, and the peer sent " + refused.psn();
            mismatch(end, end, seen, Swaps.is24(end.firstReceivePsn, refused.psn()));
        }
    }

    private void onTargetRefusal(PacketRefused.Reason reason) {
        if (reason == PacketRefused.Reason.AWAITS_PAGE || reason == PacketRefused.Reason.NO_RECEIVE_WQE) {
            hosts.forEach(host -> host.targetAwaitsPage = reason == PacketRefused.Reason.AWAITS_PAGE);
        }
    }

    /** A group's members and QP1 hear from all partitions. */
    private boolean isFromOtherPartition(PacketRefused refused) {
        return refused.reason().isPkey() && !lids.isEmpty() && refused.qpn() > 1 && refused.qpn() != Wrapping.to24(-1);
    }

    private static boolean isFromOtherNetwork(PacketRefused refused) {
        return refused.reason() == PacketRefused.Reason.WRONG_ROCE_VERSION
                || refused.reason() == PacketRefused.Reason.WRONG_VLAN
                || refused.reason() == PacketRefused.Reason.WRONG_GRH;
    }

    /** A packet of an earlier connection is no mistake: new PSNs are there to keep it out. */
    private boolean mayBeStale(ConnectionEnd end) {
        if (end.remoteHost == null) {
            return qps.wasReset(end.qpn);
        }
        return end.partner == null || end.partner.firstSendPsn < 0 || end.partner.firstSendPsn == end.firstReceivePsn;
    }

    private static boolean startsAtWrongPsn(ConnectionEnd end, PacketRefused refused) {
        boolean impossible = refused.reason() == PacketRefused.Reason.DUPLICATE
                || (refused.reason() == PacketRefused.Reason.OUT_OF_SEQUENCE
                        && Wrapping.compare24(refused.psn(), end.firstReceivePsn) > PSN_GAP);
        return impossible && end.reliable && !end.psnCompared && refused.expected() == end.firstReceivePsn;
    }

    /** The end that this one names, if it is in this process. It need not name this one in turn. */
    private static @Nullable ConnectionEnd peerOf(ConnectionEnd end) {
        return end.remoteHost == null ? null : end.remoteHost.ends.get(end.remoteQpn);
    }

    /** Another rule has said why this QP seems to have no receive WQE. */
    void explainMissingReceives(int qpn) {
        ConnectionEnd end = ends.get(qpn);
        ConnectionEnd sender = end == null ? null : peerOf(end);
        if (sender != null) {
            sender.rnrExplained = true;
        }
    }

    void onSendError(ErrorCqe cqe, List<Part> parts) {
        ConnectionEnd end = ends.get(cqe.qpn());
        if (cqe.syndrome() != CqeSyndrome.RNR_RETRY_EXC_ERR || (end != null && end.rnrExplained)) {
            return;
        }
        // Of the QPs that can get an RNR NAK, only a DC initiator has no end.
        ConnectionEnd peer = end == null ? null : peerOf(end);
        boolean paging = end == null ? targetAwaitsPage : peer != null && peer.awaitsPage;
        String seen = (end == null ? "its DC target" : "its peer, " + QueueKind.RECEIVE.label(end.remoteQpn) + ",")
                + (paging ? " waited for a page" : " had no receive WQE") + " for WQE " + cqe.wqeCounter()
                + " until the RNR retries ran out";
        witness.report(
                paging ? Rule.PAGE_FAULT_OUTLASTS_RETRIES : Rule.RECEIVE_MISSING_OR_SHORT,
                end == null ? QueueKind.SEND.label(cqe.qpn()) : name(end),
                seen,
                parts);
    }

    /** Compares the ends that name each other and have not sent, and those that sent to a peer that never followed. */
    void reportPending() {
        for (ConnectionEnd end : ends.values()) {
            ConnectionEnd peer = peerOf(end);
            if (peer == null || end.firstSendPsn < 0 || end.reported) {
                continue;
            }
            boolean pairedAndSilent = !end.hasSent && end.partner != null;
            boolean peerNeverFollowed = end.hasSent && !end.isAbandoned && peer.isAbandoned && peer.pointsAt(end);
            if (pairedAndSilent || peerNeverFollowed) {
                compare(end, peer);
            }
        }
    }
}
