package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.Supplier;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Site;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.host.driver.RqProducer;
import org.hcaemu.host.verbs.CounterSet;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.SharedReceiveQueue;
import org.hcaemu.host.verbs.XrcDomain;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.qp.QueryQCounterOut;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.NextSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;

/** What QPs can share: SRQs, XRC domains and sets of counters. */
public final class SharedQueues implements Family {
    static final Kind<SharedReceiveQueue> SRQ = new SrqKind();
    static final Kind<XrcDomain> XRCD =
            new NumberedKind<>("xrcds", "xrcd", RdmaDevice::allocateXrcDomain, XrcDomain::number);
    static final Kind<CounterSet> COUNTERS = new CountersKind();

    static final int MAX_PIECES = 32;

    private static final int DEFAULT_ENTRIES = 63;
    private static final int MAX_TAGS = 127;
    private static final int MAX_ENTRIES = 32_767;

    @Override
    public List<Kind<?>> kinds() {
        return List.of(XRCD, SRQ, COUNTERS);
    }

    @Override
    public List<String> signatures() {
        return List.of("arm_srq: srq limit");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        Declared<SharedReceiveQueue> srq = scope.find(SRQ, keys.get("srq"));
        int limit = (int) Quantities.number(keys.get("limit"), 0, MAX_ENTRIES);
        return () -> srq.get().armLimit(limit);
    }

    private static final class SrqKind extends Kind<SharedReceiveQueue> {
        SrqKind() {
            super("srqs", "srq: entries pieces pd xrcd cq tags", "number");
        }

        @Override
        protected Supplier<SharedReceiveQueue> check(Keys keys, ScenarioHost host, Scope scope) {
            int entries = keys.integer("entries", DEFAULT_ENTRIES, 1, MAX_ENTRIES);
            int pieces = keys.integer("pieces", 1, 1, MAX_PIECES - 1);
            scope.reserve(keys.node(), (entries + 1L) * (pieces + 1) * DataSegment.SIZE);
            Declared<ProtectionDomain> pd = scope.own(Buffers.PD, keys, "pd", host);
            if (keys.has("tags")) {
                ScenarioHost.requireLink(scope, LinkLayer.INFINIBAND, keys, "tags");
                keys.refuse("is not for an SRQ that matches tags", "xrcd", "pieces");
                int tags = keys.integer("tags", 0, 1, MAX_TAGS);
                Declared<CqEnd> cq = scope.own(CompletionQueues.CQ, keys, "cq", host);
                return () -> pd.get().createTagQueue(cq.get().own(), entries, tags);
            }
            if (!keys.has("xrcd")) {
                keys.refuse("is only for an SRQ with an 'xrcd' or 'tags'; others complete on their QPs' CQs", "cq");
                return () -> pd.get().createSrq(entries, pieces);
            }
            Declared<XrcDomain> xrcd = scope.own(XRCD, keys.get("xrcd"), host);
            Declared<CqEnd> cq = scope.own(CompletionQueues.CQ, keys, "cq", host);
            return () -> pd.get().createXrcSrq(xrcd.get(), cq.get().own(), entries, pieces);
        }

        @Override
        protected long property(SharedReceiveQueue srq, String property) {
            return srq.number();
        }

        @Override
        public List<String> parts() {
            return List.of("ring", "record");
        }

        @Override
        public Structure layout(Keys declaration, String part) {
            return part.equals("ring") ? NextSegment.layout() : QpDoorbellRecord.layout();
        }

        @Override
        public Site site(SharedReceiveQueue srq, String part, ScenarioHost host) {
            RqProducer ring = srq.receiveRing();
            return part.equals("ring") ? Site.of(ring.ring()) : Site.of(host, ring.record());
        }

        @Override
        public void destroy(SharedReceiveQueue srq) {
            srq.close();
        }
    }

    private static final class CountersKind extends NumberedKind<CounterSet> {
        CountersKind() {
            super("counter_sets", "counters", RdmaDevice::allocateCounterSet, CounterSet::number);
        }

        @Override
        public Structure context() {
            return QueryQCounterOut.layout();
        }

        @Override
        public Flyweight<?> query(CounterSet counters) {
            return counters.query();
        }
    }
}
