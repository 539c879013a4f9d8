package org.hcaemu.host.messaging;

import java.time.Duration;
import org.hcaemu.host.Checks;
import org.hcaemu.host.registration.Registrations;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.prm.Internal;
import org.jspecify.annotations.Nullable;

/** A send or a receive, from its posting to its end. Until then, its memory is the endpoint's. */
public final class Transfer {
    public enum Status {
        PENDING,
        DONE,
        /** The message was longer than the receive. None of it was copied. */
        TRUNCATED,
        /** Its own endpoint or context was closed. */
        CANCELLED,
        /** The connection failed. A send may or may not have arrived. */
        FAILED
    }

    private final RdmaDevice device;
    private final boolean send;
    private Status status = Status.PENDING;
    private long length;
    private @Nullable MessageEndpoint endpoint;

    Transfer(Registrations registrations, boolean send) {
        device = registrations.domain().device();
        this.send = send;
    }

    /** It does not wait, so it does not let the adapter run. */
    public Status status() {
        device.spin().polled(status != Status.PENDING);
        return status;
    }

    /** The bytes of the message. A receive knows them once it is matched. */
    public long length() {
        return length;
    }

    /** The endpoint that the message leaves or arrives by; null for a receive that is not matched yet. */
    public @Nullable MessageEndpoint endpoint() {
        return endpoint;
    }

    /** Lets the world run until the transfer ends, for at most {@link RdmaDevice#DEFAULT_TIMEOUT}. */
    public Status await() {
        return await(RdmaDevice.DEFAULT_TIMEOUT);
    }

    /**
     * Lets the world run until the transfer ends.
     *
     * @throws org.hcaemu.host.WaitTimeoutException if this much virtual time passes first
     */
    public Status await(Duration timeout) {
        device.driver()
                .interrupts()
                .await(
                        () -> status != Status.PENDING,
                        Checks.nanosOf(timeout),
                        "end of the transfer",
                        this::explainStall);
        return status;
    }

    /** Says why it has not ended. */
    @Internal
    public String explainStall() {
        return endpoint == null ? "no message has come for the receive" : endpoint.explainStall(send);
    }

    void describe(MessageEndpoint by, long bytes) {
        endpoint = by;
        length = bytes;
    }

    void end(Status how) {
        if (status == Status.PENDING) {
            status = how;
        }
    }
}
