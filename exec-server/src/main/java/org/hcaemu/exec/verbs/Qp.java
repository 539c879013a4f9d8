package org.hcaemu.exec.verbs;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.card.Rights;
import org.hcaemu.exec.card.Route;
import org.hcaemu.exec.card.SharedUar;
import org.hcaemu.exec.card.Transport;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.prm.qp.AddressPath;
import org.hcaemu.prm.qp.AttachToMcgIn;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.CreateQpOut;
import org.hcaemu.prm.qp.DestroyQpIn;
import org.hcaemu.prm.qp.DetachFromMcgIn;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.qp.QueryQpIn;
import org.hcaemu.prm.qp.QueryQpOut;
import org.hcaemu.trace.QueueKind;
import org.jspecify.annotations.Nullable;

/** A QP of the adapter, and what the driver remembers of it. Several contexts may hold the same XRC target. */
final class Qp {
    /** The sizes in an {@code ibv_qp_cap}. */
    record Capacity(int sendWr, int receiveWr, int sendSge, int receiveSge, int inlineData) {
        StructWriter write(StructWriter out) {
            return out.u32(sendWr).u32(receiveWr).u32(sendSge).u32(receiveSge).u32(inlineData);
        }
    }

    final Card card;
    final int uid;
    final int number;
    final Transport transport;
    final Capacity capacity;
    final boolean signalsAll;
    final List<QpObject> holders = new ArrayList<>();
    final Set<Gid> groups = new LinkedHashSet<>();
    SharedUar.@Nullable Watch doorbell;
    /** As the driver last set or saw it. The adapter may have failed the QP since. */
    VerbsState state = VerbsState.RESET;

    int rights;
    int responderDepth;

    Qp(Request request, int uid, CreateQpIn in, Transport transport, Capacity capacity, boolean signalsAll) {
        card = request.card;
        this.uid = uid;
        this.transport = transport;
        this.capacity = capacity;
        this.signalsAll = signalsAll;
        number = card.run(uid, CreateQpIn.OPCODE, in, new CreateQpOut()).qpn();
        card.queues().add(toString(), request.client, eqe -> holders.forEach(holder -> holder.raise(eqe)));
    }

    void join(Gid group) {
        Errno.require(
                transport == Transport.UD && group.isMulticast(), "only a UD QP can join, and only a multicast GID");
        if (!groups.contains(group)) {
            AttachToMcgIn in = new AttachToMcgIn().allocate().qpn(number);
            card.run(
                    uid,
                    AttachToMcgIn.OPCODE,
                    in.multicastGidQword(0, group.high()).multicastGidQword(1, group.low()));
            groups.add(group);
        }
    }

    void leave(Gid group) {
        Errno.require(groups.contains(group), this + " is not attached to " + group);
        DetachFromMcgIn in = new DetachFromMcgIn().allocate().qpn(number);
        card.run(
                uid,
                DetachFromMcgIn.OPCODE,
                in.multicastGidQword(0, group.high()).multicastGidQword(1, group.low()));
        groups.remove(group);
    }

    void destroy() {
        card.run(uid, DestroyQpIn.OPCODE, new DestroyQpIn().allocate().qpn(number));
        card.queues().remove(toString());
        if (doorbell != null) {
            doorbell.close();
        }
    }

    void onCommand(int opcode) {
        if (doorbell != null) {
            doorbell.onCommand(opcode);
        }
    }

    /** A {@code struct ib_uverbs_query_qp_resp}. */
    StructWriter query() {
        QpContext context = card.run(
                        uid, QueryQpIn.OPCODE, new QueryQpIn().allocate().qpn(number), new QueryQpOut())
                .qpc();
        state = VerbsState.of(context.state());
        AddressPath path = context.primaryAddressPath();
        StructWriter out = new StructWriter();
        if (transport != Transport.UD && (path.rmac() != 0 || path.rlid() != 0)) {
            Gid peer = new Gid(path.rgidRipQword(0), path.rgidRipQword(1));
            int rate = path.statRate() == 0 ? 0 : path.statRate() - QpChange.RATE_OFFSET;
            new Route(
                            peer,
                            path.srcAddrIndex(),
                            path.flowLabel(),
                            path.hopLimit(),
                            path.tclass(),
                            card.isInfiniband() ? path.sl() : path.ethPrio(),
                            rate,
                            path.grh() || !card.isInfiniband(),
                            path.rlid(),
                            path.mlid())
                    .writeQpDest(out);
        }
        capacity.write(out.padTo(2 * QpChange.DESTINATION));
        out.u32(context.qKey())
                .u32(context.nextRcvPsn())
                .u32(context.nextSendPsn())
                .u32(context.remoteQpn());
        out.u32(Rights.remote(context.rwe(), context.rre(), context.rae()));
        out.u16(path.pkeyIndex())
                .u16(0)
                .u8(state.number)
                .u8(state.number)
                .u8(context.mtu())
                .u8(0);
        out.u8(context.state() == QpState.SQ_DRAINING)
                .u8(1 << context.logSraMax())
                .u8(1 << context.logRraMax());
        out.u8(context.minRnrNak()).u8(path.vhcaPortNum()).u8(path.ackTimeout());
        return out.u8(context.retryCount()).u8(context.rnrRetry()).u16(0).u8(signalsAll);
    }

    @Override
    public String toString() {
        return QueueKind.SEND.label(number);
    }
}
