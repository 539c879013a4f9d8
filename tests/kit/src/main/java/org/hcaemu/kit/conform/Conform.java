package org.hcaemu.kit.conform;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.io.FileKind;
import org.hcaemu.io.PendingFile;
import org.hcaemu.io.ProgressLine;
import org.hcaemu.kit.bus.ModelDevice;
import org.hcaemu.kit.bus.QtestDevice;
import org.hcaemu.kit.bus.TestedDevice;
import org.hcaemu.kit.rules.Examiner;
import org.hcaemu.kit.rules.NumberedRule;
import org.hcaemu.kit.rules.Verdict;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code hcaemu conform}. */
@Command(
        name = "conform",
        sortOptions = false,
        description = "Hold an mlx5 device model to the catalogue of rules.",
        footer = "%nExit status: 0 if no rule fails, 1 if one does, 2 for bad usage.")
public final class Conform implements Callable<Integer> {
    private static final int SHRINKING_RUNS = 400;
    private static final int MAX_TRIES = 1_000_000;
    private static final int MAX_TIMEOUT = 86_400;
    private static final FileKind JUNIT_XML = new FileKind("a JUnit report", "(<\\?xml.*?>)?\\s*<testsuite");

    @Option(
            names = "--device",
            paramLabel = "COMMAND",
            description = "A shell command that speaks the qtest protocol on its standard input and output. Without"
                    + " it, the built-in model runs in this process.")
    private @Nullable String command;

    @Option(
            names = "--link",
            paramLabel = "LAYER",
            description = "That of the built-in model: ethernet (the default) or infiniband.")
    private LinkLayer link = LinkLayer.ETHERNET;

    @Option(
            names = "--seed",
            paramLabel = "N",
            converter = NumberConverter.class,
            description = "Decides the generated cases (default: ${DEFAULT-VALUE}).")
    private long seed;

    @Option(
            names = "--tries",
            paramLabel = "N",
            converter = NumberConverter.class,
            description = "Cases for each rule (default: ${DEFAULT-VALUE}).")
    private long tries = 25;

    @Option(
            names = "--only",
            paramLabel = "RULE",
            split = ",",
            description = "Rules such as CQ-2, or chapters such as CQ.")
    private List<String> only = new ArrayList<>();

    @Option(names = "--json", description = "Prints one JSON document in place of the text.")
    private boolean json;

    @Option(names = "--junit", paramLabel = "FILE", description = "Also writes JUnit XML.")
    private @Nullable Path junit;

    @Option(
            names = "--failures",
            paramLabel = "FOLDER",
            description = "Where each failure's scenario goes (default: ${DEFAULT-VALUE}).")
    private Path failures = Path.of("conform-failures");

    @Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            converter = NumberConverter.class,
            description = "How long the device may take over one reply (default: ${DEFAULT-VALUE}).")
    private long timeout = 30;

    @Option(names = "--list", description = "Prints the rules, and runs none.")
    private boolean list;

    @Option(names = "--markdown", description = "Prints docs/conformance.md, and runs no rule.")
    private boolean markdown;

    @Spec
    private @Nullable CommandSpec spec;

    private static String describe(Exception failure) {
        if (failure instanceof FileSystemException file && file.getReason() != null) {
            return "cannot write " + file.getMessage();
        }
        return failure instanceof IllegalArgumentException ? String.valueOf(failure.getMessage()) : failure.toString();
    }

    @Override
    public Integer call() {
        CommandLine line = Objects.requireNonNull(spec).commandLine();
        try {
            return run(line.getOut());
        } catch (IOException | IllegalArgumentException failure) {
            line.getErr().println("hcaemu: " + describe(failure));
            return CommandLine.ExitCode.USAGE;
        }
    }

    private int run(PrintWriter out) throws IOException {
        List<NumberedRule> rules = chosen();
        if (markdown) {
            out.print(CataloguePage.markdown());
        } else if (list) {
            rules.forEach(rule -> out.printf("%-9s%s%n", rule.id(), rule.holds().says()));
        } else {
            return examine(rules, out);
        }
        return 0;
    }

    private int examine(List<NumberedRule> rules, PrintWriter out) throws IOException {
        requireRange("--tries", tries, MAX_TRIES);
        requireRange("--timeout", timeout, MAX_TIMEOUT);
        if (junit != null) {
            PendingFile.check(junit, JUNIT_XML);
        }
        if (Files.exists(failures) && !Files.isDirectory(failures)) {
            throw new IllegalArgumentException("--failures " + failures + " is not a folder");
        }
        ConformanceReport report = new ConformanceReport(command == null ? "built-in model" : command, seed, tries);
        ProgressLine progress = ProgressLine.open();
        try (TestedDevice device = command == null
                ? new ModelDevice(AdapterConfig.defaults().withLink(link))
                : new QtestDevice(command, Duration.ofSeconds(timeout))) {
            Examiner examiner = new Examiner(device, seed, (int) tries, SHRINKING_RUNS);
            for (int i = 0; i < rules.size(); i++) {
                String status = "rule " + (i + 1) + " of " + rules.size() + ": " + rules.get(i);
                progress.show(() -> status);
                Verdict verdict = examiner.examine(rules.get(i));
                progress.erase();
                String line = report.add(
                        verdict,
                        verdict.result() == Verdict.Result.FAILED ? saveScenario(verdict, examiner.link()) : null);
                out.print(json ? "" : line);
                out.flush();
            }
        }
        out.println(json ? report.json() : report.summary());
        if (junit != null) {
            PendingFile.write(junit, JUNIT_XML, xml -> xml.write(report.junitXml()));
        }
        return report.count(Verdict.Result.FAILED) == 0 ? 0 : 1;
    }

    private List<NumberedRule> chosen() {
        List<NumberedRule> all = NumberedRule.catalogue();
        for (String name : only) {
            if (all.stream().noneMatch(rule -> isNamed(rule, name))) {
                throw new IllegalArgumentException(
                        "there is no rule or chapter '" + name + "'; --list prints the rules, and the chapters are "
                                + all.stream()
                                        .map(rule -> rule.chapter().id())
                                        .distinct()
                                        .collect(Collectors.joining(", ")));
            }
        }
        return all.stream()
                .filter(rule -> only.isEmpty() || only.stream().anyMatch(name -> isNamed(rule, name)))
                .toList();
    }

    private static boolean isNamed(NumberedRule rule, String name) {
        return rule.id().equalsIgnoreCase(name.strip()) || rule.chapter().id().equalsIgnoreCase(name.strip());
    }

    private Path saveScenario(Verdict verdict, LinkLayer link) throws IOException {
        Path file = Files.createDirectories(failures).resolve(verdict.rule().id() + ".yaml");
        PendingFile.write(
                file, FailureScenario.KIND, yaml -> yaml.write(FailureScenario.of(verdict, link, seed, tries)));
        return file;
    }

    private static void requireRange(String option, long value, long most) {
        if (value < 1 || value > most) {
            throw new IllegalArgumentException(option + " is from 1 to " + most + ", not " + value);
        }
    }
}
