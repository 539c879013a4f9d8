package org.hcaemu.cli.run;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.io.OutputFile;
import org.hcaemu.cli.report.RunFailed;
import org.hcaemu.cli.report.Timeline;
import org.hcaemu.cli.scenario.RunObserver;
import org.hcaemu.cli.scenario.Scenario;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.steps.Families;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.io.ProgressLine;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.misuse.Finding;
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
    private static final Path STANDARD_INPUT = Path.of("/dev/stdin");
    private static final Path STANDARD_OUTPUT = Path.of("/dev/stdout");
    private static final Path NOWHERE = Path.of("/dev/null");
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
        for (Path input : scenario.files()) {
            protect(input, "the scenario reads it");
        }
        if ((json || !quiet) && !OutputFile.isSame(STANDARD_OUTPUT, NOWHERE)) {
            protect(STANDARD_OUTPUT, "the " + (json ? "JSON" : "timeline") + " goes there");
        }
        Set<Topic> topics = topics(scenario);
        Set<AwkwardMode> awkward = observationOptions.awkward();
        long seed = observationOptions.seed(scenario.seed());
        Testbed testbed = new Testbed(seed, scenario.link());
        RunReport report =
                json ? new JsonReport(command.getOut(), file, seed) : new TextReport(command.getOut(), detail, quiet);
        if (!quiet) {
            new TopicFilter(topics, scenario, report).subscribeTo(testbed.trace());
        }
        Observation observation = observationOptions.start(testbed.trace(), scenario.title());
        observation.allow(scenario.allowed());

        observation.guardFiles(command.getErr(), Duration.ZERO);
        try {
            return perform(scenario, testbed, awkward, observation, report);
        } finally {
            // A file that can't be written must not cut the report short.
            observation.completeFiles();
        }
    }

    private int perform(
            Scenario scenario, Testbed testbed, Set<AwkwardMode> awkward, Observation observation, RunReport report) {
        CommandLine command = Objects.requireNonNull(spec).commandLine();
        StepFailure failure = null;
        try (Watch watch = new Watch(scenario, testbed, observation)) {
            scenario.run(testbed, awkward, watch);
        } catch (StepFailure e) {
            failure = e;
        }
        int status = observation.verdict();
        if (failure != null) {
            testbed.trace().emit(new RunFailed(String.valueOf(failure.place()), String.valueOf(failure.getMessage())));
        } else if (status != ExitStatus.SUCCESS) {
            String first = observation.findings().get(0).finding().summary();
            testbed.trace().emit(new RunFailed("", "--strict allows no finding. The first is " + first));
        }
        report.end(new RunReport.Outcome(
                failure, observation.findings(), status, scenario.stepsStarted(), testbed.nanoTime()));
        if (quiet && !json) {
            for (Observation.CountedFinding counted : observation.findings()) {
                command.getErr()
                        .println(counted.finding().host() + ": "
                                + counted.finding().summary() + counted.times());
            }
        }
        if (failure != null) {
            command.getErr().println("hcaemu: " + failure.place() + ": " + failure.getMessage());
        }
        return failure == null ? status : failure.status();
    }

    private Scenario read() {
        try {
            if (file.equals("-")) {
                protect(STANDARD_INPUT, "it is the scenario");
                return Scenario.read("standard input", System.in, Path.of(""), Families.VOCABULARY);
            }
            Path path = Path.of(file);
            protect(path, "it is the scenario");
            try (InputStream in = Files.newInputStream(path)) {
                return Scenario.read(file, in, path.resolveSibling(""), Families.VOCABULARY);
            }
        } catch (IOException e) {
            throw BadInput.of("cannot read " + file, e);
        } catch (InvalidPathException e) {
            throw new BadInput("cannot read " + file + ": " + e.getReason(), e);
        }
    }

    /** Refuses an output that would replace this file. */
    private void protect(Path taken, String reason) {
        for (Path output : observationOptions.outputs()) {
            if (OutputFile.isSame(output, taken)) {
                throw new BadInput("cannot write " + output + ": " + reason);
            }
        }
    }

    private Set<Topic> topics(Scenario scenario) {
        if (!show.isEmpty()) {
            return YamlNode.choices("topic", YamlNode.option("--show", show), Topic.values());
        }
        Set<Topic> asked = scenario.topics();
        return asked != null ? asked : json ? EnumSet.allOf(Topic.class) : TIMELINE_TOPICS;
    }

    /** Looks after a run while it lasts: its hosts and its progress line. */
    private final class Watch implements RunObserver, AutoCloseable {
        private final Scenario scenario;
        private final Testbed testbed;
        private final Observation observation;
        private final @Nullable ProgressLine progress;

        Watch(Scenario scenario, Testbed testbed, Observation observation) {
            this.scenario = scenario;
            this.testbed = testbed;
            this.observation = observation;
            // A timeline that scrolls by is progress enough, and would be torn by the line.
            progress = quiet || !ProgressLine.isTerminal(1) ? ProgressLine.open() : null;
        }

        @Override
        public void onHost(Host host) {
            observation.watch(host.name(), host.memory(), false);
            observation.watch(host.link());
        }

        @Override
        public boolean checksMisuse() {
            return !observationOptions.noCheck;
        }

        @Override
        public void excuse(Finding finding) {
            observation.excuse(finding);
        }

        @Override
        public void onProgress() {
            if (progress != null) {
                progress.show(this::progressText);
            }
        }

        private String progressText() {
            long step = scenario.stepsStarted();
            long steps = scenario.totalSteps();
            return "step " + step + " of " + steps + " (" + 100 * step / Math.max(1, steps) + "%), virtual time "
                    + Timeline.time(testbed.nanoTime());
        }

        @Override
        public void close() {
            if (progress != null) {
                progress.close();
            }
        }
    }
}
