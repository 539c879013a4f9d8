package org.hcaemu.cli.layout;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.io.OutputFile;
import org.hcaemu.cli.report.Page;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.cq.Cqe;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code hcaemu layout}. */
@Command(
        name = "layout",
        description = "Draw a structure's bits, or list or search the structures.",
        footer = {
            "%nExamples:",
            "  hcaemu layout cqc                 the CQ context: diagram, fields and named values",
            "  hcaemu layout create_cq           a command's input and output",
            "  hcaemu layout rnr_retry           which structures have such a field",
            "  hcaemu layout cqe64 --format c    a C header of offsets and masks"
        })
public final class LayoutCommand implements Callable<Integer> {
    private enum Format {
        TEXT,
        JSON,
        MARKDOWN,
        SVG,
        C,
        RUST
    }

    @Parameters(
            arity = "0..1",
            paramLabel = "NAME",
            completionCandidates = LayoutNames.Candidates.class,
            description = "A structure, by its name here or in Linux; a command; or a word to search for.")
    @Nullable
    String name;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "text (the default), json, markdown, svg, c or rust.")
    @Nullable
    Format format;

    @Option(names = "--json", description = "The same as --format json.")
    boolean json;

    @Option(
            names = "--html",
            arity = "0..1",
            fallbackValue = "-",
            paramLabel = "FILE",
            description = "Write the atlas: all layouts on one page that works offline.")
    @Nullable
    Path html;

    @Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        PrintWriter out = Objects.requireNonNull(spec).commandLine().getOut();
        if ((json && format != null && format != Format.JSON) || (html != null && (json || format != null))) {
            throw new BadInput("give only one of --json, --format and --html");
        }
        if (html == null) {
            print(out);
        } else {
            writeAtlas(html, out);
        }
        out.flush();
        return ExitStatus.SUCCESS;
    }

    /** The option's file is optional, so the word in {@code --html cqe} may as well be the NAME. */
    private void writeAtlas(Path file, PrintWriter out) throws IOException {
        String word = file.toString();
        if (word.equals("-")) {
            Atlas.write(out, first());
        } else if (word.contains(".") || file.getParent() != null) {
            Structure first = first();
            OutputFile.write(file, Page.KIND, page -> Atlas.write(page, first));
        } else if (name == null && !LayoutNames.named(word).isEmpty()) {
            Atlas.write(out, LayoutNames.require(word));
        } else {
            throw new BadInput("--html takes a file such as " + word + ".html or ./" + word + ", not '" + word + "'");
        }
    }

    private Structure first() {
        return name == null ? Cqe.layout() : LayoutNames.require(name);
    }

    private void print(PrintWriter out) throws IOException {
        Format chosen = json ? Format.JSON : Objects.requireNonNullElse(format, Format.TEXT);
        List<Structure> structures = name == null ? Layouts.all() : LayoutNames.named(name);
        if (name != null && structures.isEmpty()) {
            Map<Structure, List<Field>> found = LayoutNames.search(name);
            if (found.isEmpty()) {
                throw LayoutNames.unknown(name);
            }
            structures = List.copyOf(found.keySet());
            if (chosen == Format.TEXT) {
                out.print(LayoutText.matches(found));
                return;
            }
        }
        List<Enumeration> enumerations = name == null ? Layouts.enumerations() : LayoutText.enumerations(structures);
        switch (chosen) {
            case TEXT -> out.print(name == null ? LayoutText.list(structures) : each(structures, LayoutText::describe));
            case JSON -> LayoutJson.write(structures, enumerations, name == null, out);
            case MARKDOWN -> out.print(each(structures, LayoutText::markdown));
            case SVG -> out.print(LayoutPicture.of(structures));
            case C -> out.print(LayoutHeader.of(structures, enumerations));
            case RUST -> out.print(LayoutRust.of(structures, enumerations));
        }
    }

    private static String each(List<Structure> structures, Function<Structure, String> form) {
        return structures.stream().map(form).collect(Collectors.joining("\n"));
    }
}
