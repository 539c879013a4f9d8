package org.hcaemu.cli.scenario;

import java.util.function.Consumer;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.prm.Flyweight;
import org.jspecify.annotations.Nullable;

/** A named object of a host. Steps hold this while they are checked, and {@link #get} the object when they run. */
public final class Declared<T> {
    private final Kind<T> kind;
    private final ScenarioHost host;
    private final String name;
    private final Keys keys;
    private final boolean isReadable;
    private boolean checking;
    private boolean checked;
    private boolean madeByStep;
    private @Nullable Supplier<T> creation;
    private @Nullable T object;

    Declared(Kind<T> kind, ScenarioHost host, String name, YamlNode declaration, Mistakes mistakes) {
        this.kind = kind;
        this.host = host;
        this.name = name;
        isReadable = mistakes.attempt(declaration, () -> kind.signature().read(declaration));
        keys = kind.signature().read(isReadable ? declaration : YamlNode.empty(declaration.place()));
    }

    public Kind<T> kind() {
        return kind;
    }

    public ScenarioHost host() {
        return host;
    }

    /** The keys of the declaration. */
    public Keys keys() {
        return keys;
    }

    public T get() {
        if (object == null) {
            throw new StepFailure(
                    this + (creation == null ? " has not been made, or has been destroyed" : " has been destroyed"));
        }
        return object;
    }

    public void destroy() {
        kind.destroy(get());
        object = null;
    }

    /** Asks the device for the object's context. */
    public Flyweight<?> query() {
        return kind.query(get());
    }

    /** Checks the declaration once. What it names is checked meanwhile, and so is created before it. */
    void check(Scope scope) {
        if (!isReadable) {
            throw new Mistakes.FollowOn();
        }
        if (checked || madeByStep) {
            return;
        }
        if (checking) {
            throw keys.node().error(this + " depends on itself");
        }
        checking = true;
        scope.checkDeclaration(keys.node(), () -> creation = kind.check(keys, host, scope));
        checked = true;
        scope.beforeSteps(keys.node(), this::create);
    }

    /** Returns what gives this name to each object that a step makes. */
    Consumer<T> madeByStep() {
        madeByStep = true;
        return made -> object = made;
    }

    /** Creates the object as it was declared. */
    public void create() {
        if (object != null || creation == null) {
            throw new StepFailure(this + (creation == null ? " has no declaration" : " exists already"));
        }
        object = creation.get();
    }

    /** Where one of the kind's parts lies. */
    public Site site(String part) {
        return kind.site(get(), part, host);
    }

    long property(String property) {
        return kind.property(get(), property);
    }

    @Override
    public String toString() {
        return host.name() + "." + name;
    }
}
