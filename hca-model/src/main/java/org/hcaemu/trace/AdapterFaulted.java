package org.hcaemu.trace;

/**
 * A fault of the adapter has been injected, or strikes.
 *
 * @param id tells the faults of one adapter apart
 * @param struck it takes effect now; else it waits for its chance
 * @param number the QP, CQ, opcode or vector that it strikes, and otherwise 0
 * @param fault the fault in words
 */
public record AdapterFaulted(int id, Kind kind, boolean struck, int number, String fault) implements Event {
    /** What goes wrong. */
    public enum Kind {
        FATAL,
        FAILED_QP,
        FAILED_CQ,
        FAILED_WQE,
        FAILED_COMMAND,
        HUNG_COMMAND,
        SLOW_COMMAND,
        LOST_INTERRUPT
    }

    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public Severity severity() {
        return struck ? Severity.ERROR : Severity.NORMAL;
    }

    @Override
    public String summary() {
        return (struck ? "an injected fault strikes: " : "a fault is injected: ") + fault;
    }
}
