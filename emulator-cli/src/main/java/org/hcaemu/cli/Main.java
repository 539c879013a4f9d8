package org.hcaemu.cli;

import org.hcaemu.cli.run.RunCommand;
import org.hcaemu.cli.serve.ServeCommand;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point. */
@Command(
        name = "hcaemu",
        description = "A bit-exact emulator of an mlx5-style (ConnectX) RDMA adapter.",
        mixinStandardHelpOptions = true,
        scope = CommandLine.ScopeType.INHERIT,
        subcommands = {RunCommand.class, ServeCommand.class})
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    /** The command, ready to execute. Subcommands write through its out and err. */
    public static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((exception, command, parsed) -> {
                    if (!(exception instanceof BadInput)) {
                        throw exception;
                    }
                    command.getErr().println("hcaemu: " + exception.getMessage());
                    return ExitStatus.BAD_INPUT;
                });
    }
}
