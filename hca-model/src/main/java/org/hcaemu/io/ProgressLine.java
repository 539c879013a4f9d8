package org.hcaemu.io;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.SystemNanoClock;

/** One line on a terminal that is rewritten while a long run lasts, and erased at its end. */
public final class ProgressLine implements AutoCloseable {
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

    /** A line on standard error, which shows nothing unless that is a terminal. */
    public static ProgressLine open() {
        return new ProgressLine(
                isTerminal(2)
                        ? new PrintWriter(System.err, false, StandardCharsets.UTF_8)
                        : new PrintWriter(Writer.nullWriter()),
                SystemNanoClock.INSTANCE);
    }

    /** Whether this process's standard output (1) or error (2) is a terminal. */
    @SuppressWarnings("SystemConsoleNull") // only JDK 22 to 24 have a console without a terminal
    public static boolean isTerminal(int descriptor) {
        try {
            String device = Files.readSymbolicLink(Path.of("/proc/self/fd/" + descriptor))
                    .toString();
            return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
        } catch (IOException | UnsupportedOperationException noProc) {
            return System.console() != null;
        }
    }

    /** Shows this text, unless the run is still young or the line was rewritten a moment ago. */
    public void show(Supplier<String> text) {
        long now = wallClock.nanoTime();
        if (now - due >= 0) {
            due = now + INTERVAL;
            visible = true;
            terminal.print(ERASE_LINE + text.get());
            terminal.flush();
        }
    }

    /** Makes way for other output. The next text is then shown at once. */
    public void erase() {
        if (visible) {
            due = wallClock.nanoTime();
            visible = false;
            terminal.print(ERASE_LINE);
            terminal.flush();
        }
    }

    @Override
    public void close() {
        erase();
    }
}
