package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/**
 * Guests that {@code bin/guest} keeps running for a test class, which sends them shell commands. Booting is what costs,
 * so a class boots once.
 */
public final class Guests implements AutoCloseable {
    private static final Duration JOB_LIMIT = Duration.ofMinutes(15);

    private static final Pattern KERNEL_COMPLAINT = Pattern.compile("(?i)mlx5|infiniband|WARNING:|\\bBUG:|Call Trace");

    public record Result(int status, String output) {}

    private final Path folder;
    private final Process process;
    private int jobs;

    /** Boots guests whose current folder is {@code folder}, with options of {@code bin/guest}. */
    public Guests(Path folder, String... options) throws IOException {
        this.folder = folder;
        List<String> command = new ArrayList<>(List.of(
                "setpriv", "--pdeathsig", "TERM", root().resolve("bin/guest").toString(), "--timeout", "1200"));
        command.addAll(List.of(options));
        command.add("take-jobs .");
        process = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("guest.log").toFile())
                .start();
    }

    public static Path root() {
        return Path.of(System.getProperty("hcaemu.root"));
    }

    /** A command that a guest is running. */
    public final class Job {
        private final String name;
        private final String command;

        private Job(String name, String command) {
            this.name = name;
            this.command = command;
        }

        public Result await() {
            Path status = folder.resolve(name + ".status");
            Instant deadline = Instant.now().plus(JOB_LIMIT);
            while (!Files.exists(status)) {
                if (!process.isAlive() || Instant.now().isAfter(deadline)) {
                    throw new AssertionError(command + " did not end:\n" + read(name + ".out") + log());
                }
                LockSupport.parkNanos(20_000_000);
            }
            return new Result(Integer.parseInt(read(name + ".status").strip()), read(name + ".out"));
        }

        /** Waits for success, and returns the output. */
        public String output() {
            Result result = await();
            assertThat(result.status())
                    .as("status of %s, after%n%s", command, result.output())
                    .isZero();
            return result.output();
        }
    }

    public Job start(int rank, String command) {
        String name = "job." + rank + "." + jobs++;
        try {
            Files.move(
                    Files.writeString(folder.resolve(name), "set -eo pipefail\n" + command),
                    folder.resolve(name + ".sh"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Job(name, command);
    }

    /** Runs shell commands, each of which must succeed, and returns their output. */
    public String run(int rank, String command) {
        return start(rank, command).output();
    }

    /**
     * Runs a server that listens on a port, and then its client, each for a minute at most. Both must succeed. Returns
     * the client's output.
     */
    public String pair(int serverRank, String server, int port, int clientRank, String client) {
        Job serving = start(serverRank, "timeout 60 " + server);
        run(serverRank, "await-listener " + port);
        Result asked = start(clientRank, "timeout 60 " + client).await();
        Result served = serving.await();
        assertThat(List.of(served, asked)).as("%s, and %s", server, client).allMatch(result -> result.status() == 0);
        return asked.output();
    }

    /**
     * Fails unless three replies come within 20 seconds. A packet that does not fit the MTU is not fragmented,
     * and so fails.
     */
    public void ping(int rank, String arguments) {
        run(rank, "ping -M do -c 3 -i 0.2 -w 20 " + arguments);
    }

    public static String address(int rank) {
        return "192.0.2." + (rank + 1);
    }

    /** What the kernel has said of the adapter, or of its own health, at the level of a warning or above. */
    public List<String> kernelComplaints(int rank) {
        return run(rank, "dmesg --level warn,err,crit,alert,emerg")
                .lines()
                .filter(KERNEL_COMPLAINT.asPredicate())
                .toList();
    }

    /** What {@code bin/guest} and the server have printed so far. */
    public String log() {
        return read("guest.log");
    }

    private String read(String name) {
        try {
            Path file = folder.resolve(name);
            return Files.exists(file) ? new String(Files.readAllBytes(file), StandardCharsets.UTF_8) : "";
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Powers the guests off. With {@code --serve --strict}, this fails if the driver got a finding. */
    @Override
    public void close() throws IOException {
        try {
            Files.writeString(folder.resolve("stop"), "");
            int status = process.onExit().orTimeout(2, TimeUnit.MINUTES).join().exitValue();
            assertThat(status).as("status of bin/guest, after%n%s", log()).isZero();
        } finally {
            process.destroy();
        }
    }
}
