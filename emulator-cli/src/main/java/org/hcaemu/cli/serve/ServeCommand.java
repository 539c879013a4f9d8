package org.hcaemu.cli.serve;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.cli.control.Tracing;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.report.EventLines;
import org.hcaemu.cli.report.Timeline;
import org.hcaemu.cli.run.ObservationOptions;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code hcaemu serve}. */
@Command(
        name = "serve",
        description = "Offer adapters to QEMU (vfio-user) or to a driver in any language (qtest).",
        sortOptions = false)
public final class ServeCommand implements Callable<Integer> {
    @Option(
            names = "--vfio-user",
            paramLabel = "SOCKET",
            description = "Present an adapter as a PCI device on this Unix socket. Repeat it for more on one switch.")
    List<Path> sockets = new ArrayList<>();

    @Option(
            names = "--qtest",
            paramLabel = "SOCKET|-",
            description = "Speak the qtest protocol on this Unix socket, or on standard input and output.")
    @Nullable
    String qtest;

    @Mixin
    SwitchOptions network = new SwitchOptions();

    @Option(
            names = "--manager",
            description = "On InfiniBand, run the built-in subnet manager, for guests that have none.")
    boolean manager;

    @Option(
            names = "--trace",
            paramLabel = "TOPIC",
            arity = "0..1",
            split = ",",
            fallbackValue = Tracing.USUAL_TOPICS,
            description = "Show events as they happen: of the topics " + Tracing.USUAL_TOPICS
                    + ", or of some of ${COMPLETION-CANDIDATES}.")
    List<Topic> topics = new ArrayList<>();

    @Option(
            names = "--detail",
            paramLabel = "LEVEL",
            description = "How much of each event --trace decodes: ${COMPLETION-CANDIDATES}. The default is FULL.")
    Timeline.Detail detail = Timeline.Detail.FULL;

    @Option(names = "--json", description = "Print the trace and the findings as JSON, one event a line.")
    boolean json;

    @Mixin
    ObservationOptions observation = new ObservationOptions();

    @Option(
            names = {"-q", "--quiet"},
            description = "Don't print QEMU's arguments, or that guests come and go.")
    boolean quiet;

    @Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    @Override
    public Integer call() {
        CommandLine command = Objects.requireNonNull(spec).commandLine();
        quiet |= json;
        if (manager && network.link != LinkLayer.INFINIBAND) {
            throw new BadInput("--manager needs --link infiniband");
        }
        if (qtest != null) {
            if (!sockets.isEmpty() || !network.attachments.isEmpty() || network.loss != null) {
                throw new BadInput("--qtest runs in virtual time, so it takes no --vfio-user, --attach or --loss");
            }
            if (network.faults != null || !network.controlSockets.isEmpty()) {
                throw new BadInput(
                        "--faults and --control need --vfio-user; in virtual time, a scenario takes their steps");
            }
            return new QtestService(this, command.getOut(), command.getErr()).serve(qtest);
        }
        if (sockets.isEmpty() && network.attachments.isEmpty()) {
            throw new BadInput("serve needs --vfio-user SOCKET or --qtest SOCKET|-");
        }
        if (!System.getProperty("os.name").equals("Linux")) {
            throw new BadInput("--vfio-user and --attach need Linux");
        }
        return new VfioService(this, command.getOut(), command.getErr()).serve();
    }

    long seed() {
        return observation.seed(0);
    }

    AdapterConfig config(int index) {
        return network.config(index, observation);
    }

    Tracing startTimeline(Trace trace, PrintWriter out) {
        if (!json) {
            return new Tracing(trace, out, topics, detail);
        }
        Set<Topic> shown = EnumSet.of(Topic.MISUSE);
        shown.addAll(topics.isEmpty() ? Tracing.usualTopics() : topics);
        return new Tracing(trace, shown, detail, level -> new EventLines(out));
    }
}
