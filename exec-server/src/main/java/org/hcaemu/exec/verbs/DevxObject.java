package org.hcaemu.exec.verbs;

import java.util.Objects;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.card.SharedUar;
import org.hcaemu.exec.process.Mapping;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.CreateCqIn;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.eq.EventType;
import org.hcaemu.prm.ethernet.CreateSqIn;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.DrainDctIn;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.wqe.WorkQueue;
import org.jspecify.annotations.Nullable;

/** What a process has made with a command of its own. */
final class DevxObject extends UserObject {
    private final DevxKind kind;
    private final int number;
    private final DirectBuffer destruction;
    private final SharedUar.@Nullable Watch doorbell;

    DevxObject(Request request, DevxKind kind, DevxCommand command, int outputAttribute) {
        super(request);
        this.kind = kind;
        Ringing ringing = ringingOf(command.in);
        DirectBuffer out = command.run(request, outputAttribute);
        long given = kind.numberIn(Layouts.commandOutput(kind.create), out);
        number = (int) (given >= 0 ? given : kind.numberIn(Layouts.commandInput(kind.create), command.in));
        destruction = destructionOf(command.in);
        doorbell = ringing == null ? null : ringing.watch(kind, number);
        card.queues().add(toString(), request.client, subscriptions::deliver);
        if (kind == DevxKind.CQ) {
            Eqe completion = new Eqe().allocate().eventType(EventType.COMP);
            completion.completion().cqNumber(number);
            card.queues().onCompletion(number, () -> subscriptions.deliver(completion));
        }
    }

    /** Where a queue's doorbells and their record are. */
    private record Ringing(SharedUar uar, Mapping umem, long offset) {
        SharedUar.Watch watch(DevxKind kind, int number) {
            return kind == DevxKind.CQ
                    ? uar.watchCq(number, umem.client(), umem.address() + offset)
                    : uar.watchSendQueue(number, umem.client(), umem.address() + offset);
        }
    }

    private @Nullable Ringing ringingOf(DirectBuffer in) {
        if (kind == DevxKind.CQ) {
            CqContext cq = new CreateCqIn().wrap(in, 0).cqContext();
            return ringing(cq.uarPage(), cq.dbrUmemId(), cq.dbrAddr());
        }
        if (kind == DevxKind.SQ) {
            WorkQueue wq = new CreateSqIn().wrap(in, 0).ctx().wq();
            return ringing(wq.uarPage(), wq.dbrUmemId(), wq.dbrAddr());
        }
        QpContext qp = new CreateQpIn().wrap(in, 0).qpc();
        return kind == DevxKind.QP && !qp.noSq() ? ringing(qp.uarPage(), qp.dbrUmemId(), qp.dbrAddr()) : null;
    }

    /** If the context has no such UAR or UMEM, it is for the adapter to say so. */
    private @Nullable Ringing ringing(int uarNumber, int umemNumber, long offset) {
        UarObject uar = context.objects.find(uarNumber, UarObject.class);
        UmemObject umem = context.objects.find(umemNumber, UmemObject.class);
        return uar == null || umem == null ? null : new Ringing(uar.shared, umem.memory, offset);
    }

    /** The command that destroys an object has its number, and repeats some fields of the one that created it. */
    private DirectBuffer destructionOf(DirectBuffer creation) {
        Structure from = Objects.requireNonNull(Layouts.commandInput(kind.create));
        Structure layout = Objects.requireNonNull(Layouts.commandInput(kind.destroy));
        UnsafeBuffer in = new UnsafeBuffer(new byte[layout.size()]);
        for (Field field : layout.fields()) {
            Field same = from.field(field.name());
            if (field.name().equals(kind.field)) {
                field.set(in, 0, Integer.toUnsignedLong(number));
            } else if (same != null) {
                for (int i = 0; i < field.count(); i++) {
                    Field target = field.isScalar() ? field : field.element(i);
                    target.set(in, 0, (same.isScalar() ? same : same.element(i)).get(creation, 0));
                }
            }
        }
        // A general object has its type in place of op_mod.
        if (kind != DevxKind.GENERAL) {
            new CommandIn().wrap(in, 0).opMod(0);
        }
        return in;
    }

    @Override
    DevxKind devxKind() {
        return kind;
    }

    @Override
    int number() {
        return number;
    }

    @Override
    void onCommand(int opcode) {
        if (doorbell != null) {
            doorbell.onCommand(opcode);
        }
    }

    @Override
    void destroy() {
        if (kind == DevxKind.DCT) {
            run(DrainDctIn.OPCODE, new DrainDctIn().allocate().dctn(number));
        }
        run(kind.destroy, new CommandIn().wrap(destruction, 0));
    }

    @Override
    void released() {
        card.queues().remove(toString());
        if (doorbell != null) {
            doorbell.close();
        }
        if (kind == DevxKind.CQ) {
            card.queues().onCompletion(number, null);
        }
    }

    @Override
    public String toString() {
        return named(kind.label, number);
    }
}
