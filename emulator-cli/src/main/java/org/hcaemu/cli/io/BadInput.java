package org.hcaemu.cli.io;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Collection;
import java.util.List;

/** Input that can't be used. Its messages, each of which names a place and a cause, are all that the user sees. */
public final class BadInput extends RuntimeException {
    private final transient List<String> messages;

    public BadInput(String message) {
        this(List.of(message));
    }

    public BadInput(Collection<String> messages) {
        super(String.join("\n", messages));
        this.messages = List.copyOf(messages);
    }

    public BadInput(String message, Throwable cause) {
        super(message, cause);
        messages = List.of(message);
    }

    public List<String> messages() {
        return messages;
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
