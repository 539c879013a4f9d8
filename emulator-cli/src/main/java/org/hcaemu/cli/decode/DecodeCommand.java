package org.hcaemu.cli.decode;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.layout.LayoutNames;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/**
 * {@code hcaemu decode}. Its model is built without annotations, whose proxies take longer to make than a dump to
 * decode.
 */
public final class DecodeCommand implements Callable<Integer> {
    private final PositionalParamSpec inputs = PositionalParamSpec.builder()
            .paramLabel("FILE|TEXT")
            .arity("0..*")
            .type(String[].class)
            .description("Logs, captures or binary files; or the dump itself. Default, or '-': standard input.")
            .build();
    private final OptionSpec as = OptionSpec.builder("--as")
            .paramLabel("NAME")
            .type(String.class)
            .completionCandidates(new LayoutNames.Candidates())
            .description("Take all hex as this layout, or as wqe, command, pci, frame or infiniband.")
            .build();
    private final OptionSpec swap = OptionSpec.builder("--swap")
            .initialValue(false)
            .description("The bytes of each dword are reversed. Without --as, this is noticed anyway.")
            .build();
    private final OptionSpec json = OptionSpec.builder("--json")
            .initialValue(false)
            .description("Print one JSON document.")
            .build();
    private final OptionSpec all = OptionSpec.builder("--all")
            .initialValue(false)
            .description("Print every failure, and not only the first three of each group.")
            .build();
    private final CommandSpec spec = CommandSpec.wrapWithoutInspection(this)
            .name("decode")
            .addPositional(inputs)
            .addOption(as)
            .addOption(swap)
            .addOption(all)
            .addOption(json);

    private DecodeCommand() {}

    public static CommandSpec model() {
        CommandSpec model = new DecodeCommand().spec;
        model.usageMessage()
                .description("Explain a log's failures, and its CQEs, WQEs, commands, PCI listings and frames.")
                .footer(
                        "%nExamples:",
                        "  dmesg | hcaemu decode",
                        "  hcaemu decode job.log capture.pcap",
                        "  hcaemu decode --as wqe_ctrl_seg 00000f0a 001dbb03 00000008 00000000");
        return model;
    }

    @Override
    public Integer call() throws IOException {
        String layout = as.getValue();
        Recogniser recogniser = new Recogniser(layout == null ? null : shapeNamed(layout), swap.<Boolean>getValue());
        List<String> names = inputs.stringValues().isEmpty() ? List.of("-") : inputs.stringValues();
        boolean files = false;
        for (String name : names) {
            files |= name.equals("-") || new File(name).exists();
        }
        try (DecodedOutput output =
                new DecodedOutput(spec.commandLine(), json.<Boolean>getValue(), files && names.size() > 1)) {
            output.showAll(all.<Boolean>getValue());
            Decoder last = files ? readFiles(names, recogniser, output) : readArguments(names, recogniser, output);
            if (output.printed() == 0 && output.complaints() == 0) {
                output.complain(
                        files || last.sawHex()
                                ? last.excuse()
                                : "cannot read " + names.get(0) + ": no such file, and it is no dump either");
            }
            return output.complaints() == 0 ? ExitStatus.SUCCESS : ExitStatus.BAD_INPUT;
        }
    }

    private static Decoder readArguments(List<String> words, Recogniser recogniser, DecodedOutput output)
            throws IOException {
        Decoder decoder = new Decoder("arguments", recogniser, output);
        decoder.readText(new StringReader(String.join(" ", words)));
        return decoder;
    }

    private static Decoder readFiles(List<String> names, Recogniser recogniser, DecodedOutput output) {
        Decoder decoder = null;
        for (String name : names) {
            boolean standard = name.equals("-");
            String shown = standard ? "standard input" : name;
            decoder = new Decoder(shown, recogniser, output);
            try (InputStream in = standard ? System.in : open(new File(name))) {
                decoder.read(in);
            } catch (IOException e) {
                output.complain(
                        String.valueOf(BadInput.of("cannot read " + shown, e).getMessage()));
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
            case "infiniband" -> new InfinibandShape();
            case "roce", "frame" -> new FrameShape(true);
            default -> new LayoutShape(LayoutNames.require(name));
        };
    }
}
