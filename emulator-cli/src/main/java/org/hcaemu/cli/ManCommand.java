package org.hcaemu.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.NearestWord;
import org.hcaemu.cli.io.OutputFile;
import org.hcaemu.io.FileKind;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code hcaemu man}: Picocli's model of the commands as roff, which man reads without a converter. */
@Command(
        name = "man",
        description = "Print a manual page, or write all of them.",
        footer = {"%nExamples:", "  hcaemu man decode | man -l -", "  hcaemu man --output ~/.local/share/man/man1"})
final class ManCommand implements Runnable {
    private static final FileKind PAGE = new FileKind("a manual page", "\\.TH ");

    @Parameters(arity = "0..1", paramLabel = "COMMAND", description = "The subcommand. Default: hcaemu itself.")
    @Nullable
    String name;

    @Option(
            names = "--output",
            paramLabel = "FOLDER",
            description = "Write hcaemu.1 and a page for each subcommand there.")
    @Nullable
    Path folder;

    @Spec
    @Nullable
    CommandSpec spec;

    @Override
    public void run() {
        CommandLine root = Main.commandLine();
        Map<String, CommandLine> subcommands = root.getSubcommands();
        CommandLine command = name == null ? root : subcommands.get(name);
        if (command == null) {
            throw new BadInput(
                    "unknown command '" + name + "'" + NearestWord.hint(String.valueOf(name), subcommands.keySet()));
        }
        if (folder == null) {
            PrintWriter out = Objects.requireNonNull(spec).commandLine().getOut();
            out.print(page(command));
            out.flush();
            return;
        }
        try {
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw BadInput.of("cannot make the folder " + folder, e);
        }
        for (CommandLine each :
                Stream.concat(Stream.of(command), visibleUnder(command)).toList()) {
            OutputFile.write(folder.resolve(titleOf(each) + ".1"), PAGE, out -> out.write(page(each)));
        }
    }

    private static Stream<CommandLine> visibleUnder(CommandLine command) {
        return command.getSubcommands().values().stream()
                .filter(each -> !each.getCommandSpec().usageMessage().hidden());
    }

    private static String titleOf(CommandLine command) {
        return command.getCommandSpec().qualifiedName("-");
    }

    private static String page(CommandLine command) {
        CommandSpec model = command.getCommandSpec();
        CommandLine.Help help =
                new CommandLine.Help(model, CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF));
        StringBuilder page = new StringBuilder(".TH " + titleOf(command).toUpperCase(Locale.ROOT) + " 1\n.SH NAME\n")
                .append(escape(titleOf(command)).strip() + " \\- "
                        + escape(model.usageMessage().description()))
                .append(".SH SYNOPSIS\n.nf\n" + escape(help.synopsis(0)) + ".fi\n.SH OPTIONS\n");
        for (ArgSpec argument : model.args()) {
            String label = argument.arity().max() == 0 ? "" : argument.paramLabel();
            String names =
                    argument instanceof OptionSpec option ? String.join(", ", option.names()) + " " + label : label;
            page.append(argument.hidden() ? "" : item(names, argument.description()));
        }
        page.append(command.getSubcommands().isEmpty() ? "" : ".SH COMMANDS\n");
        visibleUnder(command)
                .forEach(each -> page.append(item(
                        titleOf(each) + "(1)",
                        each.getCommandSpec().usageMessage().description())));
        String footer = help.footer().replaceFirst("^\\s*Examples?:\n", "");
        page.append(footer.isBlank() ? "" : ".SH EXAMPLES\n.nf\n" + escape(footer.stripIndent()) + ".fi\n");
        page.append(".SH EXIT STATUS\n");
        model.root().usageMessage().exitCodeList().forEach((status, meaning) -> page.append(item(status, meaning)));
        return page.toString();
    }

    private static String item(String term, String... description) {
        return ".TP\n\\fB" + escape(term).strip() + "\\fR\n" + escape(description);
    }

    private static String escape(String... lines) {
        String text =
                String.join("\n", lines).stripTrailing().replace("\\", "\\e").replace("-", "\\-");
        return text.replaceAll("(?m)^[.']", "\\\\&$0") + "\n";
    }
}
