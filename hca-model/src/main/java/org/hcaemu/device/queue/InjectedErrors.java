package org.hcaemu.device.queue;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The vendor's codes that go with a syndrome that a fault has chosen: those of its most usual cause. */
public final class InjectedErrors {
    private static final List<WqeError> USUAL = List.of(
            WqeError.TOO_LONG,
            WqeError.MALFORMED,
            WqeError.GATHER_REFUSED,
            WqeError.FLUSHED,
            WqeError.UMR_KEY,
            WqeError.BAD_RESPONSE,
            WqeError.WRITE_REFUSED,
            WqeError.REMOTE_INVALID_REQUEST,
            WqeError.REMOTE_ACCESS,
            WqeError.REMOTE_OPERATION,
            WqeError.RETRY_EXCEEDED,
            WqeError.RNR_RETRY_EXCEEDED);

    private InjectedErrors() {}

    /** Null for the syndrome 0. */
    public static @Nullable WqeError of(int syndrome) {
        if (syndrome == 0) {
            return null;
        }
        for (WqeError error : USUAL) {
            if (error.syndrome() == syndrome) {
                return error;
            }
        }
        return new WqeError(syndrome, 0, 0, 0);
    }
}
