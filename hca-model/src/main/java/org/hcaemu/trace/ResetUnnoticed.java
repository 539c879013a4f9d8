package org.hcaemu.trace;

/**
 * A PCI reset has hit a running function, and its driver goes on as if none had.
 *
 * @param access what the driver did, before it had set up its command queue again
 */
public record ResetUnnoticed(String access) implements Event {
    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }

    @Override
    public String summary() {
        return "a PCI reset dropped all its queues and keys while it ran, and the driver still " + access;
    }
}
