package org.hcaemu.cli.guest;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.hcaemu.cli.io.ExitStatus;
import org.jspecify.annotations.Nullable;

/** A run's private folder, its processes and the terminal's settings. However the run ends, none is left behind. */
final class Workplace implements AutoCloseable {
    private final Path folder;
    private final List<Process> children = new ArrayList<>();
    private final Thread hook = new Thread(this::cleanUp);
    private final @Nullable String terminalSettings;
    private @Nullable Process server;
    private boolean closed;

    Workplace() throws IOException {
        terminalSettings = stty("-g");
        // A socket's path has at most 107 bytes, and QEMU's options give some characters a meaning.
        String wish = System.getenv().getOrDefault("TMPDIR", "");
        folder = Files.createTempDirectory(
                Path.of(wish.matches("/[A-Za-z0-9/._-]{1,60}") ? wish : "/tmp"), "hcaemu-guest.");
        Runtime.getRuntime().addShutdownHook(hook);
        Files.createDirectories(file("shared/jobs"));
        unpackScripts();
    }

    Path file(String name) {
        return folder.resolve(name);
    }

    boolean hasTerminal() {
        return terminalSettings != null;
    }

    /** What stty prints, or null if the input is no terminal. */
    static @Nullable String stty(String argument) throws IOException {
        Process stty = new ProcessBuilder("stty", argument)
                .redirectInput(Redirect.INHERIT)
                .redirectError(Redirect.DISCARD)
                .start();
        String answer = output(stty);
        return stty.exitValue() == 0 ? answer : null;
    }

    /** Waits for a process, and returns what it has printed. */
    static String output(Process process) throws IOException {
        String text = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        process.onExit().join();
        return text.strip();
    }

    /** Runs a script of {@code bin/guest.d}, which explains its own failures, and returns what it has printed. */
    String script(String name, List<String> arguments) throws IOException {
        List<String> command =
                new ArrayList<>(List.of("bash", file("scripts/" + name).toString()));
        command.addAll(arguments);
        Process script = start("TERM", new ProcessBuilder(command).redirectError(Redirect.INHERIT));
        String answer = output(script);
        if (script.exitValue() != 0) {
            throw new Ended(script.exitValue());
        }
        return answer;
    }

    /**
     * Starts a child that gets this signal from the kernel when the calling thread dies, so that it does not outlive
     * even a kill -9. Only the main thread may call it.
     */
    synchronized Process start(String signal, ProcessBuilder child) throws IOException {
        if (closed) {
            throw new Ended(Ended.GUEST_FAILED);
        }
        List<String> command = new ArrayList<>(List.of("setpriv", "--pdeathsig", signal));
        command.addAll(child.command());
        Process process = child.command(command).start();
        children.add(process);
        return process;
    }

    /** Starts the child that is asked to end, and last, as it has files to complete. */
    synchronized Process startServer(ProcessBuilder child) throws IOException {
        Process started = start("TERM", child);
        children.remove(started);
        server = started;
        return started;
    }

    /** Ends all processes, and returns the server's status. */
    synchronized int stopAll() {
        children.forEach(Process::destroyForcibly);
        children.forEach(child -> child.onExit().join());
        if (server == null) {
            return ExitStatus.SUCCESS;
        }
        server.destroy();
        return server.onExit().join().exitValue();
    }

    /** Whether a signal is ending the run. */
    synchronized boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        cleanUp();
    }

    private synchronized void cleanUp() {
        if (closed) {
            return;
        }
        closed = true;
        stopAll();
        try (Stream<Path> files = Files.walk(folder)) {
            if (terminalSettings != null && server != null) {
                stty(terminalSettings);
            }
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(file);
            }
        } catch (IOException | UncheckedIOException failure) {
            System.err.println("hcaemu: cannot remove " + folder + ": " + failure.getMessage());
        }
    }

    private void unpackScripts() throws IOException {
        try {
            URI place = Objects.requireNonNull(Workplace.class.getResource("scripts/init"))
                    .toURI();
            try (FileSystem ignored =
                    place.getScheme().equals("jar") ? FileSystems.newFileSystem(place, Map.of()) : null) {
                Path scripts =
                        Objects.requireNonNull(Path.of(place).toRealPath().getParent());
                try (Stream<Path> files = Files.walk(scripts)) {
                    for (Path each : files.toList()) {
                        Files.copy(each, file("scripts/" + scripts.relativize(each)));
                    }
                }
            }
        } catch (URISyntaxException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
