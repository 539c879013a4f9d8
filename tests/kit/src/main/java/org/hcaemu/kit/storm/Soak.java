package org.hcaemu.kit.storm;

import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.hcaemu.io.ProgressLine;
import org.hcaemu.kit.conform.NumberConverter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command {@code bin/soak}: storm after storm, until a number of steps have been taken. */
@Command(name = "soak", sortOptions = false, description = "Throws hostile input at the built-in model.")
public final class Soak implements Callable<Integer> {
    private static final int SHORT = 2_000;
    private static final int LONG = 100_000;
    private static final int LONG_EVERY = 100;
    private static final Duration HANG = Duration.ofMinutes(10);

    @Option(
            names = "--steps",
            paramLabel = "N",
            converter = NumberConverter.class,
            description = "Default: ${DEFAULT-VALUE}.")
    private long steps = 10_000_000;

    @Option(
            names = "--seed",
            paramLabel = "N",
            converter = NumberConverter.class,
            description = "That of the first storm; each later one takes the next (default: ${DEFAULT-VALUE}).")
    private long seed;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Prints this help.")
    boolean help;

    private Soak() {}

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Soak()).execute(arguments));
    }

    @Override
    public Integer call() throws InterruptedException {
        ProgressLine progress = ProgressLine.open();
        ExecutorService worker = Executors.newSingleThreadExecutor();
        long start = System.nanoTime();
        long done = 0;
        int failures = 0;
        for (long next = seed; done < steps; next++) {
            long stormSeed = next;
            int length = (int) Math.min(steps - done, next % LONG_EVERY == LONG_EVERY - 1 ? LONG : SHORT);
            String again = "bin/soak --seed " + stormSeed + " --steps " + length;
            String status = done + " of " + steps + " steps, " + failures + " failure(s)";
            progress.show(() -> status);
            try {
                worker.submit(() -> new Storm(stormSeed).run(length)).get(HANG.toSeconds(), TimeUnit.SECONDS);
            } catch (ExecutionException e) {
                progress.erase();
                System.out.println("FAIL: " + again);
                Objects.requireNonNull(e.getCause()).printStackTrace(System.out);
                failures++;
            } catch (TimeoutException e) {
                progress.erase();
                System.out.println("HANG: " + again);
                return 1;
            }
            done += length;
        }
        progress.erase();
        System.out.printf(
                "%d steps in %d s under a heap of %d MiB: %d failure(s)%n",
                done,
                Duration.ofNanos(System.nanoTime() - start).toSeconds(),
                Runtime.getRuntime().maxMemory() >> 20,
                failures);
        return failures == 0 ? 0 : 1;
    }
}
