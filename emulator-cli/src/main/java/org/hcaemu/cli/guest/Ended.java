package org.hcaemu.cli.guest;

/** The run is over early, and the user has been told why. */
final class Ended extends RuntimeException {
    static final int TIMED_OUT = 124;
    static final int GUEST_FAILED = 125;

    final int status;

    Ended(int status) {
        super(null, null, false, false);
        this.status = status;
    }
}
