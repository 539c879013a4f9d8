package org.hcaemu.cli.decode;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.hcaemu.cli.io.Resources;
import org.jspecify.annotations.Nullable;

/** One way in which a program tells of a failure. The forms and their notation are in forms.txt. */
final class Form {
    private static final Comparator<String> LONGEST_FIRST = (one, other) -> other.length() - one.length();

    /** All forms, the most telling first. */
    static final List<Form> ALL = read();

    /** What one group of the pattern holds: a value of a type, or nothing but the sign that a constant applies. */
    private record Slot(String fact, String type, boolean constant) {}

    final FailureKind kind;
    final String source;
    final String voice;

    /** A text can match only if it has one of these. */
    final List<String> keywords;

    private final String template;
    private final List<String> words;
    private final List<Slot> slots = new ArrayList<>();
    private @Nullable Pattern pattern;

    private Form(FailureKind kind, String source, String voice, String template) {
        this.kind = kind;
        this.source = source;
        this.voice = voice;
        this.template = template;
        words = wordsOf(template);
        keywords = words.isEmpty() ? namesOf(template) : List.of(words.get(0));
    }

    private static List<Form> read() {
        List<Form> forms = new ArrayList<>();
        FailureKind kind = FailureKind.FAILED_COMMAND;
        String source = "";
        for (String line : Resources.text(Form.class, "forms.txt").split("\n", -1)) {
            String[] words = line.split(" ", 2);
            switch (words[0]) {
                case "", "#" -> {}
                case "kind" -> kind = FailureKind.of(words[1]);
                case "from" -> source = words[1];
                case "driver", "debug", "program", "mention", "then" ->
                    forms.add(new Form(kind, source, words[0], words[1].strip()));
                default -> throw new IllegalStateException("forms.txt: " + line);
            }
        }
        return forms;
    }

    /** The words that a text of this form always has, the longest first. */
    private static List<String> wordsOf(String template) {
        StringBuilder always = new StringBuilder();
        int depth = 0;
        for (int at = 0; at < template.length(); at++) {
            char c = template.charAt(at);
            depth += c == '<' || c == '{' ? 1 : c == '>' || c == '}' ? -1 : 0;
            always.append(depth == 0 ? c : ' ');
        }
        return longestFirst(always.toString());
    }

    /** For a form that starts with a name and has no words of its own, a part of each name. */
    private static List<String> namesOf(String template) {
        List<String> keywords = new ArrayList<>();
        for (String name : Names.of(template.substring(template.indexOf(':') + 1, template.indexOf('}')))
                .all(false)) {
            keywords.add(name.contains(" ") ? longestFirst(name).get(0) : name.substring(name.lastIndexOf('_')));
        }
        return List.copyOf(new LinkedHashSet<>(keywords));
    }

    private static List<String> longestFirst(String text) {
        List<String> words = new ArrayList<>();
        for (int start = 0, end = 0; end <= text.length(); end++) {
            if (end == text.length() || !HexRow.isWordPart(text.charAt(end))) {
                if (end > start) {
                    words.add(text.substring(start, end));
                }
                start = end + 1;
            }
        }
        words.sort(LONGEST_FIRST);
        return words;
    }

    /** Whether it only adds to a failure that an earlier line of its source told of. */
    boolean isSequel() {
        return voice.equals("then");
    }

    boolean mayMatch(String text) {
        for (String word : words) {
            if (!text.contains(word)) {
                return false;
            }
        }
        for (String keyword : keywords) {
            if (text.contains(keyword)) {
                return true;
            }
        }
        return false;
    }

    /** The pattern for text in lower case with single spaces. It is compiled only for a log that has a keyword. */
    synchronized Pattern pattern() {
        if (pattern == null) {
            pattern = Pattern.compile(translate());
        }
        return pattern;
    }

    private String translate() {
        StringBuilder regex = new StringBuilder();
        for (int at = 0; at < template.length(); ) {
            String token = tokenAt(at);
            regex.append(
                    switch (token) {
                        case " " -> "\\s?";
                        case "*" -> "\\S{0,100}?";
                        case "..." -> ".{0,120}?";
                        case "...." -> "[^()]{0,120}?";
                        case "<" -> "(?:";
                        case ">" -> ")";
                        case "|" -> "|";
                        case "=" -> "=(?:3d)??"; // as quoted-printable mail writes it
                        default -> token.length() > 1 ? group(token) : literal(token);
                    });
            at += token.length();
        }
        return regex.toString();
    }

    private String tokenAt(int at) {
        if (template.startsWith("...", at)) {
            return template.startsWith("....", at) ? "...." : "...";
        }
        return template.substring(at, template.charAt(at) == '{' ? template.indexOf('}', at) + 1 : at + 1);
    }

    private static String literal(String text) {
        return text.replaceAll("[^\\w ]", "\\\\$0").replace(" ", "\\s");
    }

    private String group(String token) {
        boolean constant = token.contains("=");
        String[] parts = token.substring(1, token.length() - 1).split(constant ? "=" : ":", 2);
        slots.add(new Slot(parts[0], parts[1], constant));
        return "(" + (constant ? "" : regexOf(parts[1])) + ")";
    }

    private static String regexOf(String type) {
        return switch (type) {
            case "hex" -> "(?:0x)?\\p{XDigit}{1,16}+(?!\\w)";
            case "num" -> "(?:0x\\p{XDigit}{1,16}+|\\d{1,18}+)(?!\\w)";
            case "code" -> "(?:0x\\p{XDigit}{1,16}+|\\p{XDigit}{2}|\\d{1,18}+)(?!\\w)";
            case "word" -> "[\\w.:%-]{1,64}+";
            case "words" -> "\\w[\\w\\s=/-]{0,79}?";
            case "segments" -> "(?:[sfe-]{3} )?(?:\\s?\\[[a-z]{1,10}[ =][\\w\\s=:.-]{1,160}+]){1,16}+";
            default -> {
                List<String> names = Names.of(type.replace("?", "")).all(type.endsWith("?"));
                names.sort(LONGEST_FIRST);
                StringJoiner any = new StringJoiner("|", "(?:", ")(?!\\w)");
                names.forEach(name -> any.add(literal(name)));
                yield any.toString();
            }
        };
    }

    Facts factsOf(MatchResult match) {
        Facts facts = new Facts();
        for (int i = 0; i < slots.size(); i++) {
            Slot slot = slots.get(i);
            String text = match.group(i + 1);
            if (text != null && !slot.fact().isEmpty()) {
                put(facts, slot, text.replace('\n', ' ').strip());
            }
        }
        return facts;
    }

    private static Facts put(Facts facts, Slot slot, String text) {
        if (slot.constant()) {
            return Character.isDigit(slot.type().charAt(0))
                    ? facts.put(slot.fact(), Long.decode(slot.type()))
                    : facts.put(slot.fact(), slot.type());
        }
        return switch (slot.type()) {
            case "hex", "num" -> {
                boolean hex = slot.type().equals("hex") || text.startsWith("0x");
                yield facts.put(slot.fact(), Long.parseUnsignedLong(text.replace("0x", ""), hex ? 16 : 10));
            }
            case "code" -> {
                boolean hex = !text.chars().allMatch(Character::isDigit);
                facts.put(slot.fact(), Long.parseUnsignedLong(text.replace("0x", ""), hex ? 16 : 10));
                yield hex || text.length() != 2 ? facts : facts.put(Facts.BARE_DIGITS, text);
            }
            case "word", "words", "segments" -> facts.put(slot.fact(), text);
            default ->
                facts.put(slot.fact(), Names.of(slot.type().replace("?", "")).number(text));
        };
    }

    @Override
    public String toString() {
        return template;
    }
}
