package org.hcaemu.cli.scenario;

import java.util.List;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;
import org.jspecify.annotations.Nullable;

/**
 * A kind of object that a host declares, such as a CQ.
 *
 * @param <T> what it is while the scenario runs
 */
public abstract class Kind<T> {
    private final String section;
    private final Signature signature;
    private final List<String> properties;

    /**
     * Describes a kind.
     *
     * @param section the host's key under which these are declared
     * @param signature the kind's name and a declaration's keys, in the form of {@link Signature#of}
     * @param properties the numbers that an expression can ask of one, as in {@code $alice.cq.number}
     */
    protected Kind(String section, String signature, String... properties) {
        this.section = section;
        this.signature = Signature.of(signature);
        this.properties = List.of(properties);
    }

    public final String name() {
        return signature.name();
    }

    public final String section() {
        return section;
    }

    public final Signature signature() {
        return signature;
    }

    public final List<String> properties() {
        return properties;
    }

    /** Whether a host that declares none gets one, named as the kind, as soon as something needs it. */
    protected boolean hasDefault() {
        return false;
    }

    /** Checks a declaration, and returns what will create the object. A kind that only steps make has none. */
    protected Supplier<T> check(Keys keys, ScenarioHost host, Scope scope) {
        throw keys.node().error("only a step makes a " + name());
    }

    /** One of the {@link #properties()}. */
    protected long property(T object, String property) {
        throw new IllegalArgumentException(property);
    }

    /**
     * The pieces of memory that belong to such an object, as in {@code alice.qp.sq}. The object's own name stands for
     * the first.
     */
    public List<String> parts() {
        return List.of();
    }

    /** The layout of an entry of one of the {@link #parts()}, if it has one, for an object that was declared so. */
    public @Nullable Structure layout(Keys declaration, String part) {
        return null;
    }

    /** Where one of the {@link #parts()} lies. */
    public Site site(T object, String part, ScenarioHost host) {
        throw new IllegalArgumentException(part);
    }

    /** The layout of what {@link #query} returns, if the device can be asked about such an object. */
    public @Nullable Structure context() {
        return null;
    }

    public Flyweight<?> query(T object) {
        throw new IllegalArgumentException(name());
    }

    /** Connects two services of this kind. */
    public void connect(T one, T other, ConnectionOptions options) {
        throw new IllegalArgumentException(name());
    }

    public abstract void destroy(T object);
}
