package org.hcaemu.cli.decode;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hcaemu.cli.report.Advice;
import org.hcaemu.cli.report.FieldValue;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.jspecify.annotations.Nullable;

/** One thing that was found: its bytes and fields, and what they mean. */
final class Decoded {
    /** The values of one structure. In JSON their names follow the prefix. */
    record Table(Structure structure, String prefix, List<FieldValue> values) {}

    final String type;
    final Bytes bytes;
    final Set<String> story = new LinkedHashSet<>();
    final Set<String> causes = new LinkedHashSet<>();
    final Set<String> checks = new LinkedHashSet<>();
    final List<Table> tables = new ArrayList<>();

    /** Values under the names that drivers' own structures and messages give them. */
    final Map<String, Long> aliases = new LinkedHashMap<>();

    @Nullable
    Failure failure;

    Decoded(String type, Bytes bytes) {
        this.type = type;
        this.bytes = bytes;
    }

    /** Adds a paragraph. The first says what happened. */
    Decoded say(String paragraph) {
        story.add(paragraph);
        return this;
    }

    /** Adds the advice on a subject, if there is any. */
    Decoded advise(String subject) {
        Advice advice = Advice.on(subject);
        story.addAll(advice.says());
        causes.addAll(advice.causes());
        checks.addAll(advice.checks());
        return this;
    }

    Decoded show(String prefix, Event.Part part) {
        return show(prefix, part.structure(), FieldValue.of(part));
    }

    Decoded show(String prefix, Structure structure, List<FieldValue> values) {
        tables.add(new Table(structure, prefix, values));
        return this;
    }

    /** Shows those of a structure's fields that a log gives in words. */
    Decoded show(Structure structure, Facts facts) {
        List<FieldValue> given = new ArrayList<>();
        for (Field field : structure.fields()) {
            if (facts.has(field.name())) {
                given.add(new FieldValue(field, facts.get(field.name()), null));
            }
        }
        return given.isEmpty() ? this : show("", structure, given);
    }

    Decoded fails(FailureKind kind, Facts facts, String label, Failure.Role role) {
        failure = new Failure(kind, facts, label, role);
        return this;
    }

    /** All that is said, as one text. */
    String explanation() {
        return String.join(" ", story)
                + (causes.isEmpty() ? "" : " Likely causes: " + String.join(" ", causes))
                + (checks.isEmpty() ? "" : " What to check: " + String.join(" ", checks));
    }

    static String hex(long value) {
        return "0x" + Long.toHexString(value);
    }

    /** The sentence that the schema has for a value. */
    static String meaning(Enumeration enumeration, long value) {
        Enumeration.Value named = enumeration.find(value);
        return named == null ? "This value is not known." : named.description();
    }
}
