package org.hcaemu.cli.scenario.yaml;

import java.util.List;
import java.util.Map;
import java.util.function.IntConsumer;

/** The values that a step or a declaration was given, by key. */
public final class Keys {
    private final Signature signature;
    private final YamlNode node;
    private final Map<String, YamlNode> values;

    Keys(Signature signature, YamlNode node, Map<String, YamlNode> values) {
        this.signature = signature;
        this.node = node;
        this.values = values;
    }

    /** The name of the step or declaration. */
    public String name() {
        return signature.name();
    }

    public YamlNode node() {
        return node;
    }

    public boolean has(String key) {
        return values.containsKey(key);
    }

    public YamlNode get(String key) {
        YamlNode value = values.get(key);
        if (value == null) {
            throw node.error(name() + " needs the key '" + key + "'");
        }
        return value;
    }

    /** The value, or an empty node if the key is absent. */
    public YamlNode optional(String key) {
        return has(key) ? get(key) : YamlNode.empty(node.place());
    }

    /** Which of these keys is given, or "" if none is. They exclude each other. */
    public String atMostOne(String... keys) {
        String found = "";
        for (String key : keys) {
            if (has(key) && !found.isEmpty()) {
                throw get(key).error(name() + " takes '" + found + "' or '" + key + "', not both");
            }
            found = has(key) ? key : found;
        }
        return found;
    }

    public String exactlyOne(String... keys) {
        String found = atMostOne(keys);
        if (found.isEmpty()) {
            throw node.error(name() + " needs one of the keys " + String.join(", ", keys));
        }
        return found;
    }

    /** Refuses keys that would have no effect. The reason continues "'key' ...". */
    public void refuse(String reason, String... keys) {
        for (String key : keys) {
            if (has(key)) {
                throw get(key).error("'" + key + "' " + reason);
            }
        }
    }

    public boolean flag(String key, boolean fallback) {
        return has(key) ? get(key).flag() : fallback;
    }

    public long number(String key, long fallback, long min, long max) {
        return has(key) ? Quantities.number(get(key), min, max) : fallback;
    }

    public int integer(String key, int fallback, int min, int max) {
        return (int) number(key, fallback, min, max);
    }

    public int powerOfTwo(String key, int fallback, int min, int max) {
        int value = integer(key, fallback, min, max);
        if (has(key) && Integer.bitCount(value) > 1) {
            int below = Integer.highestOneBit(value);
            throw get(key).error("'" + key + "' must be a power of two, such as " + below + " or " + 2 * below);
        }
        return value;
    }

    public long duration(String key, long fallback) {
        return has(key) ? Quantities.duration(get(key)) : fallback;
    }

    /** Hands a number that is given to a setter, which may refuse it. */
    public void ifGiven(String key, int max, IntConsumer setter) {
        if (has(key)) {
            try {
                setter.accept(integer(key, 0, 0, max));
            } catch (IllegalArgumentException e) {
                throw get(key).error(String.valueOf(e.getMessage()));
            }
        }
    }

    public <E extends Enum<E>> E choice(String key, E fallback, E[] constants) {
        return has(key) ? get(key).choice(key, constants) : fallback;
    }

    /** One of these words; the first if the key is absent. */
    public String choice(String key, String... words) {
        return has(key) ? get(key).choice(key, List.of(words)) : words[0];
    }
}
