package org.hcaemu.trace;

import java.util.List;
import org.hcaemu.prm.wqe.ControlSegment;

/** A WQE can't be run as it is written, and gets an error CQE. */
public record WqeRejected(QueueKind kind, int number, int counter, Reason reason, String cause, Bytes wqe)
        implements Event {
    /** What is wrong with a WQE. */
    public enum Reason {
        /** Its index or queue number is not that of its place. */
        MISPLACED,
        /** Its {@code ds} is 0, too large, or at odds with its segments. */
        SIZE,
        /** Its opcode, or something that it asks for, is not possible on this queue. */
        OPERATION,
        /** Its message is too long. */
        LENGTH
    }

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
        return kind.label(number) + " WQE " + counter + " rejected: " + cause;
    }

    @Override
    public List<Part> parts() {
        return List.of(new Part(ControlSegment.layout(), wqe.slice(0, ControlSegment.SIZE)));
    }
}
