package org.hcaemu.system.exec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A folder from which {@code hcaemu exec} runs as a user without root, with its own jar and cache. */
final class Sandbox {
    static final Path ROOT = Path.of(System.getProperty("hcaemu.root"));

    private static final String NOBODY = "65534";
    private static final Duration LIMIT = Duration.ofMinutes(15);

    record Result(int status, String out, String err) {
        /** Expects status 0 and no word from the server but about its attached ports, and returns the output. */
        String clean() {
            assertThat(status).as("status, after%n%s%s", out, err).isZero();
            assertThat(err).doesNotContainPattern("(?m)^(hca\\d+|hcaemu): (?!stream-)");
            return out;
        }
    }

    /** A server that runs. */
    record Run(Process process, Path out, Path err) {
        Result await() {
            try {
                boolean ended = process.waitFor(LIMIT.toSeconds(), TimeUnit.SECONDS);
                process.destroyForcibly();
                Result result = new Result(process.waitFor(), read(out), read(err));
                assertThat(ended).as("the end of %s", result).isTrue();
                return result;
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }

        /** Waits for a first whole line of output. */
        String firstLine() {
            until(() -> read(out).contains("\n") || !process.isAlive());
            return read(out).lines().findFirst().orElseThrow(() -> new AssertionError(read(err)));
        }
    }

    final Path folder;
    final Path temporary;

    private int runs;

    Sandbox(Path folder) throws IOException {
        this.folder = folder;
        temporary = Files.createDirectory(folder.resolve("tmp"));
        Files.copy(ROOT.resolve("emulator-cli/target/hcaemu.jar"), folder.resolve("hcaemu.jar"));
        for (String name : List.of("pair.sh", "checks.c", "extras.c", "all-to-all.c")) {
            try (InputStream in = Sandbox.class.getResourceAsStream(name)) {
                Files.copy(in, folder.resolve(name));
            }
        }
        for (Path open : List.of(folder, temporary)) {
            Files.setPosixFilePermissions(open, PosixFilePermissions.fromString("rwxrwxrwx"));
        }
    }

    /** Copies a file of the project, which the user may not be able to reach. */
    void copy(String file) throws IOException {
        Path source = ROOT.resolve(file);
        Files.copy(source, folder.resolve(source.getFileName().toString()));
    }

    /** The words that run {@code hcaemu exec}. */
    static List<String> hcaemuExec() {
        return List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:-UsePerfData",
                "-XX:+UseSerialGC",
                "-Xmn16m",
                "-jar",
                "hcaemu.jar",
                "exec");
    }

    /** Starts any command as the user. */
    Run start(List<String> command) {
        try {
            List<String> words = new ArrayList<>(List.of("setpriv", "--pdeathsig", "KILL"));
            if (Files.getAttribute(Path.of("/proc/self"), "unix:uid").equals(0)) {
                words.addAll(List.of("--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"));
            }
            // A build that runs in the background has these signals ignored, which a shell can't trap.
            words.addAll(List.of("env", "--default-signal=HUP,INT,QUIT"));
            words.addAll(command);
            Path out = folder.resolve(++runs + ".out");
            Path err = folder.resolve(runs + ".err");
            ProcessBuilder builder = new ProcessBuilder(words)
                    .directory(folder.toFile())
                    .redirectInput(new File("/dev/null"))
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile());
            builder.environment().clear();
            builder.environment()
                    .putAll(Map.of("PATH", "/usr/bin:/bin", "HOME", folder.toString(), "TMPDIR", temporary.toString()));
            return new Run(builder.start(), out, err);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a script outside any server, in which {@code "$@"} is {@code hcaemu exec}. */
    Result shell(String script) {
        return start(Stream.concat(Stream.of("bash", "-c", script, "bash"), hcaemuExec().stream())
                        .toList())
                .await();
    }

    /** Starts a script under {@code hcaemu exec} with these options. */
    Run startExec(String options, String script) {
        List<String> words = new ArrayList<>(hcaemuExec());
        words.addAll(options.isEmpty() ? List.of() : List.of(options.split(" ")));
        words.addAll(List.of("bash", "-ec", ". ./pair.sh; " + script));
        return start(words);
    }

    Result exec(String options, String script) {
        return startExec(options, script).await();
    }

    static int freePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void until(BooleanSupplier condition) {
        Instant deadline = Instant.now().plus(Duration.ofMinutes(1));
        while (!condition.getAsBoolean()) {
            assertThat(Instant.now()).as("the time of a wait").isBefore(deadline);
            LockSupport.parkNanos(10_000_000);
        }
    }

    static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
