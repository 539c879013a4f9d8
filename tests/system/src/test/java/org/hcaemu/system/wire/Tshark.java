package org.hcaemu.system.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.hcaemu.prm.wire.BthTransport;
import org.hcaemu.wire.Opcodes;

/** Wireshark's dissectors, as a judge of captures that is independent of this project. */
final class Tshark {
    private Tshark() {}

    /** For each frame, the values of these fields; one that is absent is empty. */
    static List<List<String>> fields(Path capture, String... fields) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of("-T", "fields", "-E", "occurrence=f"));
        Stream.of(fields).forEach(field -> arguments.addAll(List.of("-e", field)));
        return run(capture, arguments).stream()
                .map(line -> List.of(line.split("\t", -1)))
                .toList();
    }

    /** The summaries of frames that are malformed, have a wrong IP checksum, or earn any other warning.
     * RoCE has no UDP checksum, over IPv6 either. */
    static List<String> complaints(Path capture) throws IOException, InterruptedException {
        return run(
                capture,
                List.of(
                        "-o",
                        "ip.check_checksum:TRUE",
                        "-o",
                        "udp.ignore_ipv6_zero_checksum:TRUE",
                        "-Y",
                        "_ws.malformed || _ws.expert.severity >= warning"));
    }

    private static List<String> run(Path capture, List<String> arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of("tshark", "-n", "-r", capture.toString()));
        command.addAll(arguments);
        Path errors = capture.resolveSibling("tshark.err");
        Process process =
                new ProcessBuilder(command).redirectError(errors.toFile()).start();
        List<String> lines = process.inputReader().lines().toList();
        assertThat(process.waitFor()).as(Files.readString(errors)).isZero();
        return lines;
    }

    /** Whether an opcode exists, and is not of DC, whose headers are our own. */
    static boolean isPublic(int opcode) {
        int transport = Opcodes.transport(opcode);
        return Opcodes.isValid(opcode) && transport != BthTransport.DC && transport != BthTransport.VENDOR_DC;
    }
}
