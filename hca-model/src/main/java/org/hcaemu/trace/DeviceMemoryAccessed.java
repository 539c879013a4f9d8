package org.hcaemu.trace;

/**
 * The processor has loaded or stored device memory.
 *
 * @param offset in BAR 0, of the memory itself even if the access went to an alias
 * @param value what was loaded, stored or added, as a little-endian processor has it
 */
public record DeviceMemoryAccessed(Kind kind, long offset, int size, long value) implements Event {
    /** What the access did. */
    public enum Kind {
        LOAD,
        STORE,
        INCREMENT,
        TEST_AND_SET
    }

    @Override
    public Topic topic() {
        return Topic.PAYLOAD;
    }

    @Override
    public String summary() {
        return "device memory at 0x" + Long.toHexString(offset) + ": " + kind + " of " + size + " bytes, 0x"
                + Long.toHexString(value);
    }
}
