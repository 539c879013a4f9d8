package org.hcaemu.cli.run;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.agrona.concurrent.SystemNanoClock;
import org.hcaemu.cli.BadInput;
import org.hcaemu.cli.ExitStatus;
import org.hcaemu.cli.report.Timeline;
import org.hcaemu.cli.scenario.Scenario;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.Topic;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code hcaemu run}. */
@Command(name = "run", description = "Run a scenario, and show what the adapters do.", sortOptions = false)
public final class RunCommand implements Callable<Integer> {
    private static final Set<Topic> TIMELINE_TOPICS =
            EnumSet.complementOf(EnumSet.of(Topic.COMMAND, Topic.PAYLOAD, Topic.PACKET));

    @Parameters(paramLabel = "SCENARIO", description = "A YAML file, or - for standard input.")
    String file = "";

    @Option(
            names = "--show",
            paramLabel = "TOPIC",
            split = ",",
            description = "Show these topics: all, none, command, state, doorbell, wqe, payload, cqe, interrupt, "
                    + "packet, fault, service.")
    List<String> show = new ArrayList<>();

    @Option(
            names = "--detail",
            paramLabel = "LEVEL",
            description = "Which structures are decoded: brief (none), normal (WQEs, CQEs, errors), full (all).")
    Timeline.Detail detail = Timeline.Detail.NORMAL;

    @Option(names = "--json", description = "Print one JSON document in place of the timeline.")
    boolean json;

    @Option(
            names = {"-q", "--quiet"},
            description = "Leave out the events. Only what is wrong is printed.")
    boolean quiet;

    @Mixin
    ObservationOptions observationOptions = new ObservationOptions();

    @Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    @Override
    public Integer call() {
        CommandLine command = Objects.requireNonNull(spec).commandLine();
        Scenario scenario = read();
        Set<Topic> topics = topics(scenario);
        long seed = observationOptions.seed(scenario.seed());
        Testbed testbed = new Testbed(seed);
        Observation observation = observationOptions.start(testbed.trace());
        RunReport report =
                json ? new JsonReport(command.getOut(), file, seed) : new TextReport(command.getOut(), detail, quiet);
        if (!quiet) {
            new TopicFilter(topics, scenario, report).subscribeTo(testbed.trace());
        }
        StepFailure failure;
        int status;
        try {
            failure = run(scenario, testbed, command.getErr());
        } finally {
            status = observation.finish();
        }
        report.end(new RunReport.Outcome(failure, status, scenario.stepsStarted(), testbed.nanoTime()));
        if (failure != null) {
            command.getErr().println("hcaemu: " + failure.place() + ": " + failure.getMessage());
        }
        return failure == null ? status : ExitStatus.FOUND;
    }

    private Scenario read() {
        try {
            if (file.equals("-")) {
                return Scenario.read("standard input", System.in, Path.of(""));
            }
            Path path = Path.of(file);
            try (InputStream in = Files.newInputStream(path)) {
                return Scenario.read(file, in, path.resolveSibling(""));
            }
        } catch (IOException e) {
            throw BadInput.of("cannot read " + file, e);
        } catch (InvalidPathException e) {
            throw new BadInput("cannot read " + file + ": " + e.getReason(), e);
        }
    }

    private Set<Topic> topics(Scenario scenario) {
        if (!show.isEmpty()) {
            return Scenario.topics(
                    show.stream().map(word -> YamlNode.option("--show", word)).toList());
        }
        Set<Topic> asked = scenario.topics();
        return asked != null ? asked : json ? EnumSet.allOf(Topic.class) : TIMELINE_TOPICS;
    }

    private @Nullable StepFailure run(Scenario scenario, Testbed testbed, PrintWriter err) {
        // A timeline that scrolls by is progress enough, and would be torn by the line.
        boolean shown = ProgressLine.isTerminal(2) && (quiet || !ProgressLine.isTerminal(1));
        try (ProgressLine progress = new ProgressLine(err, SystemNanoClock.INSTANCE)) {
            scenario.run(testbed, host -> {}, config -> config, () -> {
                if (shown) {
                    progress.update(scenario.stepsStarted(), scenario.totalSteps(), testbed.nanoTime());
                }
            });
            return null;
        } catch (StepFailure failure) {
            return failure;
        }
    }
}
