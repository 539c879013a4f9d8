package org.hcaemu.cli.serve.qtest;

/** A line that is answered with FAIL. */
final class BadRequest extends Exception {
    BadRequest(String reason) {
        super(reason, null, false, false);
    }
}
