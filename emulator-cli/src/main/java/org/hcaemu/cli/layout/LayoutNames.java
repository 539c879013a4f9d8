package org.hcaemu.cli.layout;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.NearestWord;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandOpcode;

/** Finds structures by what people call them. */
public final class LayoutNames {
    /** The names that the shell completes. */
    public static final class Candidates implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Layouts.all().stream()
                    .flatMap(structure -> aliases(structure).stream())
                    .distinct()
                    .iterator();
        }
    }

    private LayoutNames() {}

    /** The one structure of this name. */
    public static Structure require(String word) {
        List<Structure> found = named(word);
        if (found.isEmpty()) {
            throw unknown(word);
        }
        if (found.size() > 1) {
            throw new BadInput("'" + word + "' is a command; say " + found.get(0) + " or " + found.get(1));
        }
        return found.get(0);
    }

    /** The structure with this name or Linux name in any spelling, or the input and output of this command. */
    static List<Structure> named(String word) {
        Structure exact = Layouts.find(word);
        if (exact != null) {
            return List.of(exact);
        }
        String name =
                NearestWord.plain(word.strip().replaceFirst("(?i)^(struct +)?(mlx5_(ifc_)?)?(.*?)(_bits)?$", "$4"));
        for (Structure structure : Layouts.all()) {
            for (String alias : aliases(structure)) {
                if (NearestWord.plain(alias).equals(name)) {
                    return List.of(structure);
                }
            }
        }
        for (Enumeration.Value command : CommandOpcode.enumeration().values()) {
            Structure input = Layouts.commandInput((int) command.number());
            Structure output = Layouts.commandOutput((int) command.number());
            if (input != null
                    && output != null
                    && NearestWord.plain(command.name()).equals(name)) {
                return List.of(input, output);
            }
        }
        return List.of();
    }

    /** The structures in whose name, topic, fields or named values the word occurs, each with those fields. */
    static Map<Structure, List<Field>> search(String word) {
        String part = NearestWord.plain(word);
        Map<Structure, List<Field>> found = new LinkedHashMap<>();
        for (Structure structure : Layouts.all()) {
            List<Field> fields = structure.fields().stream()
                    .filter(field -> mentions(field, part))
                    .toList();
            if (!fields.isEmpty()
                    || structure.topic().equals(part)
                    || aliases(structure).stream()
                            .anyMatch(alias -> NearestWord.plain(alias).contains(part))) {
                found.put(structure, fields);
            }
        }
        return found;
    }

    private static boolean mentions(Field field, String part) {
        Enumeration values = field.enumeration();
        return NearestWord.plain(field.name()).contains(part)
                || (values != null
                        && (NearestWord.plain(values.name()).equals(part)
                                || values.values().stream().anyMatch(value -> NearestWord.plain(value.name())
                                        .equals(part))));
    }

    static BadInput unknown(String word) {
        List<String> names = new ArrayList<>();
        for (Structure structure : Layouts.all()) {
            names.addAll(aliases(structure));
        }
        String hint = NearestWord.hint(word, names);
        return new BadInput(
                "no layout is called '" + word + "'" + (hint.isEmpty() ? "; 'hcaemu layout' lists them" : hint));
    }

    private static List<String> aliases(Structure structure) {
        String linuxName = structure.linuxName();
        return linuxName == null ? List.of(structure.name()) : List.of(structure.name(), linuxName);
    }
}
