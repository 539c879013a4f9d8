package org.hcaemu.exec.verbs;

import java.util.List;
import org.hcaemu.exec.card.Route;
import org.hcaemu.exec.card.Transport;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.trace.QueueKind;
import org.jspecify.annotations.Nullable;

/** A context's hold on a {@link Qp}. */
final class QpObject extends QpHandle {
    private static final int QUERY_QP = 25;
    private static final int MODIFY_QP = 26;
    private static final int DESTROY_QP = 27;
    private static final int ATTACH_MCAST = 30;
    private static final int DETACH_MCAST = 31;
    private static final int OPEN_QP = 40;
    private static final int NO_ATTRIBUTE = -1;

    final Qp qp;

    private final XrcDomainObject.@Nullable Shared domain;

    QpObject(Request request, Qp qp, EventFile.Source events, @Nullable XrcDomainObject xrcDomain) {
        super(request, events);
        this.qp = qp;
        qp.holders.add(this);
        uses(xrcDomain);
        domain = xrcDomain == null ? null : xrcDomain.shared;
        if (domain != null) {
            domain.targets.put(qp.number, qp);
        }
    }

    static void addTo(Methods methods) {
        methods.method(Methods.QP, 0, "ibv_create_qp", request -> new QpCreation(request).create());
        methods.command(MODIFY_QP, "ibv_modify_qp", QpObject::modify);
        methods.command(Methods.EXTENDED | MODIFY_QP, "ibv_modify_qp", QpObject::modify);
        methods.command(QUERY_QP, "ibv_query_qp", request -> {
            int handle = request.commandWithAnswer().u32();
            request.answer(request.context.objects.get(handle, QpHandle.class).query());
        });
        methods.command(DESTROY_QP, "ibv_destroy_qp", request -> {
            QpHandle gone =
                    request.context.objects.destroy(request.commandWithAnswer().u32(), QpHandle.class);
            request.answer(new StructWriter().u32(gone.events.close()));
        });
        methods.command(ATTACH_MCAST, "ibv_attach_mcast", request -> {
            StructReader in = request.command();
            Gid group = Route.readGid(in);
            named(request, in).join(group);
        });
        methods.command(DETACH_MCAST, "ibv_detach_mcast", request -> {
            StructReader in = request.command();
            Gid group = Route.readGid(in);
            named(request, in).leave(group);
        });
        methods.command(OPEN_QP, "ibv_open_qp", QpObject::open);
    }

    private static void modify(Request request) {
        StructReader in = request.command();
        StructReader destination = new StructReader(in.bytes(QpChange.DESTINATION));
        int handle = in.skip(QpChange.DESTINATION).u32();
        request.context.objects.get(handle, QpHandle.class).change(request, in, destination);
    }

    private static Qp named(Request request, StructReader in) {
        return request.context.objects.get(in.u32(), QpObject.class).qp;
    }

    private static void open(Request request) {
        StructReader in = request.commandWithAnswer();
        EventFile.Source events = EventFile.asyncSource(request, NO_ATTRIBUTE, in.u64());
        XrcDomainObject domain = request.context.objects.get(in.u32(), XrcDomainObject.class);
        int number = in.u32();
        Qp qp = domain.shared.targets.get(number);
        if (qp == null || Transport.of(in.u8()) != Transport.XRC_RECV) {
            throw Errno.invalid(domain + " has no such target as " + QueueKind.SEND.label(number));
        }
        request.answer(new StructWriter()
                .u32(request.add(new QpObject(request, qp, events, domain)))
                .u32(number));
    }

    void raise(Eqe eqe) {
        events.raise(eqe);
        subscriptions.deliver(eqe);
    }

    @Override
    void change(Request request, StructReader in, StructReader destination) {
        new QpChange(qp, in.u32()).apply(in, destination);
    }

    @Override
    StructWriter query() {
        return qp.query();
    }

    @Override
    DevxKind devxKind() {
        return DevxKind.QP;
    }

    @Override
    int number() {
        return qp.number;
    }

    @Override
    void onCommand(int opcode) {
        qp.onCommand(opcode);
    }

    @Override
    void abandon() {
        List.copyOf(qp.groups).forEach(qp::leave);
    }

    @Override
    void destroy() {
        if (!qp.groups.isEmpty()) {
            throw new Errno(Errno.EBUSY, qp + " is still attached to a multicast group");
        }
        if (qp.holders.size() == 1) {
            qp.destroy();
            if (domain != null) {
                domain.targets.remove(qp.number);
            }
        }
        qp.holders.remove(this);
    }

    @Override
    public String toString() {
        return qp.toString();
    }
}
