package org.hcaemu.cli.decode;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a log says of one failure: numbers under the names of the PRM's fields, and a few words. */
final class Facts {
    static final long NOT_GIVEN = -1;

    /** The host and process in the prefixes of UCX and of NCCL, and the host in libmlx5's line before a CQE. */
    private static final Pattern ORIGIN =
            Pattern.compile("\\[(?!\\d\\d:|\\d{4}-)([\\w-]++)[\\w.-]*+:(\\d++) *+:[\\d: ]++]"
                    + "|(?<![\\w.-])([\\w-]++)[\\w.-]*+:(\\d++):\\d++ \\[\\d++]|mlx5: ([\\w-]++)[\\w.-]*+: got");

    private final Map<String, Long> numbers = new LinkedHashMap<>();
    private final Map<String, String> words = new LinkedHashMap<>();

    boolean has(String name) {
        return numbers.containsKey(name);
    }

    long get(String name) {
        return numbers.getOrDefault(name, NOT_GIVEN);
    }

    /** The words of this name, or none. */
    String words(String name) {
        return words.getOrDefault(name, "");
    }

    Facts put(String name, long number) {
        numbers.put(name, number);
        return this;
    }

    Facts put(String name, String text) {
        words.put(name, text);
        return this;
    }

    long remove(String name) {
        long number = get(name);
        numbers.remove(name);
        return number;
    }

    Map<String, Long> numbers() {
        return Collections.unmodifiableMap(numbers);
    }

    /** Notes who printed a line, if its start tells. */
    Facts from(String line) {
        Matcher origin = ORIGIN.matcher(line);
        for (int group = origin.find() ? 1 : Integer.MAX_VALUE; group <= origin.groupCount(); group++) {
            if (origin.group(group) != null) {
                put(group % 2 == 1 ? "host" : "process", origin.group(group));
            }
        }
        return this;
    }

    /** Whether nothing that both give differs. */
    boolean agreeWith(Facts other) {
        return agree(numbers, other.numbers) && agree(words, other.words);
    }

    boolean shareNumberWith(Facts other) {
        return !Collections.disjoint(numbers.keySet(), other.numbers.keySet());
    }

    private static <T> boolean agree(Map<String, T> one, Map<String, T> other) {
        for (Map.Entry<String, T> fact : one.entrySet()) {
            if (!fact.getValue().equals(other.getOrDefault(fact.getKey(), fact.getValue()))) {
                return false;
            }
        }
        return true;
    }

    void addAll(Facts other) {
        numbers.putAll(other.numbers);
        words.putAll(other.words);
    }
}
