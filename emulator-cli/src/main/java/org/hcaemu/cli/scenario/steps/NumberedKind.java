package org.hcaemu.cli.scenario.steps;

import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.VerbsObject;

/** A kind that is no more than a number from the device. Its declaration takes no keys, and each host can have one. */
abstract class NumberedKind<T extends VerbsObject> extends Kind<T> {
    NumberedKind(String section, String name) {
        super(section, name.concat(":"), "number");
    }

    abstract T allocate(RdmaDevice device);

    @Override
    protected final boolean hasDefault() {
        return true;
    }

    @Override
    protected final Supplier<T> check(Keys keys, ScenarioHost host, Scope scope) {
        return () -> allocate(host.device());
    }

    @Override
    public final void destroy(T object) {
        object.close();
    }
}
