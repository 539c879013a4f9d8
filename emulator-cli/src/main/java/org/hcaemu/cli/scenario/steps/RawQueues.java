package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Site;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.host.ethernet.RawQueue;
import org.hcaemu.host.ethernet.RawReceiveOptions;
import org.hcaemu.host.ethernet.RawReceivePool;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.RawSendOptions;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.host.ethernet.TransportDomain;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.host.verbs.CounterSet;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.ethernet.InlineMode;
import org.hcaemu.prm.ethernet.MiniCqeFormat;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.jspecify.annotations.Nullable;

/** The declarations of Ethernet queues: SQs, RQs, the RMPs that RQs share, and transport domains. */
public final class RawQueues implements Family {
    static final Kind<TransportDomain> DOMAIN = new DomainKind();
    static final Kind<RawSendQueue> SQ = new SqKind();
    static final Kind<RawReceiveQueue> RQ = new RqKind();

    static final int MAX_BUFFERS = 1 << 14;

    private static final Kind<RawReceivePool> RMP = new RmpKind();
    private static final int SEND_BUFFER = 1 << 20;

    @Override
    public List<Kind<?>> kinds() {
        return List.of(DOMAIN, SQ, RMP, RQ);
    }

    /** The transport domain under the key {@code domain}, if one is named. */
    static @Nullable Declared<TransportDomain> domain(Keys keys, ScenarioHost host, Scope scope) {
        return keys.has("domain") ? scope.own(DOMAIN, keys.get("domain"), host) : null;
    }

    private record Receives(int entries, int size) {
        static Receives of(Keys keys, Scope scope) {
            Receives receives =
                    new Receives(keys.integer("entries", 64, 1, MAX_BUFFERS), keys.integer("size", 2048, 1, 2 << 20));
            scope.reserve(keys.node(), (long) receives.entries * receives.size);
            return receives;
        }
    }

    private static final class DomainKind extends NicKind<TransportDomain> {
        DomainKind() {
            super("domains", "domain: ");
        }

        @Override
        protected Supplier<TransportDomain> check(Keys keys, ScenarioHost host, Scope scope) {
            return () -> host.nic().createTransportDomain();
        }
    }

    private static final class RmpKind extends NicKind<RawReceivePool> {
        RmpKind() {
            super("rmps", "rmp: entries size");
        }

        @Override
        protected Supplier<RawReceivePool> check(Keys keys, ScenarioHost host, Scope scope) {
            Receives receives = Receives.of(keys, scope);
            return () -> host.nic().createReceivePool(receives.entries(), receives.size());
        }
    }

    /** What SQs and RQs have in common: a ring, its record, and a CQ of their own. */
    private abstract static class QueueKind<T extends RawQueue> extends NicKind<T> {
        QueueKind(String section, String signature) {
            super(section, signature);
        }

        @Override
        protected boolean hasDefault() {
            return true;
        }

        @Override
        public List<String> parts() {
            return List.of("ring", "record", "cq");
        }

        @Override
        public Structure layout(Keys declaration, String part) {
            return switch (part) {
                case "cq" -> Cqe.layout();
                case "record" -> QpDoorbellRecord.layout();
                default -> name().equals("sq") ? ControlSegment.layout() : DataSegment.layout();
            };
        }

        static Site site(RawQueue queue, Ring ring, DoorbellRecord record, String part, ScenarioHost host) {
            return switch (part) {
                case "cq" -> Site.of(queue.cq().completionRing().ring());
                case "record" -> Site.of(host, record);
                default -> Site.of(ring);
            };
        }
    }

    private static final class SqKind extends QueueKind<RawSendQueue> {
        SqKind() {
            super("sqs", "sq: entries inline_mode reserved_lkey doorbell collapsed domain");
        }

        @Override
        protected Supplier<RawSendQueue> check(Keys keys, ScenarioHost host, Scope scope) {
            int entries = keys.powerOfTwo("entries", 256, 1, 1 << 15);
            scope.reserve(keys.node(), SEND_BUFFER + (long) entries * SqProducer.WQEBB);
            RawSendOptions options = new RawSendOptions()
                    .depth(entries)
                    .minInlineMode(
                            keys.has("inline_mode")
                                    ? FieldValues.named(keys.get("inline_mode"), InlineMode.enumeration())
                                    : InlineMode.NONE)
                    .reservedLkey(keys.flag("reserved_lkey", false))
                    .doorbell(QueuePairs.doorbell(keys));
            if (keys.flag("collapsed", false)) {
                options.cq(new CqOptions(1).collapsed(true));
            }
            Declared<TransportDomain> domain = domain(keys, host, scope);
            return () -> host.nic().createSendQueue(domain == null ? options : options.domain(domain.get()));
        }

        @Override
        public Site site(RawSendQueue queue, String part, ScenarioHost host) {
            return site(queue, queue.sendRing().ring(), queue.sendRing().record(), part, host);
        }
    }

    private static final class RqKind extends QueueKind<RawReceiveQueue> {
        RqKind() {
            super(
                    "rqs",
                    "rq: entries size pieces linked stride two_byte_shift rmp strip_vlan scatter_fcs "
                            + "reserved_lkey refill compress counters");
        }

        @Override
        protected Supplier<RawReceiveQueue> check(Keys keys, ScenarioHost host, Scope scope) {
            if (keys.has("rmp")) {
                keys.refuse("can't stand beside 'rmp'", "entries", "size", "pieces", "linked", "stride", "refill");
            }
            Receives receives = Receives.of(keys, scope);
            RawReceiveOptions options = new RawReceiveOptions()
                    .buffers(receives.entries(), receives.size())
                    .linked(keys.flag("linked", false))
                    .twoByteShift(keys.flag("two_byte_shift", false))
                    .stripVlan(keys.flag("strip_vlan", false))
                    .scatterFcs(keys.flag("scatter_fcs", false))
                    .reservedLkey(keys.flag("reserved_lkey", false))
                    .refill(keys.flag("refill", true));
            keys.ifGiven("pieces", Integer.MAX_VALUE, options::pieces);
            keys.ifGiven("stride", Integer.MAX_VALUE, options::striding);
            if (keys.has("compress")) {
                options.compress(FieldValues.named(keys.get("compress"), MiniCqeFormat.enumeration()));
            }
            Declared<RawReceivePool> rmp = keys.has("rmp") ? scope.own(RMP, keys.get("rmp"), host) : null;
            Declared<CounterSet> counters = scope.own(SharedQueues.COUNTERS, keys, "counters", host);
            return () -> {
                options.counterSet(counters.get());
                return host.nic().createReceiveQueue(rmp == null ? options : options.pool(rmp.get()));
            };
        }

        @Override
        public Site site(RawReceiveQueue queue, String part, ScenarioHost host) {
            return site(queue, queue.receiveRing().ring(), queue.receiveRing().record(), part, host);
        }
    }
}
