package org.hcaemu.cli.scenario.steps;

import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.NicObject;

/** A kind of object that comes from a host's {@link Nic}. */
abstract class NicKind<T extends NicObject> extends Kind<T> {
    NicKind(String section, String signature) {
        super(section, signature, "number");
    }

    @Override
    protected long property(T object, String property) {
        return object.number();
    }

    @Override
    public void destroy(T object) {
        object.close();
    }
}
