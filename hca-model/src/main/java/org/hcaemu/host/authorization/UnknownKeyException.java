package org.hcaemu.host.authorization;

import org.hcaemu.host.HostException;

/** The peer's table has no such portable key: it was never published, or has been withdrawn. */
public final class UnknownKeyException extends HostException {
    UnknownKeyException(long key) {
        super("the peer has not published key 0x" + Long.toHexString(key));
    }
}
