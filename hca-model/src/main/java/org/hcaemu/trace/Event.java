package org.hcaemu.trace;

import java.util.List;
import org.hcaemu.prm.Structure;

/** Something that happened. Each kind is a record, whose components are its details. Releases add kinds. */
public interface Event {
    /** How an event stands to the PRM. */
    enum Severity {
        NORMAL,
        /** An error, handled as specified. */
        ERROR,
        /** The driver did something whose result nothing specifies. */
        UNDEFINED
    }

    /** A PRM structure, and its bytes at the time of an event. */
    record Part(Structure structure, Bytes bytes) {}

    Topic topic();

    default Severity severity() {
        return Severity.NORMAL;
    }

    /** One line for people, without time or host. */
    String summary();

    /** The structures that the event carries, in order: a CQE, a WQE's segments, a frame's headers. */
    default List<Part> parts() {
        return List.of();
    }
}
