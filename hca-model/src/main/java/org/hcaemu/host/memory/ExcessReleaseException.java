package org.hcaemu.host.memory;

import org.hcaemu.host.HostException;

/** More was released to a pool than is in use: a buffer twice, or one that came from elsewhere. */
public final class ExcessReleaseException extends HostException {
    ExcessReleaseException(int pool, long length, long used) {
        super("release of %d bytes that are not in use in pool %d, which has %d in use".formatted(length, pool, used));
    }
}
