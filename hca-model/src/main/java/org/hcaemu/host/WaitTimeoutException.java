package org.hcaemu.host;

import org.hcaemu.prm.Internal;

/** What was waited for did not happen in the virtual time allowed. */
public final class WaitTimeoutException extends HostException {
    @Internal
    public WaitTimeoutException(String awaited, long nanos) {
        this(awaited, nanos, "");
    }

    @Internal
    public WaitTimeoutException(String awaited, long nanos, String reason) {
        super("no " + awaited + " within " + nanos + " ns of virtual time" + (reason.isEmpty() ? "" : ": " + reason));
    }
}
