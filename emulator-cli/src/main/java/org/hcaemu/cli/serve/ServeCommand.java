package org.hcaemu.cli.serve;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.net.Attachment;
import org.hcaemu.cli.report.Timeline;
import org.hcaemu.cli.run.ObservationOptions;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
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
    /** A prime, so that every byte of an address has a say in its ordinal. */
    private static final int ORDINALS = 4093;

    /** What {@code --trace} shows unless told otherwise. */
    private static final String USUAL_TOPICS = "command,state,wqe,cqe,fault";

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

    @Option(
            names = "--attach",
            paramLabel = "PORT",
            description = "Join the switch to a network: " + Attachment.FORMS + ". May be repeated.")
    List<String> attachments = new ArrayList<>();

    @Option(
            names = "--loss",
            paramLabel = "PERCENT",
            description = "Lose this share of the frames that each adapter sends.")
    @Nullable
    String loss;

    @Option(
            names = "--mac",
            paramLabel = "ADDRESS",
            description = "The first adapter's MAC address; the others count up from it.")
    @Nullable
    String mac;

    @Option(
            names = "--trace",
            paramLabel = "TOPIC",
            arity = "0..1",
            split = ",",
            fallbackValue = USUAL_TOPICS,
            description = "Show events as they happen: of the topics " + USUAL_TOPICS
                    + ", or of some of ${COMPLETION-CANDIDATES}.")
    List<Topic> topics = new ArrayList<>();

    @Option(
            names = "--detail",
            paramLabel = "LEVEL",
            description = "How much of each event --trace decodes: ${COMPLETION-CANDIDATES}. The default is FULL.")
    Timeline.Detail detail = Timeline.Detail.FULL;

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
        if (qtest != null) {
            if (!sockets.isEmpty() || !attachments.isEmpty() || loss != null) {
                throw new BadInput(
                        "--qtest runs one adapter in virtual time, so it takes no --vfio-user, --attach or --loss");
            }
            return new QtestService(this, command.getOut(), command.getErr()).serve(qtest);
        }
        if (sockets.isEmpty() && attachments.isEmpty()) {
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

    /** Configures one adapter. The first has the given address, unless --mac says another. */
    AdapterConfig config(int index, long firstMac) {
        long first = mac == null ? firstMac : Quantities.unicastMac(YamlNode.option("--mac", mac));
        return AdapterConfig.defaults()
                .withMac(first + index)
                .withOrdinal(attachments.isEmpty() ? index : ordinalOf(first + index))
                .withSeed(seed() + index)
                .withAwkward(observation.awkward());
    }

    /** Servers that share a network know nothing of each other, but differ in their addresses. */
    private static int ordinalOf(long address) {
        return Math.floorMod(address - AdapterConfig.defaults().mac(), ORDINALS);
    }

    double lossProbability() {
        if (loss == null) {
            return 0;
        }
        String percent = loss.replace("%", "").strip();
        if (!percent.matches("100|\\d{1,2}(\\.\\d+)?")) {
            throw new BadInput("--loss takes a percentage from 0 to 100, not '" + loss + "'");
        }
        return Double.parseDouble(percent) / 100;
    }

    void startTimeline(Trace trace, PrintWriter out) {
        if (!topics.isEmpty()) {
            trace.subscribe(Set.copyOf(topics), new Timeline(out, detail));
        }
    }
}
