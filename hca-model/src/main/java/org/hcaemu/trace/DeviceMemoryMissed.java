package org.hcaemu.trace;

/**
 * An access to the window of device memory, or to an alias of it, did nothing. A load gives all ones.
 *
 * @param offset in BAR 0
 */
public record DeviceMemoryMissed(Reason reason, boolean store, long offset, int size) implements Event {
    /** Why. */
    public enum Reason {
        UNALLOCATED("no allocation covers it"),
        MISALIGNED("stores must be whole, aligned dwords"),
        NO_ALIAS("MODIFY_MEMIC has not mapped this alias"),
        WRONG_OPERATION("an increment is a store of one byte, and a test-and-set a load of one byte");

        private final String description;

        Reason(String description) {
            this.description = description;
        }
    }

    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public Severity severity() {
        return Severity.UNDEFINED;
    }

    @Override
    public String summary() {
        return "a " + (store ? "store" : "load") + " of " + size + " bytes at 0x" + Long.toHexString(offset)
                + " of the BAR misses device memory: " + reason.description;
    }
}
