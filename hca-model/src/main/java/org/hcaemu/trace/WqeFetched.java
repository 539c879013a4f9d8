package org.hcaemu.trace;

import java.util.List;
import org.hcaemu.prm.qp.ServiceType;

/**
 * The device has read a WQE for the first time.
 *
 * @param format the {@link ServiceType} of a send WQE's QP, or one of the constants here
 */
public record WqeFetched(QueueKind kind, int number, int counter, int format, Bytes wqe) implements Event {
    /** The format of an Ethernet send WQE. */
    public static final int ETHERNET = -1;

    /** The format of a receive WQE that is data segments alone. */
    public static final int CYCLIC = -2;

    /** The format of a receive WQE that starts with a next segment. */
    public static final int LINKED = -3;

    @Override
    public Topic topic() {
        return Topic.WQE;
    }

    @Override
    public String summary() {
        return "WQE " + kind.label(number) + " #" + counter + " " + WqeDissection.summary(wqe, format);
    }

    @Override
    public List<Part> parts() {
        return WqeDissection.parts(wqe, format);
    }
}
