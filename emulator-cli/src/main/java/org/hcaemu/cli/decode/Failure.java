package org.hcaemu.cli.decode;

/**
 * What makes something that was decoded a failure.
 *
 * @param label what it has in common with the others of its group in a summary
 */
record Failure(FailureKind kind, Facts facts, String label, Role role) {
    /** What a failure usually is to the others in a log. */
    enum Role {
        /** Something was found wrong here. */
        CAUSE,
        /** Something did not answer, which a failure elsewhere may explain. */
        SYMPTOM,
        /** It follows from another failure, or from a shutdown. */
        CONSEQUENCE,
        /** It is no failure by itself. */
        NOTICE
    }
}
