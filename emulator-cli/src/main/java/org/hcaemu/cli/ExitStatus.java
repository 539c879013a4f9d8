package org.hcaemu.cli;

/** What every subcommand returns. */
public final class ExitStatus {
    public static final int SUCCESS = 0;

    /** The run worked and found something: a failed expectation, or misuse under {@code --strict}. */
    public static final int FOUND = 1;

    public static final int BAD_INPUT = 2;

    private ExitStatus() {}
}
