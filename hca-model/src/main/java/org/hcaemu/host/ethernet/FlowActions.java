package org.hcaemu.host.ethernet;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.prm.steering.FlowAction;

/** What a flow entry does with the frames that match it. The setters chain. */
public final class FlowActions {
    final int fate;
    final List<NicObject> destinations = new ArrayList<>();
    final List<FlowCounter> counters = new ArrayList<>();
    int tag;

    private FlowActions(int fate) {
        this.fate = fate;
    }

    /** Gives each TIR a copy. */
    public static FlowActions forwardTo(Tir... tirs) {
        FlowActions actions = new FlowActions(FlowAction.FWD_DEST);
        actions.destinations.addAll(List.of(tirs));
        return actions;
    }

    /** Goes on in a table of a higher level, after each TIR has got a copy. */
    public static FlowActions goTo(FlowTable table, Tir... tirs) {
        FlowActions actions = forwardTo(tirs);
        actions.destinations.add(table);
        return actions;
    }

    public static FlowActions drop() {
        return new FlowActions(FlowAction.DROP);
    }

    /** Ends steering in a transmit table, and sends the frame. */
    public static FlowActions allow() {
        return new FlowActions(FlowAction.ALLOW);
    }

    /** A number of 24 bits for the frame's CQE. */
    public FlowActions tag(int flowTag) {
        tag = flowTag;
        return this;
    }

    public FlowActions count(FlowCounter counter) {
        counters.add(counter);
        return this;
    }
}
