package org.hcaemu.cli.decode;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.hcaemu.cli.BadInput;
import org.hcaemu.cli.ExitStatus;
import org.hcaemu.cli.layout.LayoutNames;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code hcaemu decode}. */
@Command(
        name = "decode",
        description = "Explain a log's CQEs, WQEs, commands, health reports, PCI listings and frames.",
        footer = {
            "%nExamples:",
            "  dmesg | hcaemu decode",
            "  hcaemu decode job.log capture.pcap",
            "  hcaemu decode --as wqe_ctrl_seg 00000f0a 001dbb03 00000008 00000000"
        })
public final class DecodeCommand implements Callable<Integer> {
    @Parameters(
            paramLabel = "FILE|TEXT",
            description = "Logs, captures or binary files; or the dump itself. Default, or '-': standard input.")
    List<String> inputs = new ArrayList<>();

    @Option(
            names = "--as",
            paramLabel = "NAME",
            completionCandidates = LayoutNames.Candidates.class,
            description = "Take all hex as this layout, or as wqe, command, pci or frame.")
    @Nullable
    String as;

    @Option(
            names = "--swap",
            description = "The bytes of each dword are reversed. Without --as, this is noticed anyway.")
    boolean swap;

    @Option(names = "--json", description = "Print one JSON document.")
    boolean json;

    @Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        Recogniser recogniser = new Recogniser(as == null ? null : shapeNamed(as), swap);
        List<String> names = inputs.isEmpty() ? List.of("-") : inputs;
        boolean files = false;
        for (String name : names) {
            files |= name.equals("-") || new File(name).exists();
        }
        try (DecodedOutput output =
                new DecodedOutput(Objects.requireNonNull(spec).commandLine(), json, files && names.size() > 1)) {
            Decoder last = files ? readFiles(names, recogniser, output) : readArguments(recogniser, output);
            if (output.printed() == 0 && output.complaints() == 0) {
                output.complain(
                        files || last.sawHex()
                                ? last.excuse()
                                : "cannot read " + names.get(0) + ": no such file, and it is no dump either");
            }
            return output.complaints() == 0 ? ExitStatus.SUCCESS : ExitStatus.BAD_INPUT;
        }
    }

    private Decoder readArguments(Recogniser recogniser, DecodedOutput output) throws IOException {
        Decoder decoder = new Decoder("arguments", recogniser, output);
        decoder.readText(new StringReader(String.join(" ", inputs)));
        return decoder;
    }

    private static Decoder readFiles(List<String> names, Recogniser recogniser, DecodedOutput output) {
        Decoder decoder = null;
        for (String name : names) {
            boolean standard = name.equals("-");
            decoder = new Decoder(standard ? "standard input" : name, recogniser, output);
            try (InputStream in = standard ? System.in : open(new File(name))) {
                decoder.read(in);
            } catch (IOException e) {
                output.complain(
                        String.valueOf(BadInput.of("cannot read " + name, e).getMessage()));
            }
        }
        return Objects.requireNonNull(decoder);
    }

    /** Unlike a channel's stream, this one works on pipes, such as the shell's {@code <(dmesg)}. */
    private static InputStream open(File file) throws IOException {
        if (!file.canRead() || file.isDirectory()) {
            throw new IOException(
                    file.isDirectory() ? "it is a folder" : file.exists() ? "permission denied" : "no such file");
        }
        return new FileInputStream(file);
    }

    private static Shape shapeNamed(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "wqe" -> new WqeShape();
            case "command" -> new CommandShape();
            case "pci" -> new PciShape();
            case "roce", "frame" -> new FrameShape(true);
            default -> new LayoutShape(LayoutNames.require(name));
        };
    }
}
