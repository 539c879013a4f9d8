package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.Consumer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.host.DoorbellStyle;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.GidEntry;
import org.hcaemu.host.verbs.QpEndpoint;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.WorkQueues;
import org.hcaemu.subnet.Partitions;
import org.jspecify.annotations.Nullable;

/** A QP, and the attributes that its end of a connection has been given so far. */
final class QpEnd {
    /** For signatures. */
    static final String ATTRIBUTES = "mtu psn timeout retry_count rnr_retry min_rnr_timer max_rd_atomic "
            + "max_dest_rd_atomic access qkey roce vlan priority traffic_class flow_label hop_limit pkey_index sl grh";

    /** 7 would be for ever, and would bury a forgotten receive under thousands of retries. */
    private static final int DEFAULT_RNR_RETRY = 6;

    private static final int MAX_VLAN = 4094;
    private static final int MAX_READS_AND_ATOMICS = 16;

    final QueuePair qp;
    final DoorbellStyle doorbell;
    final ConnectionOptions options = new ConnectionOptions().rnrRetry(DEFAULT_RNR_RETRY);

    private final ScenarioHost host;
    private final List<CqEnd> cqs;
    private @Nullable HandOver handOver;
    private String roce = "v2_ipv4";
    private int vlan = GidEntry.NO_VLAN;

    QpEnd(QueuePair qp, DoorbellStyle doorbell, ScenarioHost host, List<CqEnd> cqs) {
        this.cqs = cqs;
        this.qp = qp;
        this.doorbell = doorbell;
        this.host = host;
    }

    /** Checks the {@link #ATTRIBUTES} among the keys, and returns what gives them to an end. */
    static Consumer<QpEnd> attributes(Keys keys, Scope scope) {
        ScenarioHost.requireLink(scope, LinkLayer.ETHERNET, keys, "roce", "vlan", "priority");
        ScenarioHost.requireLink(scope, LinkLayer.INFINIBAND, keys, "pkey_index", "sl", "grh");
        set(keys, new ConnectionOptions());
        String roce = roce(keys);
        int vlan = vlan(keys);
        return end -> {
            set(keys, end.options);
            end.roce = keys.has("roce") ? roce : end.roce;
            end.vlan = keys.has("vlan") ? vlan : end.vlan;
            end.options.sourceGid(source(end.host, end.roce, end.vlan));
        };
    }

    /** Sets the {@link #ATTRIBUTES} among the keys, but for those that choose the source address. */
    static void set(Keys keys, ConnectionOptions options) {
        for (String key : ATTRIBUTES.split(" ", -1)) {
            if (keys.has(key)) {
                set(key, keys, options);
            }
        }
    }

    private static void set(String key, Keys keys, ConnectionOptions options) {
        switch (key) {
            case "mtu" -> options.mtu(keys.powerOfTwo(key, 0, 256, 4096));
            case "psn" -> options.sendPsn(keys.integer(key, 0, 0, 0xff_ffff));
            case "timeout" -> options.timeout(keys.integer(key, 0, 0, 31));
            case "retry_count" -> options.retryCount(keys.integer(key, 0, 0, 7));
            case "rnr_retry" -> options.rnrRetry(keys.integer(key, 0, 0, 7));
            case "min_rnr_timer" -> options.minRnrTimer(keys.integer(key, 0, 0, 31));
            case "max_rd_atomic" -> options.maxRdAtomic(keys.powerOfTwo(key, 0, 1, MAX_READS_AND_ATOMICS));
            case "max_dest_rd_atomic" -> options.maxDestRdAtomic(keys.powerOfTwo(key, 0, 1, MAX_READS_AND_ATOMICS));
            case "access" -> options.access(Buffers.access(keys));
            case "qkey" -> options.qkey((int) keys.number(key, 0, 0, 0xffff_ffffL));
            case "priority" -> options.priority(keys.integer(key, 0, 0, 7));
            case "traffic_class" -> options.trafficClass(keys.integer(key, 0, 0, 0xff));
            case "flow_label" -> options.flowLabel(keys.integer(key, 0, 0, 0xf_ffff));
            case "hop_limit" -> options.hopLimit(keys.integer(key, 0, 0, 0xff));
            default -> setForInfiniband(key, keys, options);
        }
    }

    private static void setForInfiniband(String key, Keys keys, ConnectionOptions options) {
        switch (key) {
            case "pkey_index" -> options.pkeyIndex(keys.integer(key, 0, 0, Partitions.SIZE - 1));
            case "sl" -> options.serviceLevel(keys.integer(key, 0, 0, 15));
            case "grh" -> options.global(keys.flag(key, false));
            default -> {} // roce and vlan choose the source address
        }
    }

    static String roce(Keys keys) {
        return keys.choice("roce", "v2_ipv4", "v2_ipv6", "v1");
    }

    static int vlan(Keys keys) {
        return keys.integer("vlan", 0, 0, MAX_VLAN);
    }

    /** The index of such a GID of the host, which is added if need be. */
    static int source(ScenarioHost host, String roce, int vlan) {
        if (host.device().link() == LinkLayer.INFINIBAND) {
            return 0;
        }
        Gid gid = roce.equals("v2_ipv4")
                ? host.running().address()
                : Gid.linkLocal(host.device().mac());
        GidEntry.Version version = roce.equals("v1") ? GidEntry.Version.V1 : GidEntry.Version.V2;
        return host.device().gids().add(new GidEntry(gid, version, vlan));
    }

    /** Where requests are posted: on the QP, or on the lite context's view of it. */
    WorkQueues queues() {
        return handOver == null ? qp : handOver.queues();
    }

    void handOver() {
        handOver = HandOver.of(host.device(), qp, cqs);
    }

    /** The QP, out of a lite context's hands, so that it can be reset or destroyed. */
    QueuePair takenBack() {
        if (handOver != null) {
            handOver.end();
            handOver = null;
        }
        return qp;
    }

    QpEndpoint endpoint() {
        return qp.endpoint(options);
    }
}
