package org.hcaemu.cli.run;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.concurrent.NanoClock;
import org.hcaemu.cli.report.Timeline;

/** One line on a terminal that is rewritten while a long run lasts, and erased at its end. */
final class ProgressLine implements AutoCloseable {
    private static final long FIRST_DELAY = 1_000_000_000;
    private static final long INTERVAL = 200_000_000;
    private static final String ERASE_LINE = "\r\033[K";

    private final PrintWriter terminal;
    private final NanoClock wallClock;
    private long due;
    private boolean visible;

    ProgressLine(PrintWriter terminal, NanoClock wallClock) {
        this.terminal = terminal;
        this.wallClock = wallClock;
        due = wallClock.nanoTime() + FIRST_DELAY;
    }

    /** Whether this process's standard output (1) or error (2) is a terminal. */
    @SuppressWarnings("SystemConsoleNull") // only JDK 22 to 24 have a console without a terminal
    static boolean isTerminal(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException | UnsupportedOperationException noProc) {
            return System.console() != null;
        }
    }

    void update(long step, long steps, long virtualTime) {
        long now = wallClock.nanoTime();
        if (now - due < 0) {
            return;
        }
        due = now + INTERVAL;
        visible = true;
        terminal.print(ERASE_LINE + "step " + step + " of " + steps + " (" + 100 * step / Math.max(1, steps)
                + "%), virtual time " + Timeline.time(virtualTime));
        terminal.flush();
    }

    @Override
    public void close() {
        if (visible) {
            terminal.print(ERASE_LINE);
            terminal.flush();
        }
    }
}
