package org.hcaemu.cli.scenario.steps;

import java.util.ArrayList;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.collections.MutableLong;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;

/** The key {@code save}: which fields of a structure go to which variables. */
final class Saves {
    private record Save(MutableLong variable, Field field) {}

    private final List<Save> saves = new ArrayList<>();

    private Saves() {}

    /** Reads {@code save: {variable: field}}; in {@code save: [field]} each variable is named as its field. */
    static Saves of(Keys keys, Structure layout, Scope scope) {
        Saves result = new Saves();
        for (YamlNode item : keys.optional("save").items()) {
            for (YamlNode.Entry entry : item.isScalar() ? List.of(new YamlNode.Entry(item, item)) : item.entries()) {
                Field field = FieldValues.scalar(entry.value(), layout);
                result.saves.add(new Save(scope.variable(entry.key()), field));
            }
        }
        if (keys.has("save") && result.saves.isEmpty()) {
            throw keys.get("save").error("'save' names no field");
        }
        return result;
    }

    /** The bytes from the structure's start to the end of the last of these fields. */
    int extent() {
        int extent = 0;
        for (Save save : saves) {
            extent = Math.max(extent, FieldValues.extentOf(save.field()));
        }
        return extent;
    }

    void takeFrom(DirectBuffer buffer, int offset) {
        for (Save save : saves) {
            save.variable().set(save.field().get(buffer, offset));
        }
    }
}
