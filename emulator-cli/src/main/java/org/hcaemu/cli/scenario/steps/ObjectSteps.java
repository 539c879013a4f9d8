package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;
import org.hcaemu.trace.Bytes;

/** Steps that apply to an object of any kind. */
public final class ObjectSteps implements Family {
    @Override
    public List<String> signatures() {
        return List.of("query: object fields save", "destroy: object", "create: object");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        Declared<?> object = scope.findAny(keys.get("object"), null);
        return switch (keys.name()) {
            case "destroy" -> object::destroy;
            case "create" -> object::create;
            default -> query(object, keys, scope);
        };
    }

    private static Runnable query(Declared<?> object, Keys keys, Scope scope) {
        Structure layout = object.kind().context();
        if (layout == null) {
            throw keys.get("object").error("there is no query for " + object + "; the step 'command' can send any");
        }
        return query(object.host(), object.toString(), layout, keys, scope, object::query);
    }

    /** Shows a structure that the device gives, and does what the keys {@code fields} and {@code save} ask. */
    static Runnable query(
            ScenarioHost host, String what, Structure layout, Keys keys, Scope scope, Supplier<Flyweight<?>> source) {
        FieldValues fields = FieldValues.expected(keys, "fields", layout, scope);
        Saves saves = Saves.of(keys, layout, scope);
        return () -> {
            Flyweight<?> answer = source.get();
            host.report(what, layout, Bytes.copyOf(answer.buffer(), answer.offset(), layout.size()));
            fields.expectIn(answer.buffer(), answer.offset(), what);
            saves.takeFrom(answer.buffer(), answer.offset());
        };
    }
}
