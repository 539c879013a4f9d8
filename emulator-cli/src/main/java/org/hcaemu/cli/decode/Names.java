package org.hcaemu.cli.decode;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.hcaemu.cli.io.Resources;

/** One table of names.txt: what programs print for the values of a status, an event or the like. */
final class Names {
    private static final Map<String, Names> TABLES = read();

    private record Name(String text, long number, boolean vague) {
        String lowerCase() {
            return text.toLowerCase(Locale.ROOT);
        }
    }

    private final List<Name> names = new ArrayList<>();
    private final Map<String, Long> numbers = new HashMap<>();

    private Names() {}

    static Names of(String table) {
        Names names = TABLES.get(table);
        if (names == null) {
            throw new IllegalStateException("names.txt has no table " + table);
        }
        return names;
    }

    /** The names in lower case. */
    List<String> all(boolean vagueToo) {
        List<String> all = new ArrayList<>();
        for (Name name : names) {
            if (vagueToo || !name.vague()) {
                all.add(name.lowerCase());
            }
        }
        return all;
    }

    /** The number that a name in lower case stands for, or {@link Facts#NOT_GIVEN}. */
    long number(String name) {
        return numbers.getOrDefault(name, Facts.NOT_GIVEN);
    }

    /** A number's names, in the order of the table. */
    List<String> namesOf(long number) {
        List<String> found = new ArrayList<>();
        for (Name name : names) {
            if (name.number() == number) {
                found.add(name.text());
            }
        }
        return found;
    }

    private static Map<String, Names> read() {
        Map<String, Names> tables = new HashMap<>();
        for (String line : Resources.text(Names.class, "names.txt").split("\n", -1)) {
            if (!line.isBlank() && !line.startsWith("#")) {
                String[] row = line.split(" ", 3);
                tables.putIfAbsent(row[0], new Names());
                for (String name : row[2].split("\\|", -1)) {
                    tables.get(row[0]).add(name.strip(), Long.decode(row[1]));
                }
            }
        }
        return tables;
    }

    private void add(String entry, long number) {
        Name name = new Name(entry.replace("? ", ""), number, entry.startsWith("?"));
        names.add(name);
        numbers.put(name.lowerCase(), number);
    }
}
