package org.hcaemu.cli;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Callable;
import org.hcaemu.cli.decode.DecodeCommand;
import org.hcaemu.cli.decode.EncodeCommand;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.layout.LayoutCommand;
import org.hcaemu.cli.run.RunCommand;
import org.hcaemu.cli.serve.ServeCommand;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The entry point. Its model is built without annotations, for the sake of {@link DecodeCommand}'s start-up time. */
public final class Main implements Callable<Integer> {
    static final List<String> SUBCOMMANDS =
            List.of("run", "serve", "decode", "encode", "layout", "completion", "man", "rehearse");

    private final CommandSpec spec = CommandSpec.wrapWithoutInspection(this).name("hcaemu");

    private Main() {
        String version = Main.class.getPackage().getImplementationVersion();
        spec.version("hcaemu " + (version == null ? "(not packaged)" : version))
                .addOption(OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .scopeType(CommandLine.ScopeType.INHERIT)
                        .description("Show this help.")
                        .build())
                .addOption(OptionSpec.builder("-V", "--version")
                        .versionHelp(true)
                        .description("Show the version.")
                        .build())
                .usageMessage()
                .description("A bit-exact emulator of an mlx5-style (ConnectX) RDMA adapter.")
                .synopsisSubcommandLabel("COMMAND")
                .exitCodeListHeading("%nExit status:%n")
                .exitCodeList(CommandLine.Model.UsageMessageSpec.keyValuesMap(
                        "0:Success.",
                        "1:The run worked and found something: a failed expectation, or misuse under --strict.",
                        "2:Bad usage or input."));
    }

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
        CommandLine root = new CommandLine(new Main().spec);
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

    private static Object subcommand(String name) {
        return switch (name) {
            case "run" -> RunCommand.class;
            case "serve" -> ServeCommand.class;
            case "decode" -> DecodeCommand.model();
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
        CommandLine command = spec.commandLine();
        command.usage(command.getErr());
        return ExitStatus.BAD_INPUT;
    }
}
