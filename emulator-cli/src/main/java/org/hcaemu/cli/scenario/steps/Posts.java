package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.host.verbs.ReceiveRequest;
import org.hcaemu.host.verbs.SendRequest;
import org.hcaemu.host.verbs.SharedReceiveQueue;

/** Steps that post work requests. */
public final class Posts implements Family {
    private static final String COMMON = " id count announce unchecked";
    private static final String SENT = COMMON + " signalled fence";
    private static final String TARGET = " srq dct dc_key stream ";
    private static final String MESSAGE = SENT + " from length inline immediate solicited" + TARGET + Content.KEYS;
    private static final String ATOMIC = SENT + TARGET + "at into";
    private static final long MAX_32_BITS = 0xffff_ffffL;
    private static final long MAX_COUNT = 1 << 16;

    @Override
    public List<String> signatures() {
        return List.of(
                "post_recv: qp srq into length" + COMMON,
                "post_send: qp peer group qkey invalidate tag rendezvous" + MESSAGE,
                "post_write: qp to" + MESSAGE,
                "post_read: qp from into length" + TARGET.stripTrailing() + SENT,
                "post_compare_swap: qp compare swap compare_mask swap_mask" + ATOMIC,
                "post_fetch_add: qp add boundaries" + ATOMIC,
                "post_memcpy: qp from to length" + SENT,
                "post_nop: qp" + SENT,
                "post_register: qp key of access" + SENT,
                "post_bind: qp key of access" + SENT,
                "post_configure: qp key of fields memory wire check copy access" + SENT,
                "post_invalidate: qp key" + SENT);
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        Runnable post =
                unchecked(keys.name().equals("post_recv") ? receive(keys, scope) : send(keys, scope), keys, scope);
        if (!keys.has("count")) {
            return post;
        }
        LongSupplier count = scope.value(keys, "count", 1, MAX_COUNT);
        return () -> {
            for (long i = count.getAsLong(); i > 0; i--) {
                post.run();
            }
        };
    }

    private static Runnable unchecked(Runnable post, Keys keys, Scope scope) {
        if (!keys.flag("unchecked", false) || !keys.has("qp")) {
            return post;
        }
        Declared<QpEnd> end = scope.find(QueuePairs.QP, keys.get("qp"));
        return () -> end.get().queues().withoutChecks(post);
    }

    private static Runnable receive(Keys keys, Scope scope) {
        boolean shared = keys.exactlyOne("qp", "srq").equals("srq");
        Declared<QpEnd> end = shared ? null : scope.find(QueuePairs.QP, keys.get("qp"));
        Declared<SharedReceiveQueue> srq = shared ? scope.find(SharedQueues.SRQ, keys.get("srq")) : null;
        if (end != null && end.keys().has("srq")) {
            throw keys.get("qp").error(end + " receives from an SRQ: name that under 'srq'");
        }
        ScenarioHost host = Objects.requireNonNull(end != null ? end : srq).host();
        List<Span> pieces = Span.pieces(keys, "into", host, scope);
        LongSupplier id = scope.value(keys, "id", 0, -1);
        boolean announce =
                !keys.choice("announce", "doorbell", "record", "none").equals("none");
        boolean unchecked = keys.flag("unchecked", false);
        return () -> {
            ReceiveRequest request = end != null
                    ? end.get().queues().receive()
                    : Objects.requireNonNull(srq).get().receive();
            for (Span piece : pieces) {
                request.piece(piece.address(), piece.length(), piece.key());
            }
            if (unchecked) {
                request.unchecked();
            }
            if (announce) {
                request.id(id.getAsLong()).post();
            } else {
                request.id(id.getAsLong()).enqueue();
            }
        };
    }

    private static Runnable send(Keys keys, Scope scope) {
        Declared<QpEnd> end = scope.find(QueuePairs.QP, keys.get("qp"));
        Function<QpEnd, SendRequest> request = new Requests(keys, end, scope).check();
        LongSupplier id = scope.value(keys, "id", 0, -1);
        LongSupplier immediate = keys.has("immediate") ? scope.value(keys, "immediate", 0, MAX_32_BITS) : null;
        if (!keys.flag("signalled", true) && end.keys().flag("signal_all", true)) {
            throw keys.get("signalled").error(end + " signals every WQE: declare it with 'signal_all: false'");
        }
        boolean signalled = keys.flag("signalled", false);
        boolean solicited = keys.flag("solicited", false);
        boolean fence = keys.flag("fence", false);
        Consumer<QpEnd> announcement = Doorbells.announcement(keys);
        return () -> {
            SendRequest made = request.apply(end.get()).id(id.getAsLong());
            made = immediate != null ? made.immediate((int) immediate.getAsLong()) : made;
            made = signalled ? made.signalled() : made;
            made = solicited ? made.solicited() : made;
            made = fence ? made.fenced() : made;
            made.enqueue();
            announcement.accept(end.get());
        };
    }
}
