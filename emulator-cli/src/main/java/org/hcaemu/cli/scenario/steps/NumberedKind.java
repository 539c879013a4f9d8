package org.hcaemu.cli.scenario.steps;

import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.VerbsObject;

/** A kind that is no more than a number from the device. Its declaration takes no keys, and each host can have one. */
class NumberedKind<T extends VerbsObject> extends Kind<T> {
    private final Function<RdmaDevice, T> allocation;
    private final ToIntFunction<T> number;

    NumberedKind(String section, String name, Function<RdmaDevice, T> allocation, ToIntFunction<T> number) {
        super(section, name.concat(":"), "number");
        this.allocation = allocation;
        this.number = number;
    }

    @Override
    protected final boolean hasDefault() {
        return true;
    }

    @Override
    protected final Supplier<T> check(Keys keys, ScenarioHost host, Scope scope) {
        return () -> allocation.apply(host.device());
    }

    @Override
    protected final long property(T object, String property) {
        return number.applyAsInt(object);
    }

    @Override
    public final void destroy(T object) {
        object.close();
    }
}
