package org.hcaemu.host;

import org.hcaemu.prm.Internal;

/** What was waited for did not happen in the virtual time allowed. */
public final class WaitTimeoutException extends HostException {
    @Internal
    public WaitTimeoutException(String awaited, long nanos) {
        super("no " + awaited + " within " + nanos + " ns of virtual time");
    }
}
