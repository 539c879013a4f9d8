package org.hcaemu.device.command;

/** A command's entry or mailboxes are bad. The status goes into the entry, and the reason to the trace. */
final class DeliveryFailure extends Exception {
    private final int status;

    DeliveryFailure(int status, String reason) {
        super(reason, null, false, false);
        this.status = status;
    }

    int status() {
        return status;
    }

    String reason() {
        return String.valueOf(getMessage());
    }
}
