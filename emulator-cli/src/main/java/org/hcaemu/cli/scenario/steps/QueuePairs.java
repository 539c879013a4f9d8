package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Site;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.host.DoorbellStyle;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.host.verbs.CounterSet;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.SharedReceiveQueue;
import org.hcaemu.host.verbs.XrcDomain;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;

/** The declaration of QPs. */
public final class QueuePairs implements Family {
    static final Kind<QpEnd> QP = new QpKind();

    private static final int DEFAULT_ENTRIES = 64;
    private static final int MAX_ENTRIES = 1 << 15;

    @Override
    public List<Kind<?>> kinds() {
        return List.of(QP);
    }

    static QpType typeOf(Keys declaration) {
        return declaration.has("type") ? declaration.get("type").choice("QP type", QpType.values()) : QpType.RC;
    }

    /** The style under the key {@code doorbell}. */
    static DoorbellStyle doorbell(Keys keys) {
        return switch (keys.choice("doorbell", "write64", "write32", "blueflame", "whole_blueflame")) {
            case "write64" -> DoorbellStyle.ONE_64_BIT_WRITE;
            case "write32" -> DoorbellStyle.TWO_32_BIT_WRITES;
            case "blueflame" -> DoorbellStyle.BLUEFLAME;
            default -> DoorbellStyle.WHOLE_BLUEFLAME_BUFFER;
        };
    }

    private static final class QpKind extends Kind<QpEnd> {
        QpKind() {
            super(
                    "qps",
                    "qp: type cq receive_cq pd srq xrcd counters sq_entries rq_entries pieces signal_all "
                            + "scatter_to_cqe memcpy pipelining doorbell pool context streams fatal_streams"
                            + " full_handshake "
                            + QpEnd.ATTRIBUTES,
                    "number",
                    "sq_head",
                    "rq_head");
        }

        @Override
        protected boolean hasDefault() {
            return true;
        }

        @Override
        protected Supplier<QpEnd> check(Keys keys, ScenarioHost host, Scope scope) {
            Declared<ProtectionDomain> pd = scope.own(Buffers.PD, keys, "pd", host);
            Declared<CqEnd> cq = scope.own(CompletionQueues.CQ, keys, "cq", host);
            Declared<CqEnd> receiveCq =
                    keys.has("receive_cq") ? scope.own(CompletionQueues.CQ, keys.get("receive_cq"), host) : cq;
            Supplier<QpOptions> options = options(keys, cq, receiveCq, scope);
            Consumer<QpOptions> sharing = sharing(keys, host, scope);
            Consumer<QpEnd> attributes = QpEnd.attributes(keys, scope);
            DoorbellStyle doorbell = doorbell(keys);
            return () -> {
                QpOptions made = options.get().doorbell(doorbell);
                sharing.accept(made);
                QpEnd end = new QpEnd(pd.get().createQp(made), doorbell, host, List.of(cq.get(), receiveCq.get()));
                attributes.accept(end);
                if (!end.qp.type().isConnected()) {
                    end.qp.activate(end.options);
                }
                return end;
            };
        }

        private static Supplier<QpOptions> options(
                Keys keys, Declared<CqEnd> cq, Declared<CqEnd> receiveCq, Scope scope) {
            QpType type = typeOf(keys);
            int sqEntries = keys.powerOfTwo("sq_entries", DEFAULT_ENTRIES, 1, MAX_ENTRIES);
            int rqEntries = keys.powerOfTwo("rq_entries", DEFAULT_ENTRIES, 0, MAX_ENTRIES);
            int pieces = keys.integer("pieces", 1, 1, SharedQueues.MAX_PIECES);
            scope.reserve(
                    keys.node(), (long) sqEntries * SqProducer.WQEBB + (long) rqEntries * pieces * DataSegment.SIZE);
            boolean memcpy = keys.flag("memcpy", false);
            boolean signalAll = keys.flag("signal_all", true);
            boolean scatterToCqe = keys.flag("scatter_to_cqe", false);
            if (type == QpType.DCI) {
                keys.refuse("is not for a QP of type dci, which receives nothing", "srq", "rq_entries", "pieces");
            } else {
                keys.refuse("is only for a QP of type dci", "streams", "fatal_streams", "full_handshake");
            }
            int streams = keys.powerOfTwo("streams", 1, 1, DcTargets.MAX_STREAMS);
            int fatalStreams = keys.powerOfTwo("fatal_streams", streams, 1, streams);
            boolean fullHandshake = keys.flag("full_handshake", false);
            boolean pipelining = keys.flag("pipelining", false);
            Consumer<QpContext> edit = scope.edit(keys, QpContext::layout);
            return () -> new QpOptions(type, cq.get().own())
                    .receiveCq(receiveCq.get().own())
                    .sendDepth(sqEntries)
                    .receiveDepth(rqEntries)
                    .maxRecvSge(pieces)
                    .memcpy(memcpy)
                    .sqSigAll(signalAll)
                    .scatterToCqe(scatterToCqe)
                    .streams(streams, fatalStreams)
                    .fullHandshake(fullHandshake)
                    .signaturePipelining(pipelining)
                    .edit(edit);
        }

        private static Consumer<QpOptions> sharing(Keys keys, ScenarioHost host, Scope scope) {
            boolean xrcReceive = typeOf(keys) == QpType.XRC_RECEIVE;
            if (!xrcReceive) {
                keys.refuse("is only for a QP of type xrc_receive", "xrcd");
            }
            if (keys.has("srq")) {
                keys.refuse("belongs to the SRQ", "rq_entries", "pieces");
            }
            Declared<XrcDomain> xrcd = xrcReceive ? scope.own(SharedQueues.XRCD, keys, "xrcd", host) : null;
            Declared<SharedReceiveQueue> srq =
                    keys.has("srq") ? scope.own(SharedQueues.SRQ, keys.get("srq"), host) : null;
            Declared<CounterSet> counters = scope.own(SharedQueues.COUNTERS, keys, "counters", host);
            IntSupplier pool = Pools.named(keys, host, scope);
            return options -> {
                options.counters(counters.get()).pool(pool.getAsInt());
                if (xrcd != null) {
                    options.xrcDomain(xrcd.get());
                }
                if (srq != null) {
                    options.srq(srq.get());
                }
            };
        }

        @Override
        protected long property(QpEnd end, String property) {
            return switch (property) {
                case "number" -> end.qp.number();
                case "sq_head" -> end.queues().sendRing().head();
                default -> end.queues().receiveRing().head();
            };
        }

        @Override
        public List<String> parts() {
            return List.of("sq", "rq", "record");
        }

        @Override
        public Structure layout(Keys declaration, String part) {
            return switch (part) {
                case "sq" -> ControlSegment.layout();
                case "rq" -> DataSegment.layout();
                default -> QpDoorbellRecord.layout();
            };
        }

        @Override
        public Site site(QpEnd end, String part, ScenarioHost host) {
            return switch (part) {
                case "sq" -> Site.of(end.queues().sendRing().ring());
                case "rq" -> Site.of(end.queues().receiveRing().ring());
                default -> Site.of(host, end.queues().sendRing().record());
            };
        }

        @Override
        public Structure context() {
            return QpContext.layout();
        }

        @Override
        public Flyweight<?> query(QpEnd end) {
            return end.qp.query();
        }

        @Override
        public void destroy(QpEnd end) {
            end.takenBack().close();
        }
    }
}
