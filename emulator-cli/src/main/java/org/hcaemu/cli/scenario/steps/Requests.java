package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.AddressHandle;
import org.hcaemu.host.verbs.FastRegion;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.MemoryWindow;
import org.hcaemu.host.verbs.QpEndpoint;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.Region;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.host.verbs.SendRequest;
import org.hcaemu.host.verbs.SharedReceiveQueue;
import org.jspecify.annotations.Nullable;

/** The part of a send queue's request that depends on its operation: addresses, operands and data. */
final class Requests {
    private static final int MAX_INLINE = 1024;
    private static final long MAX_32_BITS = 0xffff_ffffL;

    private final Keys keys;
    private final Declared<QpEnd> qp;
    private final ScenarioHost host;
    private final Scope scope;

    Requests(Keys keys, Declared<QpEnd> qp, Scope scope) {
        this.keys = keys;
        this.qp = qp;
        this.scope = scope;
        host = qp.host();
    }

    /** Checks the keys, and returns what starts the request on a QP. */
    Function<QpEnd, SendRequest> check() {
        return switch (keys.name()) {
            case "post_send" -> addressed(send(), message());
            case "post_write" -> {
                Span to = Span.remote(keys.get("to"), scope);
                yield addressed(end -> end.queues().write(to.address(), to.key()), outgoing(to));
            }
            case "post_read" -> {
                Span from = Span.remote(keys.get("from"), scope);
                List<Span> into = Span.pieces(keys, "into", host, scope);
                if (into.size() == 1) {
                    into.get(0).lengthUnlessGiven(from);
                }
                yield addressed(end -> end.queues().read(from.address(), from.key()), pieces(into));
            }
            case "post_compare_swap", "post_fetch_add" -> {
                Span into = Span.local(keys.optional("into"), host, scope);
                into.lengthUnlessGiven(Long.BYTES);
                yield addressed(atomic(Span.remote(keys.get("at"), scope)), pieces(List.of(into)));
            }
            case "post_memcpy" -> memcpy();
            case "post_nop" -> end -> end.queues().nop();
            case "post_configure" -> SignatureSteps.configure(keys, host, scope);
            default -> umr();
        };
    }

    private Function<QpEnd, SendRequest> memcpy() {
        if (!qp.keys().flag("memcpy", false)) {
            throw keys.get("qp").error(qp + " runs no copies: declare it with 'memcpy: true'");
        }
        List<Span> source = Span.pieces(keys, "from", host, scope);
        if (source.size() != 1) {
            throw keys.get("from").error("a copy is from one piece of memory");
        }
        Span from = source.get(0);
        Span to = Span.local(keys.get("to"), host, scope);
        if (to.hasLength()) {
            if (from.hasLength()) {
                throw keys.get("to").error("a copy has one length, and this is a second");
            }
            from.lengthUnlessGiven(to);
        }
        return end -> end.queues().memcpy(from.address(), from.key(), to.address(), to.key(), from.length());
    }

    private Function<QpEnd, SendRequest> send() {
        keys.atMostOne("immediate", "invalidate");
        if (!keys.has("invalidate")) {
            return end -> end.queues().send();
        }
        LongSupplier key = scope.value(keys, "invalidate", 0, MAX_32_BITS);
        return end -> end.queues().send().invalidating((int) key.getAsLong());
    }

    private Consumer<SendRequest> message() {
        if (keys.flag("rendezvous", false)) {
            return TagLists.rendezvous(keys, host, scope);
        }
        if (!keys.has("tag")) {
            return outgoing(null);
        }
        LongSupplier tag = Expression.of(keys.get("tag"), scope, -1);
        Consumer<SendRequest> data = outgoing(null);
        return request -> data.accept(request.tagged(tag.getAsLong()));
    }

    private Function<QpEnd, SendRequest> atomic(Span at) {
        Supplier<RemoteRegion> target = () -> new RemoteRegion(at.address(), Long.BYTES, at.key());
        if (keys.name().equals("post_fetch_add")) {
            LongSupplier add = Expression.of(keys.get("add"), scope, -1);
            LongSupplier boundaries = scope.value(keys, "boundaries", 0, -1);
            return keys.has("boundaries")
                    ? end -> end.queues().maskedFetchAndAdd(target.get(), 0, add.getAsLong(), boundaries.getAsLong())
                    : end -> end.queues().fetchAndAdd(target.get(), 0, add.getAsLong());
        }
        LongSupplier compare = Expression.of(keys.get("compare"), scope, -1);
        LongSupplier swap = Expression.of(keys.get("swap"), scope, -1);
        LongSupplier compareMask = scope.value(keys, "compare_mask", -1, -1);
        LongSupplier swapMask = scope.value(keys, "swap_mask", -1, -1);
        return keys.has("compare_mask") || keys.has("swap_mask")
                ? end -> end.queues()
                        .maskedCompareAndSwap(
                                target.get(),
                                0,
                                compare.getAsLong(),
                                compareMask.getAsLong(),
                                swap.getAsLong(),
                                swapMask.getAsLong())
                : end -> end.queues().compareAndSwap(target.get(), 0, compare.getAsLong(), swap.getAsLong());
    }

    private Function<QpEnd, SendRequest> umr() {
        if (keys.name().equals("post_invalidate")) {
            Declared<Region> key = MemoryKeys.named(keys, host, scope, "fast", "signature", "window1", "window2");
            return end -> end.queues().invalidate(key.get());
        }
        Span of = Span.local(keys.optional("of"), host, scope).withRegion();
        Set<Access> access = Buffers.access(keys);
        if (keys.name().equals("post_bind")) {
            Declared<Region> key = MemoryKeys.named(keys, host, scope, "window1", "window2");
            return end -> end.queues().bind((MemoryWindow) key.get(), of.region(), of.offset(), of.length(), access);
        }
        Declared<Region> key = MemoryKeys.named(keys, host, scope, "fast");
        Declared<Buffers.Buffer> buffer = of.buffer();
        return end ->
                end.queues().register((FastRegion) key.get(), buffer.get().bytes(), of.offset(), of.length(), access);
    }

    /** The data of a SEND or a WRITE. Bytes that the step gives are first put where they are sent from. */
    private Consumer<SendRequest> outgoing(@Nullable Span to) {
        Content content = Content.of(keys, scope);
        boolean inline = keys.flag("inline", false);
        if (inline && content != null && content.isSized() && !keys.has("from") && !keys.has("length")) {
            return request -> request.inline(content.bytes(inlineLength(content.lengthOr(0))));
        }
        List<Span> pieces = Span.pieces(keys, "from", host, scope);
        if (to != null && to.hasLength() && pieces.size() == 1 && (content == null || !content.isSized())) {
            pieces.get(0).lengthUnlessGiven(to);
        }
        Runnable filling = Span.filling(pieces, keys, scope);
        Consumer<SendRequest> data = inline ? inlined(pieces) : pieces(pieces);
        return request -> {
            filling.run();
            data.accept(request);
        };
    }

    private static Consumer<SendRequest> pieces(List<Span> pieces) {
        return request -> {
            for (Span piece : pieces) {
                request.piece(piece.address(), piece.length(), piece.key());
            }
        };
    }

    private static Consumer<SendRequest> inlined(List<Span> pieces) {
        pieces.forEach(Span::buffer);
        return request -> {
            for (Span piece : pieces) {
                request.inline(piece.buffer().get().bytes().get(piece.offset(), inlineLength(piece.length())));
            }
        };
    }

    private static int inlineLength(long length) {
        if (length > MAX_INLINE) {
            throw new StepFailure(length + " bytes don't fit a WQE: send fewer inline");
        }
        return (int) length;
    }

    /** Adds what a UD or an XRC request needs between its start and its data. */
    private Function<QpEnd, SendRequest> addressed(Function<QpEnd, SendRequest> start, Consumer<SendRequest> data) {
        QpType type = QueuePairs.typeOf(qp.keys());
        if (type != QpType.UD) {
            keys.refuse("is only for a UD QP", "peer", "group", "qkey");
        } else if (!keys.name().equals("post_send")) {
            throw keys.get("qp").error("a UD QP can only send");
        }
        if (type != QpType.XRC_SEND) {
            keys.refuse("is only for a QP of type xrc_send", "srq");
        }
        if (type != QpType.DCI) {
            keys.refuse("is only for a QP of type dci", "dct", "dc_key", "stream");
        }
        BiConsumer<QpEnd, SendRequest> target =
                type == QpType.DCI ? DcTargets.address(keys, qp, scope) : (end, request) -> {};
        Function<QpEnd, AddressHandle> destination = type == QpType.UD ? destination() : null;
        Declared<SharedReceiveQueue> srq =
                type == QpType.XRC_SEND ? scope.find(SharedQueues.SRQ, keys.get("srq")) : null;
        return end -> {
            SendRequest request = start.apply(end);
            if (destination != null) {
                request.to(destination.apply(end));
            }
            if (srq != null) {
                request.toSrq(srq.get().number());
            }
            target.accept(end, request);
            data.accept(request);
            return request;
        };
    }

    private Function<QpEnd, AddressHandle> destination() {
        boolean unicast = keys.exactlyOne("peer", "group").equals("peer");
        Declared<QpEnd> peer = unicast ? scope.find(QueuePairs.QP, keys.get("peer")) : qp;
        Gid group = unicast ? null : Connections.group(keys.get("group"));
        LongSupplier qkey = scope.value(keys, "qkey", 0, MAX_32_BITS);
        return end -> {
            QpEndpoint known = peer.get().endpoint();
            int key = keys.has("qkey") ? (int) qkey.getAsLong() : known.qkey();
            QpEndpoint to = group != null
                    ? QpEndpoint.multicast(group, key)
                    : new QpEndpoint(known.qpn(), known.psn(), known.gid(), known.mac(), key);
            return host.device().createAddressHandle(to, end.options);
        };
    }
}
