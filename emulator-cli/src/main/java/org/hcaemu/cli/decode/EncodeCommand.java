package org.hcaemu.cli.decode;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.layout.LayoutNames;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.cq.InlineCqe;
import org.hcaemu.prm.cq.SignatureErrorCqe;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.trace.Event;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code hcaemu encode}. */
@Command(
        name = "encode",
        description = "Build a structure's bytes from its fields: the inverse of decode.",
        footer = {"%nExample:", "  hcaemu encode cqe opcode=REQ_ERR syndrome=0x13 s_wqe_opcode=RDMA_READ qpn=0x1a2"})
public final class EncodeCommand implements Callable<Integer> {
    private enum Format {
        DWORDS,
        BYTES,
        HEX
    }

    private static final int ROW = 16;

    @Parameters(
            index = "0",
            paramLabel = "NAME",
            completionCandidates = LayoutNames.Candidates.class,
            description = "The layout.")
    String name = "";

    @Parameters(
            index = "1..*",
            paramLabel = "FIELD=VALUE",
            description = "A decimal or 0x number, a named value, or bytes in hex. Other fields are 0.")
    List<String> assignments = new ArrayList<>();

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "dwords (four to a row, the default), bytes (with offsets) or hex (one word).")
    Format format = Format.DWORDS;

    @Option(names = "--json", description = "Print the document that decode --json would.")
    boolean json;

    @Spec
    CommandLine.Model.@Nullable CommandSpec spec;

    @Override
    public Integer call() throws IOException {
        CommandLine command = Objects.requireNonNull(spec).commandLine();
        Event.Part part = encoder().encode(assignments);
        if (json) {
            try (DecodedOutput output = new DecodedOutput(command, true, false)) {
                output.print("", "", 0, new LayoutShape(part.structure()).decode(part.bytes(), null));
            }
            return ExitStatus.SUCCESS;
        }
        int row = format == Format.HEX ? part.bytes().length() : ROW;
        for (int at = 0; at < part.bytes().length(); at += row) {
            String digits = part.bytes()
                    .slice(at, Math.min(row, part.bytes().length() - at))
                    .toString();
            command.getOut()
                    .println(
                            switch (format) {
                                case DWORDS -> digits.replaceAll("(.{8})(?!$)", "$1 ");
                                case BYTES -> HexFormat.of().toHexDigits(at) + ":" + digits.replaceAll("..", " $0");
                                case HEX -> digits;
                            });
        }
        return ExitStatus.SUCCESS;
    }

    /**
     * The decoder calls every kind of CQE "cqe", so here that name stands for the kind that has the fields. With
     * {@code --as cqe} it shows the plain CQE's fields too.
     */
    private Encoder encoder() {
        Structure structure = name.equalsIgnoreCase("wqe") ? ControlSegment.layout() : LayoutNames.require(name);
        if (!structure.equals(Cqe.layout())) {
            return new Encoder(structure);
        }
        List<Structure> kinds = List.of(structure, ErrorCqe.layout(), InlineCqe.layout(), SignatureErrorCqe.layout());
        for (boolean withPlainFields : List.of(false, true)) {
            for (Structure kind : kinds) {
                Encoder encoder = withPlainFields ? new Encoder(structure).alsoAs(kind) : new Encoder(kind);
                if (assignments.stream().allMatch(encoder::knows)) {
                    return encoder;
                }
            }
        }
        return new Encoder(structure);
    }
}
