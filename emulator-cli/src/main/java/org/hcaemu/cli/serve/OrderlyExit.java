package org.hcaemu.cli.serve;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.ExitStatus;

/** Turns Ctrl-C and SIGTERM into a request to stop, and lets the process end with the status that the service chose. */
final class OrderlyExit {
    /** How long a service has to complete its own files. One that takes longer is waiting for a reader. */
    static final Duration GRACE = Duration.ofSeconds(2);

    /** Past this, the process ends as the signal would have it, once its files are complete. */
    private static final long PATIENCE_SECONDS = 6;

    private static final int NO_STATUS = -1;

    private OrderlyExit() {}

    /** Runs a service; {@code stop} is called from another thread, and must make it return. */
    static int run(Runnable stop, PrintWriter err, IntSupplier service) {
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Thread hook = new Thread(() -> {
            stop.run();
            int chosen = status.copy()
                    .completeOnTimeout(NO_STATUS, PATIENCE_SECONDS, TimeUnit.SECONDS)
                    .join();
            if (chosen != NO_STATUS) {
                Runtime.getRuntime().halt(chosen);
            }
        });
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            status.complete(service.getAsInt());
        } catch (BadInput failure) {
            // Reported here, as the hook halts as soon as it has a status.
            err.println("hcaemu: " + failure.getMessage());
            status.complete(ExitStatus.BAD_INPUT);
        } finally {
            withdraw(hook);
        }
        return status.join();
    }

    private static void withdraw(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException alreadyRunning) {
            return;
        }
    }
}
