package org.hcaemu.host.verbs;

import org.hcaemu.host.HostException;

/** A work request that had to succeed did not. */
public final class CompletionException extends HostException {
    private final CompletionStatus status;

    CompletionException(WorkCompletion completion) {
        super(completion.toString());
        status = completion.status();
    }

    public CompletionStatus status() {
        return status;
    }
}
