package org.hcaemu.generator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;
import org.jspecify.annotations.Nullable;

/** The whole schema, with names resolved. A definition may refer to any other, in any file. */
final class Schema {
    private static final String OPCODES = "command_opcode";

    /** A structure with what only the generator needs: its accessors' types, and its opcode if it is an input. */
    record Layout(Structure structure, List<Member> members, OptionalInt opcode) {}

    /** A command, whose structures are {@code stem_in} and {@code stem_out}. */
    record Command(int opcode, String stem) {}

    private record Draft(Line head, @Nullable String linuxName, int size, String about, List<Line> body, int opcode) {}

    private final Map<String, Draft> drafts = new LinkedHashMap<>();
    private final Map<String, Layout> layouts = new HashMap<>();
    private final Map<String, Enumeration> enumerations = new LinkedHashMap<>();
    private final Map<String, String> enumerationTopics = new HashMap<>();
    private final List<Enumeration.Value> opcodes = new ArrayList<>();
    private final List<Command> commands = new ArrayList<>();
    private final Set<String> names = new HashSet<>();

    static Schema read(Path folder) throws IOException {
        Schema schema = new Schema();
        try (Stream<Path> found = Files.walk(folder)) {
            for (Path file :
                    found.filter(p -> p.toString().endsWith(".prm")).sorted().toList()) {
                schema.define(Line.read(file));
            }
        }
        schema.opcodes.sort(Comparator.comparingLong(Enumeration.Value::number));
        schema.add("command", new Enumeration(OPCODES, "MLX5_CMD_OP_", "The commands.", schema.opcodes));
        return schema;
    }

    List<Layout> layouts() {
        return drafts.entrySet().stream()
                .map(e -> layout(e.getKey(), e.getValue().head()))
                .toList();
    }

    Collection<Enumeration> enumerations() {
        return enumerations.values();
    }

    List<Command> commands() {
        return commands;
    }

    String topicOf(Enumeration enumeration) {
        return Objects.requireNonNull(enumerationTopics.get(enumeration.name()));
    }

    Enumeration enumeration(String name, Line user) {
        Enumeration enumeration = enumerations.get(name);
        if (enumeration == null) {
            throw user.error("there is no enumeration '" + name + "'");
        }
        return enumeration;
    }

    Layout layout(String name, Line user) {
        Layout layout = layouts.get(name);
        if (layout == null) {
            Draft draft = drafts.get(name);
            if (draft == null) {
                throw user.error("there is no structure '" + name + "'");
            }
            layout = resolve(name, draft);
            layouts.put(name, layout);
        }
        return layout;
    }

    private void define(List<Line> lines) {
        for (int start = 0; start < lines.size(); ) {
            int end = start + 1;
            while (end < lines.size() && lines.get(end).indented()) {
                end++;
            }
            Line head = lines.get(start);
            List<Line> body = lines.subList(start + 1, end);
            switch (head.word(0)) {
                case "structure" -> defineStructure(head, body);
                case "enum" -> defineEnumeration(head, body);
                case "command" -> defineCommand(head, body);
                default -> throw head.error("expected 'structure', 'enum' or 'command'");
            }
            start = end;
        }
    }

    private void defineStructure(Line head, List<Line> body) {
        String name = head.word(1);
        add(name, new Draft(head, linuxName(head, name), head.integer(2), head.description(), body, -1));
    }

    private static @Nullable String linuxName(Line head, String name) {
        String linuxName = Objects.requireNonNullElse(head.option("linux", 2), name);
        return linuxName.equals("none") ? null : linuxName;
    }

    private void defineEnumeration(Line head, List<Line> body) {
        claim(head.word(1), head);
        List<Enumeration.Value> values = body.stream()
                .map(line -> new Enumeration.Value(line.word(1), line.parse(line.word(0)), line.description()))
                .toList();
        add(head.topic(), new Enumeration(head.word(1), head.option("linux", 2), head.description(), values));
    }

    private void defineCommand(Line head, List<Line> body) {
        String name = head.word(1);
        int opcode = head.integer(2);
        opcodes.add(new Enumeration.Value(name, opcode, head.description()));
        if (body.isEmpty()) {
            return;
        }
        int out = body.stream().map(line -> line.word(0)).toList().indexOf("out");
        if (!body.get(0).word(0).equals("in") || out < 0) {
            throw head.error("a command has an 'in SIZE' part, then an 'out SIZE' part");
        }
        String stem = Objects.requireNonNullElse(head.option("as", 3), name.toLowerCase(Locale.ROOT));
        commands.add(new Command(opcode, stem));
        definePart(stem, body.subList(0, out), "The input of " + name + ". " + head.description(), opcode);
        definePart(stem, body.subList(out, body.size()), "The output of " + name + ".", -1);
    }

    private void definePart(String stem, List<Line> part, String about, int opcode) {
        Line head = part.get(0);
        String name = stem + "_" + head.word(0);
        List<Line> body = new ArrayList<>(part);
        body.set(0, new Line(head.file(), head.number(), true, List.of("include", "command_" + head.word(0)), ""));
        add(name, new Draft(head, linuxName(head, name), head.integer(1), about, body, opcode));
    }

    private void add(String name, Draft draft) {
        claim(name, draft.head());
        drafts.put(name, draft);
    }

    private void add(String topic, Enumeration enumeration) {
        enumerations.put(enumeration.name(), enumeration);
        enumerationTopics.put(enumeration.name(), topic);
    }

    private void claim(String name, Line line) {
        if (!names.add(name)) {
            throw line.error("'" + name + "' is defined twice");
        }
    }

    private Layout resolve(String name, Draft draft) {
        List<Member> members = new ArrayList<>();
        for (Line line : draft.body()) {
            if (line.word(0).equals("include")) {
                members.addAll(layout(line.word(1), line).members());
            } else {
                Member member = Member.parse(line, this);
                if (line.has("replaces", Member.FIXED_WORDS)) {
                    members.removeIf(included ->
                            included.field().name().equals(member.field().name()));
                }
                member.checkAgainst(members, draft.size(), line);
                members.add(member);
            }
        }
        members.sort(Comparator.comparingInt(member -> member.field().bitOffset()));
        List<Field> fields = members.stream().map(Member::field).toList();
        return new Layout(
                new Structure(name, draft.linuxName(), draft.head().topic(), draft.size(), draft.about(), fields),
                members,
                draft.opcode() < 0 ? OptionalInt.empty() : OptionalInt.of(draft.opcode()));
    }
}
