package org.hcaemu.cli.guest;

import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.hcaemu.cli.io.ExitStatus;

/** Starts the server and the guests, and watches them until every guest has its status. */
final class Cluster {
    private static final Duration PAUSE = Duration.ofMillis(50);
    private static final int LINES_OF_A_CRASH = 40;
    private static final int LINES_OF_A_TIMEOUT = 20;

    /** The output is complete once all of it has been passed on, with the status of doing that. */
    private record Guest(
            Machine machine, Process qemu, CompletableFuture<Integer> out, CompletableFuture<Integer> err) {}

    private final GuestOptions options;
    private final Software software;
    private final Workplace place;
    private final List<Machine> machines;
    private final String endOfOutput = UUID.randomUUID().toString();

    Cluster(GuestOptions options, Software software, Workplace place) {
        this.options = options;
        this.software = software;
        this.place = place;
        machines = IntStream.range(0, options.hosts)
                .mapToObj(rank -> new Machine(rank, options, place))
                .toList();
    }

    /** Returns the worst status of the guests, or else the server's. */
    int run() throws IOException {
        Process server = place.startServer(server());
        for (Machine machine : machines) {
            machine.writeSettings(endOfOutput);
        }
        Files.writeString(
                place.file("environment"),
                options.environment().stream().map(setting -> setting + '\0').collect(Collectors.joining()));
        place.script(
                "make-initramfs",
                List.of(
                        software.cache().toString(),
                        software.modules().toString(),
                        software.release(),
                        place.file("").toString()));
        awaitSockets(server);
        List<Guest> guests = new ArrayList<>();
        for (Machine machine : machines) {
            CompletableFuture<Integer> out = forward(machine, "stdout", FileDescriptor.out);
            CompletableFuture<Integer> err = forward(machine, "stderr", FileDescriptor.err);
            guests.add(new Guest(machine, place.start("KILL", machine.qemu(software)), out, err));
        }
        int worst = supervise(guests, server);
        int served = place.stopAll();
        return worst == ExitStatus.SUCCESS ? served : worst;
    }

    /** A JVM like this one, which compiles at the usual pace, and prints to standard error. */
    private ProcessBuilder server() {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "exec \"$@\" >&2 </dev/null", "sh"));
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.removeIf(word -> word.startsWith("-XX:CompileThresholdScaling="));
        String classes = System.getProperty("java.class.path");
        boolean packaged = classes.endsWith(".jar") && !classes.contains(File.pathSeparator);
        command.addAll(packaged ? List.of("-jar", classes) : List.of("-cp", classes, "org.hcaemu.cli.Main"));
        command.addAll(List.of("serve", "--control", place.file("control").toString()));
        machines.forEach(machine -> command.addAll(machine.serverArguments()));
        command.addAll(options.serverArguments());
        ProcessBuilder server = new ProcessBuilder(command).inheritIO();
        // What these hold is among the input arguments already.
        server.environment().keySet().removeAll(Set.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        return server;
    }

    private void awaitSockets(Process server) throws IOException {
        while (!Files.exists(place.file("control"))
                || !machines.stream().map(Machine::socket).allMatch(Files::exists)) {
            if (!server.isAlive()) {
                throw server.exitValue() == 0
                        ? failed("hcaemu serve ended before it listened")
                        : new Ended(server.exitValue());
            }
            pause();
        }
    }

    private CompletableFuture<Integer> forward(Machine machine, String name, FileDescriptor to) throws IOException {
        String pipe = machine.file(name).toString();
        Workplace.output(new ProcessBuilder("mkfifo", pipe).start());
        String label = options.label ? "[" + machine.rank + "] " : "";
        Forwarder forwarder = new Forwarder(new FileOutputStream(to), label, endOfOutput, options.hosts > 1);
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Thread thread = new Thread(() -> {
            try (InputStream guest = new FileInputStream(pipe)) {
                forwarder.copy(guest);
                status.complete(ExitStatus.SUCCESS);
            } catch (IOException failure) {
                boolean nobodyReads = "Broken pipe".equals(failure.getMessage());
                if (!nobodyReads) {
                    say("cannot pass on the output of guest " + machine.rank + ": " + failure.getMessage());
                }
                status.complete(nobodyReads ? ExitStatus.CLOSED_PIPE : ExitStatus.BAD_INPUT);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return status;
    }

    private int supervise(List<Guest> guests, Process server) throws IOException {
        long start = System.nanoTime();
        int worst = ExitStatus.SUCCESS;
        while (!guests.isEmpty()) {
            pause();
            if (!server.isAlive()) {
                throw failed("hcaemu serve stopped under the guests");
            }
            for (Guest guest : List.copyOf(guests)) {
                if (hasEnded(guest)) {
                    worst = Math.max(worst, statusOf(guest.machine()));
                    guests.remove(guest);
                }
            }
            if (!guests.isEmpty() && Duration.ofNanos(System.nanoTime() - start).toSeconds() >= options.timeout) {
                for (Machine machine : machines) {
                    showEnd(machine.file("console"), LINES_OF_A_TIMEOUT);
                }
                say("stopped after " + options.timeout + " seconds");
                throw new Ended(Ended.TIMED_OUT);
            }
        }
        return worst;
    }

    private static boolean hasEnded(Guest guest) {
        int passing = Math.max(guest.out().getNow(0), guest.err().getNow(0));
        if (passing != ExitStatus.SUCCESS) {
            throw new Ended(passing);
        }
        return (guest.out().isDone() && guest.err().isDone()) || !guest.qemu().isAlive();
    }

    private int statusOf(Machine machine) throws IOException {
        Path status = place.file("shared/status." + machine.rank);
        String text = Files.exists(status) ? Files.readString(status).strip() : "";
        if (!text.matches("[0-9]{1,3}")) {
            throw failed(
                    "guest " + machine.rank + " stopped before its command had ended",
                    machine.file("qemu"),
                    machine.file("console"));
        }
        return Integer.parseInt(text);
    }

    /** Ctrl-C reaches the children too, and may end one before this process has noticed. That is no failure. */
    private Ended failed(String message, Path... logs) throws IOException {
        LockSupport.parkNanos(PAUSE.multipliedBy(4).toNanos());
        if (!place.isClosed()) {
            for (Path log : logs) {
                showEnd(log, LINES_OF_A_CRASH);
            }
            say(message);
        }
        return new Ended(Ended.GUEST_FAILED);
    }

    private static void showEnd(Path log, int count) throws IOException {
        if (Files.exists(log)) {
            List<String> lines = new String(Files.readAllBytes(log), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
            lines.subList(Math.max(0, lines.size() - count), lines.size()).forEach(System.err::println);
        }
    }

    private static void say(String message) {
        System.err.println("hcaemu: " + message);
    }

    private static void pause() {
        LockSupport.parkNanos(PAUSE.toNanos());
    }
}
