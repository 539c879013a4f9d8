package org.hcaemu.cli;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Spec;

/** {@code hcaemu completion}. */
@Command(
        name = "completion",
        description = "Print the completion script for bash and zsh.",
        footer = {"%nExample:", "  source <(hcaemu completion)"})
final class CompletionCommand implements Runnable {
    @Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    @Override
    public void run() {
        Objects.requireNonNull(spec)
                .commandLine()
                .getOut()
                .println(picocli.AutoComplete.bash("hcaemu", Main.commandLine()));
    }
}
