package org.hcaemu.host.authorization;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.hcaemu.host.HostException;

/** A key file can't be used. It has been left as it was. */
public final class KeyFileException extends HostException {
    KeyFileException(Path file, String cause) {
        super("key file " + file + ": " + cause);
    }

    KeyFileException(Path file, IOException cause) {
        super("key file " + file + ": " + describe(cause), cause);
    }

    private static String describe(IOException cause) {
        if (cause instanceof NoSuchFileException) {
            return "its folder does not exist";
        }
        if (cause instanceof AccessDeniedException) {
            return "permission denied";
        }
        return cause instanceof FileSystemException system && system.getReason() != null
                ? system.getReason()
                : cause.toString();
    }
}
