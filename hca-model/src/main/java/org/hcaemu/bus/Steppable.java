package org.hcaemu.bus;

/** Something that works in bounded steps, by an injected clock. */
public interface Steppable {
    /** The deadline of something that waits for nothing. */
    long NEVER = Long.MAX_VALUE;

    /** Does some of the work that is due, and returns how much: 0 means idle until input or the next deadline. */
    int doWork();

    /** The earliest time at which it may have work without input, or {@link #NEVER}. It may have passed. */
    long nextDeadline();
}
