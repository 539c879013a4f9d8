package org.hcaemu.kit.conform;

import java.io.PrintWriter;

/** A line on standard error that is rewritten as a run goes on. The launcher says whether that is a terminal. */
public final class StatusLine {
    private static final String ERASE = "\r\033[K";

    private final PrintWriter err;
    private final boolean shown = Boolean.getBoolean("hcaemu.terminal");

    public StatusLine(PrintWriter err) {
        this.err = err;
    }

    public void show(String text) {
        if (shown) {
            err.print(ERASE + text);
            err.flush();
        }
    }

    public void clear() {
        show("");
    }
}
