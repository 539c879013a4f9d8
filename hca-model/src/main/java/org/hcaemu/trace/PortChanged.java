package org.hcaemu.trace;

import java.util.List;
import org.hcaemu.prm.eq.PortChange;
import org.hcaemu.prm.wire.PortInfo;
import org.hcaemu.prm.wire.PortState;

/**
 * An InfiniBand port's link or its manager has changed it.
 *
 * @param change a {@link PortChange}
 * @param info its {@link PortInfo} afterwards
 */
public record PortChanged(int change, Bytes info) implements Event {
    @Override
    public Topic topic() {
        return Topic.STATE;
    }

    @Override
    public String summary() {
        PortInfo port = new PortInfo().wrap(info.buffer(), 0);
        return "port event " + PortChange.nameOf(change) + ": " + PortState.nameOf(port.portState()) + ", LID "
                + port.lid();
    }

    @Override
    public List<Part> parts() {
        return List.of(new Part(PortInfo.layout(), info));
    }
}
