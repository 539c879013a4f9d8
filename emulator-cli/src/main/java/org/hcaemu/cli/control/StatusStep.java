package org.hcaemu.cli.control;

import java.io.StringWriter;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.hcaemu.cli.report.JsonForm;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.device.AdapterStatus;

/** The step {@code status}: each adapter's QPs, CQs and faults, as text or JSON. */
final class StatusStep implements Family {
    private static final int JSON_VERSION = 1;

    private record HostStatus(
            String host,
            boolean linkUp,
            String subnet,
            String health,
            List<String> faults,
            List<AdapterStatus.Qp> qps,
            List<AdapterStatus.Dct> dcts,
            List<AdapterStatus.Cq> cqs) {}

    private record Report(int version, List<HostStatus> hosts) {}

    private final StringWriter out;

    StatusStep(StringWriter out) {
        this.out = out;
    }

    @Override
    public List<String> signatures() {
        return List.of("status: host json");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        List<ScenarioHost> hosts = keys.optional("host").isEmpty()
                ? List.copyOf(scope.hosts())
                : keys.get("host").items().stream().map(scope::host).toList();
        boolean json = keys.flag("json", false);
        return () -> {
            List<HostStatus> all = hosts.stream().map(StatusStep::statusOf).toList();
            if (json) {
                out.write(JsonForm.of(new Report(JSON_VERSION, all)) + "\n");
            } else {
                all.forEach(this::print);
            }
        };
    }

    private static HostStatus statusOf(ScenarioHost host) {
        AdapterStatus adapter = host.adapter().status();
        List<String> faults = Stream.concat(
                        host.link().conditions().stream().map(fault -> "link: " + fault), adapter.faults().stream())
                .toList();
        return new HostStatus(
                host.name(),
                host.link().isUp(),
                adapter.subnet(),
                adapter.health(),
                faults,
                adapter.qps(),
                adapter.dcts(),
                adapter.cqs());
    }

    private void print(HostStatus host) {
        String port = host.subnet().isEmpty() ? "" : ", port " + host.subnet();
        line("%s: link %s%s, firmware %s", host.host(), host.linkUp() ? "up" : "down", port, host.health());
        host.faults().forEach(fault -> line("  fault: %s", fault));
        if (!host.qps().isEmpty()) {
            String row = "  %-9s %-8s %-5s %-9s %9s %9s %9s %5s %6s %8s  %s";
            line(
                    row,
                    "QP",
                    "type",
                    "state",
                    "peer",
                    "send PSN",
                    "acked PSN",
                    "recv PSN",
                    "WQEs",
                    "WQEBBs",
                    "receives",
                    "waits for");
            for (AdapterStatus.Qp qp : host.qps()) {
                line(
                        row,
                        hex(qp.qpn()),
                        qp.type(),
                        qp.state(),
                        hex(qp.remoteQpn()),
                        qp.nextSendPsn(),
                        qp.lastAckedPsn(),
                        qp.nextReceivePsn(),
                        qp.wqesInFlight(),
                        qp.wqebbsOutstanding(),
                        qp.receivesPosted(),
                        qp.waitsFor());
            }
        }
        host.dcts()
                .forEach(dct ->
                        line("  DCT %s: %s, %d open connection(s)", hex(dct.dctn()), dct.state(), dct.connections()));
        if (!host.cqs().isEmpty()) {
            String row = "  %-9s %-14s %9s %9s %9s  %s";
            line(row, "CQ", "status", "entries", "producer", "consumer", "armed");
            for (AdapterStatus.Cq cq : host.cqs()) {
                line(
                        row,
                        hex(cq.cqn()),
                        cq.status(),
                        cq.entries(),
                        cq.producerCounter(),
                        cq.consumerCounter(),
                        cq.arming());
            }
        }
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void line(String format, Object... values) {
        out.write(String.format(Locale.ROOT, format, values).stripTrailing() + "\n");
    }

    private static String hex(int number) {
        return "0x" + Integer.toHexString(number);
    }
}
