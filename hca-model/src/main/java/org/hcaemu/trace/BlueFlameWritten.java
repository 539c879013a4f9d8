package org.hcaemu.trace;

import java.util.List;
import org.hcaemu.prm.wqe.ControlSegment;

/** The rest of a WQE has followed its doorbell into a BlueFlame buffer. */
public record BlueFlameWritten(QueueKind kind, int number, int counter, Bytes wqe) implements Event {
    @Override
    public Topic topic() {
        return Topic.DOORBELL;
    }

    @Override
    public String summary() {
        return "BlueFlame " + kind.label(number) + " WQE " + counter + ", " + wqe.length() + " bytes";
    }

    @Override
    public List<Part> parts() {
        return List.of(new Part(ControlSegment.layout(), wqe.slice(0, ControlSegment.SIZE)));
    }
}
