package org.hcaemu.trace;

import java.util.List;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.DeliveryStatus;

/** A command's entry or mailboxes were bad, so it did not run. */
public record CommandNotDelivered(int slot, int deliveryStatus, String cause, Bytes entry) implements Event {
    @Override
    public Topic topic() {
        return Topic.COMMAND;
    }

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }

    @Override
    public String summary() {
        return "command in slot " + slot + " not delivered: " + DeliveryStatus.nameOf(deliveryStatus) + ": " + cause;
    }

    @Override
    public List<Part> parts() {
        return List.of(new Part(CommandEntry.layout(), entry));
    }
}
