package org.hcaemu.cli.serve;

import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.hcaemu.bus.PciFunction;
import org.hcaemu.cli.serve.vfio.VfioSlot;
import org.hcaemu.device.Adapter;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.TeardownHcaIn;
import org.hcaemu.prm.command.TeardownProfile;
import org.hcaemu.trace.CommandExecuted;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.FunctionStopped;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;

/** An adapter that guests use in turn. It tells what a driver leaves behind. */
final class GuestCard implements VfioSlot.Card {
    private final String name;
    private final Adapter adapter;
    private final Consumer<String> notices;
    private final Consumer<String> warnings;
    private Map<String, Integer> dropped = Map.of();

    GuestCard(String name, Adapter adapter, Trace trace, Consumer<String> notices, Consumer<String> warnings) {
        this.name = name;
        this.adapter = adapter;
        this.notices = notices;
        this.warnings = warnings;
        trace.subscribe(Set.of(Topic.STATE, Topic.COMMAND), this::onEvent);
    }

    /** A forced teardown, as at a shutdown, is meant to leave the objects to the adapter. */
    private void onEvent(long time, String source, Event event) {
        if (!source.equals(name)) {
            return;
        }
        if (event instanceof FunctionStopped stopped) {
            dropped = stopped.leaked();
        } else if (event instanceof CommandExecuted command && isGracefulTeardown(command)) {
            if (dropped.isEmpty()) {
                notices.accept(name + ": torn down, with no object left");
            } else {
                warnings.accept(name + ": torn down; the driver leaked " + describe(dropped));
            }
        }
    }

    private static boolean isGracefulTeardown(CommandExecuted command) {
        return command.opcode() == TeardownHcaIn.OPCODE
                && command.status() == CommandStatus.OK
                && new TeardownHcaIn()
                                .wrap(command.parts().get(0).bytes().buffer(), 0)
                                .profile()
                        == TeardownProfile.GRACEFUL_CLOSE;
    }

    @Override
    public PciFunction function() {
        return adapter;
    }

    @Override
    public void clientArrived() {
        notices.accept(name + ": a guest has connected");
    }

    @Override
    public void clientLeft() {
        String held = describe(adapter.liveObjects());
        notices.accept(name + ": the guest has left" + (held.isEmpty() ? "" : ", still holding " + held));
    }

    private static String describe(Map<String, Integer> objects) {
        return objects.entrySet().stream()
                .map(kind -> kind.getValue() + " " + kind.getKey())
                .collect(Collectors.joining(", "));
    }
}
