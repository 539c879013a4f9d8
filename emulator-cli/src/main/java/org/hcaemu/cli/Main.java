package org.hcaemu.cli;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.hcaemu.cli.decode.DecodeCommand;
import org.hcaemu.cli.decode.EncodeCommand;
import org.hcaemu.cli.layout.LayoutCommand;
import org.hcaemu.cli.run.RunCommand;
import org.hcaemu.cli.serve.ServeCommand;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The entry point. */
@Command(
        name = "hcaemu",
        description = "A bit-exact emulator of an mlx5-style (ConnectX) RDMA adapter.",
        synopsisSubcommandLabel = "COMMAND",
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            "0:Success.",
            "1:The run worked and found something: a failed expectation, or misuse under --strict.",
            "2:Bad usage or input."
        })
public final class Main implements Callable<Integer> {
    static final List<String> SUBCOMMANDS =
            List.of("run", "serve", "decode", "encode", "layout", "completion", "man", "rehearse");

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = CommandLine.ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    @Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    private Main() {}

    public static void main(String[] args) {
        System.setProperty("picocli.converters.excludes", "java.sql.*"); // loading that module takes time

        PrintWriter out = new PrintWriter(new StandardOutput(), true, StandardCharsets.UTF_8);
        PrintWriter err = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
        int status;
        try {
            // Reading a subcommand's annotations is most of the start-up time, so only the one in use is read.
            boolean one = args.length > 0 && SUBCOMMANDS.contains(args[0]);
            status = commandLine(one ? List.of(args[0]) : SUBCOMMANDS)
                    .setOut(out)
                    .setErr(err)
                    .execute(args);
            out.flush();
        } catch (RuntimeException | Error failure) {
            status = Failures.report(failure, err);
        }
        System.exit(status);
    }

    /** The command, ready to execute. Subcommands write through its out and err. */
    public static CommandLine commandLine() {
        return commandLine(SUBCOMMANDS);
    }

    private static CommandLine commandLine(List<String> subcommands) {
        CommandLine root = new CommandLine(new Main());
        String version = Main.class.getPackage().getImplementationVersion();
        root.getCommandSpec().version("hcaemu " + (version == null ? "(not packaged)" : version));
        for (String name : subcommands) {
            root.addSubcommand(name, subcommand(name));
        }
        Failures failures = new Failures();
        return root.setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setUsageHelpWidth(100)
                .setParameterExceptionHandler(failures)
                .setExecutionExceptionHandler(failures);
    }

    private static Class<?> subcommand(String name) {
        return switch (name) {
            case "run" -> RunCommand.class;
            case "serve" -> ServeCommand.class;
            case "decode" -> DecodeCommand.class;
            case "encode" -> EncodeCommand.class;
            case "layout" -> LayoutCommand.class;
            case "completion" -> CompletionCommand.class;
            case "man" -> ManCommand.class;
            case "rehearse" -> RehearseCommand.class;
            default -> throw new IllegalArgumentException(name);
        };
    }

    @Override
    public Integer call() {
        CommandLine command = Objects.requireNonNull(spec).commandLine();
        command.usage(command.getErr());
        return ExitStatus.BAD_INPUT;
    }
}
