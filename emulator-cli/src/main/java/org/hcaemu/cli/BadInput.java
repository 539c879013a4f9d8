package org.hcaemu.cli;

/** Input that can't be used. Its message, which names the place and the cause, is all that the user sees. */
public final class BadInput extends RuntimeException {
    public BadInput(String message) {
        super(message);
    }

    public BadInput(String message, Throwable cause) {
        super(message, cause);
    }
}
