package org.hcaemu.cli.serve.vfio;

import org.hcaemu.exec.os.Errno;

/** A request that gets an error reply. */
final class Refusal extends Exception {
    final int errno;

    Refusal(int errno, String reason) {
        super(reason, null, false, false);
        this.errno = errno;
    }

    static void unless(boolean valid, String reason) throws Refusal {
        if (!valid) {
            throw new Refusal(Errno.EINVAL, reason);
        }
    }
}
