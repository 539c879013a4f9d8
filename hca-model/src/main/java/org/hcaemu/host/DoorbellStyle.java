package org.hcaemu.host;

/** The ways to tell a UAR of new WQEs. The device treats them all alike. */
public enum DoorbellStyle {
    /** The last WQE's first eight bytes, as one write. */
    ONE_64_BIT_WRITE,
    /** The same bytes, as a 32-bit processor writes them. */
    TWO_32_BIT_WRITES,
    /** A copy of the WQE. Several WQEs at once, or one of more than 256 bytes, get a plain doorbell instead. */
    BLUEFLAME,
    /** As {@link #BLUEFLAME}, padded with zeros to the whole 256-byte buffer. */
    WHOLE_BLUEFLAME_BUFFER
}
