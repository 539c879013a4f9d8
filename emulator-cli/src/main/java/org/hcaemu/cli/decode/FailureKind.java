package org.hcaemu.cli.decode;

import java.util.Locale;
import org.hcaemu.trace.Bytes;

/** The kinds of failure, whose names are the types in the output. */
enum FailureKind {
    FAILED_COMMAND,
    /** The start of a failed command's line, which is refused and never explained. */
    CUT_COMMAND,
    FAILED_COMPLETION,
    ASYNC_EVENT,
    TX_TIMEOUT,
    SIGNATURE_ERROR,
    HEALTH;

    static FailureKind of(String type) {
        return valueOf(type.toUpperCase(Locale.ROOT));
    }

    String type() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Adds the facts that follow from those of a line, and returns false if they tell of no failure. */
    boolean complete(Facts facts) {
        return switch (this) {
            case FAILED_COMMAND -> CommandFailure.complete(facts);
            case FAILED_COMPLETION -> CompletionError.complete(facts);
            case ASYNC_EVENT -> AsyncEvent.complete(facts);
            default -> true;
        };
    }

    /** Whether the lines that follow may tell more. If not, a log that is still growing need not be waited for. */
    boolean awaitsMore(Facts facts) {
        return this == FAILED_COMMAND ? !facts.has("status") : this != ASYNC_EVENT && this != HEALTH;
    }

    Decoded explain(Facts facts) {
        Decoded decoded = new Decoded(type(), Bytes.copyOf(new byte[0]));
        switch (this) {
            case FAILED_COMMAND -> CommandFailure.explainWords(facts, decoded);
            case FAILED_COMPLETION -> CompletionError.explainWords(facts, decoded);
            case ASYNC_EVENT -> AsyncEvent.explain(facts, decoded);
            case TX_TIMEOUT -> TransmitTimeout.explain(facts, decoded);
            case SIGNATURE_ERROR -> SignatureError.explain(facts, decoded);
            case CUT_COMMAND, HEALTH -> throw new IllegalStateException("no line explains a " + type());
        }
        decoded.aliases.putAll(facts.numbers());
        return decoded;
    }
}
