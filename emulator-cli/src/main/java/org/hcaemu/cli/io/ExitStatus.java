package org.hcaemu.cli.io;

/** How the command ends. */
public final class ExitStatus {
    public static final int SUCCESS = 0;

    /** The run worked and found something: a failed expectation, or misuse under {@code --strict}. */
    public static final int FOUND = 1;

    public static final int BAD_INPUT = 2;

    /** A fault in hcaemu itself: EX_SOFTWARE of sysexits.h. */
    public static final int INTERNAL_ERROR = 70;

    /** The reader of standard output went away. Shells report this for a program that SIGPIPE ended. */
    public static final int CLOSED_PIPE = 141;

    private ExitStatus() {}
}
