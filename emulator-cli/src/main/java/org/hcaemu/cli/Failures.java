package org.hcaemu.cli;

import java.io.PrintWriter;
import java.util.Set;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.io.NearestWord;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns whatever ends a command early into a message and an exit status. */
final class Failures implements CommandLine.IParameterExceptionHandler, CommandLine.IExecutionExceptionHandler {
    @Override
    public int handleParseException(ParameterException exception, String[] args) {
        CommandLine command = exception.getCommandLine();
        PrintWriter err = command.getErr();
        err.println("hcaemu: " + describe(exception));
        err.println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitStatus.BAD_INPUT;
    }

    private static String describe(ParameterException exception) {
        if (exception instanceof UnmatchedArgumentException unmatched
                && !unmatched.getUnmatched().isEmpty()) {
            String word = unmatched.getUnmatched().get(0);
            CommandLine command = exception.getCommandLine();
            if (unmatched.isUnknownOption()) {
                Set<String> options = command.getCommandSpec().optionsMap().keySet();
                return "unknown option '" + word + "'" + NearestWord.hint(word.split("=", 2)[0], options);
            }
            return command.getParent() == null
                    ? "unknown command '" + word + "'" + NearestWord.hint(word, Main.SUBCOMMANDS)
                    : "unexpected argument '" + word + "'";
        }
        return String.valueOf(exception.getMessage());
    }

    @Override
    public int handleExecutionException(Exception exception, CommandLine command, CommandLine.ParseResult parsed) {
        return report(exception, command.getErr());
    }

    static int report(Throwable failure, PrintWriter err) {
        if (failure instanceof BadInput bad) {
            bad.messages().forEach(message -> err.println("hcaemu: " + message));
            return ExitStatus.BAD_INPUT;
        }
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (String.valueOf(cause.getMessage()).equals("Broken pipe")) {
                return ExitStatus.CLOSED_PIPE;
            }
            if (cause instanceof StandardOutput.Failure) {
                err.println("hcaemu: cannot write to standard output: " + cause.getMessage());
                return ExitStatus.BAD_INPUT;
            }
        }
        if (failure instanceof OutOfMemoryError) {
            err.println("hcaemu: out of memory; allow more with JAVA_TOOL_OPTIONS=-Xmx8g, or ask for less");
            return ExitStatus.BAD_INPUT;
        }
        err.println("hcaemu: internal error: " + failure);
        if (System.getenv("HCAEMU_DEBUG") == null) {
            err.println("This is a fault in hcaemu. Run it again with HCAEMU_DEBUG=1 for a stack trace to report.");
        } else {
            failure.printStackTrace(err);
            err.flush();
        }
        return ExitStatus.INTERNAL_ERROR;
    }
}
