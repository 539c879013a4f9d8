package org.hcaemu.cli.decode;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a log says of one failure: numbers under the names of the PRM's fields, and a few words. */
final class Facts {
    static final long NOT_GIVEN = -1;

    /** The words of a number that has been taken as decimal, and may be hex. */
    static final String BARE_DIGITS = "bare digits";

    /** Lines of one failure may be so far apart, as when a stack trace goes to a slow console between them. */
    private static final int SECONDS_APART = 10;

    private static final Pattern UPTIME = Pattern.compile("\\[ *+(\\d{1,10}+)\\.\\d++]");

    /** After an {@code @}, it is the peer's. */
    private static final Pattern DEVICE = Pattern.compile("(?<![\\w@])mlx5_(?:bond_)?\\d++(?!\\w)");

    /** The host and process in the prefixes of UCX and of NCCL, and the host in libmlx5's line before a CQE. */
    private static final Pattern ORIGIN =
            Pattern.compile("\\[(?!\\d\\d:|\\d{4}-)([\\w-]++)[\\w.-]*+:(\\d++) *+:[\\d: ]++]"
                    + "|(?<![\\w.-])([\\w-]++)[\\w.-]*+:(\\d++):\\d++ \\[\\d++]|mlx5: ([\\w-]++)[\\w.-]*+: got");

    private final Map<String, Long> numbers = new LinkedHashMap<>();
    private final Map<String, String> words = new LinkedHashMap<>();

    /** The kernel's time, in seconds. */
    private long uptime = NOT_GIVEN;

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

    /** Notes who printed a line, when, and of which device, as far as its start tells. */
    Facts from(String line) {
        DEVICE.matcher(line).results().findFirst().ifPresent(device -> put("device", device.group()));
        UPTIME.matcher(line).results().findFirst().ifPresent(time -> uptime = Long.parseLong(time.group(1)));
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
        boolean atOnce =
                uptime == NOT_GIVEN || other.uptime == NOT_GIVEN || Math.abs(uptime - other.uptime) <= SECONDS_APART;
        return atOnce && agree(numbers, other.numbers) && agree(words, other.words);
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
        uptime = Math.max(uptime, other.uptime);
    }
}
