package org.hcaemu.host;

import org.hcaemu.prm.Internal;

/** A request that the driver, the verbs or a service could not carry out. */
public class HostException extends RuntimeException {
    @Internal
    public HostException(String message) {
        super(message);
    }

    @Internal
    public HostException(String message, Throwable cause) {
        super(message, cause);
    }
}
