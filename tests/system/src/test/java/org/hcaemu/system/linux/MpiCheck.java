package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** A job of MPICH over UCX with a rank in each of two guests, which checks every word that it moves. */
final class MpiCheck {
    /** Stands in for ssh: MPICH's launcher gives it the host's name, and the command for guest 1. */
    private static final String LAUNCHER = """
            #!/bin/sh
            shift
            echo "$@" >mpi.new && mv mpi.new job.1.mpi$$.sh
            until [ -e job.1.mpi$$.status ]; do sleep 1; done
            """;

    private MpiCheck() {}

    /** The folder is the guests' current one, and the transports are UCX's names. */
    static void passes(Guests guests, Path folder, String transports) throws IOException, InterruptedException {
        try (InputStream source = MpiCheck.class.getResourceAsStream("/linux/mpi-check.c")) {
            Files.copy(source, folder.resolve("mpi-check.c"));
        }
        Process compiler = new ProcessBuilder("mpicc.mpich", "-O", "-Wall", "-Werror", "-o", "mpi-check", "mpi-check.c")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String messages = new String(compiler.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(compiler.waitFor()).as(messages).isZero();
        Files.writeString(folder.resolve("launch"), LAUNCHER);
        assertThat(guests.run(0, """
                chmod +x launch
                export UCX_TLS=%s UCX_NET_DEVICES=mlx5_0:1
                timeout 300 mpiexec.mpich -launcher rsh -launcher-exec ./launch -iface eth0 \\
                    -hosts 192.0.2.1,192.0.2.2 -n 2 ./mpi-check
                """.formatted(transports)))
                .contains("rank 0: all data is right", "rank 1: all data is right");
    }
}
