package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** An MPI job with a rank in each of two guests, which checks every word that it moves. */
final class MpiCheck {
    private MpiCheck() {}

    /** The folder is the guests' current one. The MPI is {@code mpich} or {@code openmpi}. */
    static void passes(Guests guests, Path folder, String mpi, String variables)
            throws IOException, InterruptedException {
        try (InputStream source = MpiCheck.class.getResourceAsStream("/linux/mpi-check.c")) {
            Files.copy(source, folder.resolve(mpi + ".c"));
        }
        Process compiler = new ProcessBuilder("mpicc." + mpi, "-O", "-Wall", "-Werror", "-o", mpi, mpi + ".c")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String messages = new String(compiler.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(compiler.waitFor()).as(messages).isZero();
        assertThat(guests.run(0, "%s timeout 300 mpirun.%s -n 2 ./%s".formatted(variables, mpi, mpi)))
                .contains("rank 0: all data is right", "rank 1: all data is right");
    }
}
