package org.hcaemu.cli.scenario.steps;

import java.util.List;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.FieldValues;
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
        FieldValues fields = FieldValues.expected(keys.optional("fields"), layout, scope);
        Saves saves = Saves.of(keys, layout, scope);
        return () -> {
            Flyweight<?> context = object.query();
            object.host()
                    .report(object.toString(), layout, Bytes.copyOf(context.buffer(), context.offset(), layout.size()));
            fields.expectIn(context.buffer(), context.offset(), object.toString());
            saves.takeFrom(context.buffer(), context.offset());
        };
    }
}
