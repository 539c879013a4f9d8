package org.hcaemu.cli.scenario.yaml;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.NearestWord;
import org.jspecify.annotations.Nullable;

/** A scalar, a list, a mapping or nothing, with its place in the file. Its accessors refuse the wrong shape. */
public final class YamlNode {
    private static final int QUOTED_CHARACTERS = 60;
    private static final int ECHOED_CHARACTERS = 100;
    private static final int LISTED_WORDS = 40;

    /** A long scalar counts as one more node for so many characters. */
    private static final int NODE_CHARACTERS = 16;

    /** Where a node starts, counted from 1. Line 0 stands for the command line. */
    public record Place(String file, int line, int column) {
        public BadInput error(String cause) {
            return new BadInput(this + ": " + cause);
        }

        @Override
        public String toString() {
            return line == 0 ? file : file + ":" + line + ":" + column;
        }
    }

    /** One member of a mapping. */
    public record Entry(YamlNode key, YamlNode value) {}

    private final Place place;
    private final @Nullable String text;
    private final @Nullable List<YamlNode> items;
    private final @Nullable List<Entry> entries;

    private YamlNode(
            Place place, @Nullable String text, @Nullable List<YamlNode> items, @Nullable List<Entry> entries) {
        this.place = place;
        this.text = text;
        this.items = items;
        this.entries = entries;
    }

    public static YamlNode empty(Place place) {
        return new YamlNode(place, null, null, null);
    }

    public static YamlNode scalar(Place place, String text) {
        return new YamlNode(place, text, null, null);
    }

    /** The value of a command-line option, so that it is read as it would be in a file. */
    public static YamlNode option(String name, String text) {
        return scalar(new Place(name, 0, 0), text);
    }

    public static YamlNode option(String name, List<String> texts) {
        List<YamlNode> items = new ArrayList<>();
        for (String text : texts) {
            items.add(option(name, text));
        }
        return list(new Place(name, 0, 0), items);
    }

    static YamlNode list(Place place, List<YamlNode> items) {
        return new YamlNode(place, null, items, null);
    }

    static YamlNode mapping(Place place, List<Entry> entries) {
        return new YamlNode(place, null, null, entries);
    }

    public Place place() {
        return place;
    }

    public boolean isScalar() {
        return text != null;
    }

    public boolean isList() {
        return items != null;
    }

    public boolean isMapping() {
        return entries != null;
    }

    public boolean isEmpty() {
        return !isScalar() && !isList() && !isMapping();
    }

    public String text() {
        if (text == null) {
            throw error("expected a single value, but found " + shape());
        }
        return text;
    }

    /** The text in the form in which keys, names and words are compared. */
    public String word() {
        return normalise(text());
    }

    /** A constant as a scenario spells it. */
    public static String word(Enum<?> constant) {
        return normalise(constant.name());
    }

    public static String normalise(String word) {
        boolean ascii = true;
        for (int i = 0; i < word.length(); i++) {
            ascii &= word.charAt(i) <= Byte.MAX_VALUE;
        }
        String plain = ascii ? word : Normalizer.normalize(word, Normalizer.Form.NFKC);
        return plain.strip().toLowerCase(Locale.ROOT).replace('-', '_');
    }

    /** The items of a list. Anything else stands for a list of itself, and nothing for an empty one. */
    public List<YamlNode> items() {
        if (items != null) {
            return items;
        }
        return isEmpty() ? List.of() : List.of(this);
    }

    public List<Entry> entries() {
        if (entries != null) {
            return entries;
        }
        if (isEmpty()) {
            return List.of();
        }
        String advice = text == null
                ? ""
                : text.indexOf(':') >= 0
                        ? "; put a space after ':'"
                        : text.indexOf(' ') > 0 ? "; is a ':' missing?" : "";
        throw error("expected 'key: value' pairs, but found " + shape() + advice);
    }

    /** This node, less one key if it is a mapping. */
    public YamlNode without(String key) {
        if (entries == null) {
            return this;
        }
        List<Entry> rest = new ArrayList<>();
        for (Entry entry : entries) {
            if (!entry.key().word().equals(key)) {
                rest.add(entry);
            }
        }
        return mapping(place, rest);
    }

    static int weightOf(String scalar) {
        return 1 + scalar.length() / NODE_CHARACTERS;
    }

    /** How much of {@link YamlFile#MAX_NODES} it takes. */
    public int weight() {
        return text != null
                ? weightOf(text)
                : 1 + children().stream().mapToInt(YamlNode::weight).sum();
    }

    /** Whether two nodes say the same, wherever they stand. */
    boolean hasSameContent(YamlNode other) {
        List<YamlNode> mine = children();
        List<YamlNode> theirs = other.children();
        return Objects.equals(text, other.text)
                && isList() == other.isList()
                && mine.size() == theirs.size()
                && IntStream.range(0, mine.size()).allMatch(i -> mine.get(i).hasSameContent(theirs.get(i)));
    }

    /** The items of a list, or the keys and values of a mapping. */
    public List<YamlNode> children() {
        if (entries != null) {
            return entries.stream()
                    .flatMap(entry -> Stream.of(entry.key(), entry.value()))
                    .toList();
        }
        return items == null ? List.of() : items;
    }

    public boolean flag() {
        return switch (word()) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw error("expected true or false, but found " + shape());
        };
    }

    /** Whether this is the one word that may stand in place of a value. A slip of that word is refused here. */
    public boolean isKeyword(String what, String keyword) {
        boolean near = !word().isEmpty()
                && Character.isLetter(word().charAt(0))
                && NearestWord.of(word(), List.of(keyword)) != null;
        if (near) {
            choice(what, List.of(keyword));
        }
        return near;
    }

    /** This node's word, which must be one of these. */
    public String choice(String what, Collection<String> words) {
        if (!words.contains(word())) {
            throw unknown(what, words);
        }
        return word();
    }

    /** The constant that this node names. */
    public <E extends Enum<E>> E choice(String what, E[] constants) {
        List<String> words = new ArrayList<>();
        for (E constant : constants) {
            words.add(word(constant));
        }
        return constants[words.indexOf(choice(what, words))];
    }

    /** The constants that a list names; {@code all} and {@code none} are among its words. */
    public static <E extends Enum<E>> Set<E> choices(String what, YamlNode list, E[] constants) {
        List<String> valid = new ArrayList<>(List.of("all", "none"));
        for (E constant : constants) {
            valid.add(word(constant));
        }
        Set<E> chosen = EnumSet.noneOf(constants[0].getDeclaringClass());
        for (YamlNode item : list.items()) {
            switch (item.choice(what, valid)) {
                case "all" -> chosen.addAll(List.of(constants));
                case "none" -> chosen.clear();
                default -> chosen.add(item.choice(what, constants));
            }
        }
        return chosen;
    }

    public BadInput error(String cause) {
        return place.error(cause);
    }

    /** The error for a word that is none of the valid ones: it offers the nearest, or else lists them. */
    public BadInput unknown(String what, Collection<String> valid) {
        String cause = "unknown " + what + " " + quote(text());
        String first = word().split("[ :{\\[]", 2)[0];
        if (!first.equals(word()) && valid.contains(first)) {
            return error(
                    word().startsWith(first + ":")
                            ? cause + "; put a space after ':'"
                            : "a ':' is missing after '" + first + "'");
        }
        String nearest = NearestWord.of(word(), valid);
        if (nearest != null) {
            return error(cause + "; did you mean '" + nearest + "'?");
        }
        if (valid.isEmpty()) {
            return error(cause + "; there is none");
        }
        List<String> listed = new ArrayList<>(valid).subList(0, Math.min(valid.size(), LISTED_WORDS));
        return error(cause + "; choose from " + String.join(", ", listed) + (valid.size() > LISTED_WORDS ? "..." : ""));
    }

    /** A user's text, made safe and short enough for a message. */
    public static String quote(String text) {
        return "'" + printable(text, QUOTED_CHARACTERS) + (text.length() > QUOTED_CHARACTERS ? "...'" : "'");
    }

    /** The start of a text, with a dot for each character that would steer a terminal. */
    public static String printable(String text, int limit) {
        StringBuilder shown = new StringBuilder();
        for (int i = 0; i < Math.min(text.length(), limit); i++) {
            shown.append(Character.isISOControl(text.charAt(i)) ? '.' : text.charAt(i));
        }
        return shown.toString();
    }

    /** The node on one line, in YAML's flow style, and cut short if it is long. */
    @Override
    public String toString() {
        StringBuilder line = new StringBuilder();
        appendTo(line);
        return line.length() > ECHOED_CHARACTERS ? line.substring(0, ECHOED_CHARACTERS) + "..." : line.toString();
    }

    private void appendTo(StringBuilder line) {
        if (text != null) {
            line.append(printable(text, ECHOED_CHARACTERS + 1));
        } else if (items != null) {
            line.append('[');
            for (int i = 0; i < items.size() && line.length() <= ECHOED_CHARACTERS; i++) {
                items.get(i).appendTo(line.append(i == 0 ? "" : ", "));
            }
            line.append(']');
        } else if (entries != null) {
            line.append('{');
            for (int i = 0; i < entries.size() && line.length() <= ECHOED_CHARACTERS; i++) {
                entries.get(i).key().appendTo(line.append(i == 0 ? "" : ", "));
                entries.get(i).value().appendTo(line.append(": "));
            }
            line.append('}');
        }
    }

    private String shape() {
        if (text != null) {
            return quote(text);
        }
        return isList() ? "a list" : isMapping() ? "a mapping" : "nothing";
    }
}
