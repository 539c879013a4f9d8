package org.hcaemu.cli.io;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Input that can't be used. Its message, which names the place and the cause, is all that the user sees. */
public final class BadInput extends RuntimeException {
    public BadInput(String message) {
        super(message);
    }

    public BadInput(String message, Throwable cause) {
        super(message, cause);
    }

    /** What failed, such as "cannot read x.yaml", followed by the system's reason in words. */
    public static BadInput of(String failure, IOException cause) {
        String reason = cause instanceof FileSystemException file ? file.getReason() : cause.getMessage();
        if (cause instanceof NoSuchFileException) {
            reason = "no such file";
        } else if (cause instanceof AccessDeniedException) {
            reason = "permission denied";
        }
        return new BadInput(reason == null ? failure : failure + ": " + reason, cause);
    }
}
