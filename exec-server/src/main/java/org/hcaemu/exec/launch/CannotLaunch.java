package org.hcaemu.exec.launch;

import java.io.IOException;

/** Something about the machine or the command stands in the way. The message has the cause and the remedy. */
public final class CannotLaunch extends RuntimeException {
    public CannotLaunch(String message) {
        super(message);
    }

    CannotLaunch(String what, IOException cause) {
        super(what + ": " + cause, cause);
    }
}
