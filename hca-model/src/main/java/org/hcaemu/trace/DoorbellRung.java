package org.hcaemu.trace;

import java.util.List;
import org.hcaemu.prm.wqe.SendDoorbell;

/**
 * A send doorbell has reached its queue. Counters are of WQEBBs, in 16 bits.
 *
 * @param posted the doorbell record's send counter now
 * @param fetched the counter of the next WQE that the device would start
 * @param retired the counter of the oldest WQE that has not completed
 */
public record DoorbellRung(QueueKind kind, int number, int uar, int posted, int fetched, int retired, Bytes doorbell)
        implements Event {
    @Override
    public Topic topic() {
        return Topic.DOORBELL;
    }

    /** The counter of the WQE that the doorbell announces. */
    public int wqeIndex() {
        return new SendDoorbell().wrap(doorbell.buffer(), 0).wqeIndex();
    }

    @Override
    public String summary() {
        return "doorbell " + kind.label(number) + " WQE " + wqeIndex() + ", record says " + posted;
    }

    @Override
    public List<Part> parts() {
        return List.of(new Part(SendDoorbell.layout(), doorbell));
    }
}
