package org.hcaemu.cli;

import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.Callable;
import org.hcaemu.cli.control.ControlCommand;
import org.hcaemu.cli.decode.DecodeCommand;
import org.hcaemu.cli.decode.EncodeCommand;
import org.hcaemu.cli.exec.ExecCommand;
import org.hcaemu.cli.guest.GuestCommand;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.layout.LayoutCommand;
import org.hcaemu.cli.run.RunCommand;
import org.hcaemu.cli.serve.ServeCommand;
import org.hcaemu.io.EscapingWriter;
import org.hcaemu.kit.conform.Conform;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The entry point. Its model is built without annotations, for the sake of {@link DecodeCommand}'s start-up time. */
public final class Main implements Callable<Integer> {
    static final List<String> SUBCOMMANDS = List.of(
            "run",
            "exec",
            "serve",
            "guest",
            "control",
            "decode",
            "encode",
            "layout",
            "conform",
            "completion",
            "man",
            "rehearse");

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
                        "2:Bad usage or input.",
                        "70:A fault in hcaemu. HCAEMU_DEBUG=1 prints the stack trace to report.",
                        "141:The reader of standard output has gone, as with head."));
    }

    public static void main(String[] args) {
        System.setProperty("picocli.converters.excludes", "java.sql.*"); // loading that module takes time

        StandardOutput standardOutput = new StandardOutput();
        PrintWriter out = EscapingWriter.onto(standardOutput);
        PrintWriter err = EscapingWriter.onto(System.err);
        int status;
        try {
            // Reading a subcommand's annotations is most of the start-up time, so only the one in use is read.
            boolean one = args.length > 0 && SUBCOMMANDS.contains(args[0]);
            status = commandLine(one ? List.of(args[0]) : SUBCOMMANDS)
                    .setOut(out)
                    .setErr(err)
                    .setExecutionStrategy(parsed -> execute(parsed, standardOutput, err))
                    .execute(args);
            out.flush();
        } catch (RuntimeException | Error failure) {
            status = Failures.report(failure, err);
        }
        err.flush();
        System.exit(status);
    }

    /** Help is printed here, as it may be in colour, and as Picocli would answer a failed write with a stack trace. */
    private static int execute(CommandLine.ParseResult parsed, StandardOutput standardOutput, PrintWriter err) {
        try {
            for (CommandLine command : parsed.asCommandLineList()) {
                if (command.isUsageHelpRequested()) {
                    command.usage(new PrintWriter(standardOutput, true, StandardCharsets.UTF_8));
                    return ExitStatus.SUCCESS;
                }
            }
            return new CommandLine.RunLast().execute(parsed);
        } catch (StandardOutput.Failure failure) {
            return Failures.report(failure, err);
        }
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
            case "exec" -> ExecCommand.class;
            case "serve" -> ServeCommand.class;
            case "guest" -> GuestCommand.class;
            case "control" -> ControlCommand.class;
            case "decode" -> DecodeCommand.model();
            case "encode" -> EncodeCommand.class;
            case "layout" -> LayoutCommand.class;
            case "conform" -> Conform.class;
            case "completion" -> CompletionCommand.class;
            case "man" -> ManCommand.class;
            case "rehearse" -> RehearseCommand.class;
            default -> throw new IllegalArgumentException(name);
        };
    }

    @Override
    public Integer call() {
        CommandLine command = spec.commandLine();
        command.usage(command.getErr(), CommandLine.Help.Ansi.OFF);
        return ExitStatus.BAD_INPUT;
    }
}
