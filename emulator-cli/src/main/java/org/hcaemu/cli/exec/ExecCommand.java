package org.hcaemu.cli.exec;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Stack;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hcaemu.cli.control.Tracing;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.report.Timeline;
import org.hcaemu.cli.run.ObservationOptions;
import org.hcaemu.cli.serve.SwitchOptions;
import org.hcaemu.exec.ExecServer;
import org.hcaemu.exec.launch.CannotLaunch;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.trace.Topic;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code hcaemu exec}. */
@Command(
        name = "exec",
        description = "Run a program, and all that it starts, with the adapters as mlx5_0, mlx5_1 and so on.",
        footer = "%nThe exit status is that of COMMAND. Under --strict, a finding turns 0 into 1.",
        sortOptions = false)
public final class ExecCommand implements Callable<Integer> {
    @Option(
            names = "--adapters",
            paramLabel = "N",
            description = "How many adapters there are on the switch. The default is 1.")
    int adapters = 1;

    @Option(
            names = "--address",
            paramLabel = "IPV4",
            description = "The first adapter's IP address; the others count up from it. The default is 127.0.0.1.")
    String address = "127.0.0.1";

    @Mixin
    SwitchOptions network = new SwitchOptions();

    @Option(
            names = "--trace",
            paramLabel = "TOPIC",
            arity = "0..1",
            split = ",",
            fallbackValue = Tracing.USUAL_TOPICS,
            preprocessor = TopicsOrCommand.class,
            description = "Show events on standard error: of the topics " + Tracing.USUAL_TOPICS
                    + ", or of some of ${COMPLETION-CANDIDATES}.")
    List<Topic> topics = new ArrayList<>();

    @Option(
            names = "--detail",
            paramLabel = "LEVEL",
            description = "How much of each event --trace decodes: ${COMPLETION-CANDIDATES}. The default is FULL.")
    Timeline.Detail detail = Timeline.Detail.FULL;

    @Mixin
    ObservationOptions observation = new ObservationOptions();

    @Parameters(
            paramLabel = "COMMAND",
            arity = "1..*",
            parameterConsumer = AllTheRest.class,
            description = "The program and its arguments. Options end here.")
    List<String> command = new ArrayList<>();

    @Spec
    @Nullable
    CommandSpec spec;

    /** Whatever follows the command's name is the command's. */
    static final class AllTheRest implements CommandLine.IParameterConsumer {
        @Override
        @SuppressWarnings("JdkObsolete") // Picocli's choice
        public void consumeParameters(Stack<String> words, ArgSpec parameter, CommandSpec model) {
            List<String> rest = new ArrayList<>(words);
            Collections.reverse(rest);
            words.clear();
            parameter.setValue(rest);
        }
    }

    /** In {@code --trace ./program}, the next word is the command. One that starts with a topic is a list of them. */
    static final class TopicsOrCommand implements CommandLine.IParameterPreprocessor {
        @Override
        @SuppressWarnings("JdkObsolete") // Picocli's choice
        public boolean preprocess(Stack<String> words, CommandSpec model, ArgSpec option, Map<String, Object> facts) {
            String first = words.isEmpty() ? "" : words.peek().split(",", 2)[0];
            boolean attached = "=".equals(facts.get("separator"));
            if (!attached
                    && Stream.of(Topic.values()).noneMatch(topic -> topic.name().equalsIgnoreCase(first))) {
                words.push(Tracing.USUAL_TOPICS);
            }
            return false;
        }
    }

    @Override
    public Integer call() {
        if (adapters < 1 || adapters > ExecServer.MOST_ADAPTERS) {
            throw new BadInput("--adapters takes 1 to " + ExecServer.MOST_ADAPTERS + ", not " + adapters);
        }
        try {
            return new ExecRun(this, Objects.requireNonNull(spec).commandLine().getErr()).run();
        } catch (CannotLaunch | Errno obstacle) {
            throw new BadInput(String.valueOf(obstacle.getMessage()), obstacle);
        }
    }

    /** The IP address of each adapter. */
    List<Gid> addresses() {
        try {
            Gid first = Gid.parse(address.strip());
            List<Gid> all = IntStream.range(0, adapters)
                    .mapToObj(i -> Gid.ipv4((int) first.low() + i))
                    .toList();
            if (first.isIpv4()
                    && all.stream()
                            .noneMatch(
                                    gid -> gid.isMulticast() || gid.equals(Gid.ipv4(0)) || gid.equals(Gid.ipv4(-1)))) {
                return all;
            }
        } catch (IllegalArgumentException noAddress) {
            throw badAddress();
        }
        throw badAddress();
    }

    private BadInput badAddress() {
        return new BadInput("--address takes a host's IPv4 address, such as 192.0.2.1, not '" + address + "'");
    }
}
