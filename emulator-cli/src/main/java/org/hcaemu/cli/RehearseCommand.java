package org.hcaemu.cli;

import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Uses each subcommand once, so that bin/hcaemu learns which classes to put into its class-data archive. */
@Command(name = "rehearse", hidden = true)
final class RehearseCommand implements Runnable {
    private static final String LOG =
            "mlx5: got completion with error:\n" + "00000000 ".repeat(13) + "00008813 10000001 000000d2\n"
                    + "WQE DUMP: WQ size 1 WQ cur size 0, WQE index 0x0, len: 16\n00000000: "
                    + "0000000a 00000101 00000008 00000000\n"
                    + "ALLOC_PD(0x800) op_mod(0x0) failed, status bad parameter(0x3), syndrome "
                    + "(0x1)\nassert_exit_ptr 0x1\nsynd 0x1\n"
                    + "00: b3 15 17 10" + " 00".repeat(60) + "\n" + "02".repeat(12) + "0800450000300000400040110000"
                    + "0a0000010a000002c00012b7001c" + "00".repeat(22);

    @Parameters(paramLabel = "SCENARIO")
    String scenario = "";

    @Override
    public void run() {
        for (List<String> options : List.of(List.<String>of(), List.of("--json"))) {
            System.setIn(new ByteArrayInputStream(LOG.getBytes(StandardCharsets.UTF_8)));
            for (List<String> command : List.of(
                    List.of("run", scenario),
                    List.of("decode", "-"),
                    List.of("layout", "cqc"),
                    List.of("encode", "cqe", "qpn=1"))) {
                Main.commandLine()
                        .execute(Stream.concat(command.stream(), options.stream())
                                .toArray(String[]::new));
            }
        }
        Main.commandLine().execute("--help");
    }
}
