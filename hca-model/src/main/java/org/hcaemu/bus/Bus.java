package org.hcaemu.bus;

import org.agrona.concurrent.NanoClock;

/** What a driver has of its machine: an enabled function's BAR, RAM that the function reaches, interrupts and time. */
public interface Bus extends NanoClock {
    Mmio bar();

    Memory memory();

    /** Sends the function's interrupts to this handler from now on. */
    void interruptsTo(Interrupts handler);

    /**
     * Lets the rest of the world run, as a driver does by waiting: some work if any is due, and otherwise time, up to
     * the next timer but not past {@code deadline}. Returns false once nothing more will happen by the deadline. The
     * clock then stands at the deadline, unless that is {@link Steppable#NEVER}.
     */
    boolean advance(long deadline);
}
