package org.hcaemu.cli.report;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.hcaemu.cli.io.Resources;

/** What is known about one subject, such as a syndrome. The text is in advice.txt, which the atlas embeds too. */
public record Advice(List<String> says, List<String> causes, List<String> checks) {
    private static final Map<String, Advice> ALL = read();

    /** Every subject's advice. */
    public static Map<String, Advice> all() {
        return Collections.unmodifiableMap(ALL);
    }

    public static Advice on(String subject) {
        return ALL.getOrDefault(subject, new Advice(List.of(), List.of(), List.of()));
    }

    private static Map<String, Advice> read() {
        Map<String, Advice> all = new LinkedHashMap<>();
        Advice advice = new Advice(List.of(), List.of(), List.of());
        for (String line : Resources.text(Advice.class, "advice.txt").split("\n", -1)) {
            String[] words = line.strip().split(" ", 2);
            switch (words[0]) {
                case "on" -> {
                    advice = new Advice(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
                    all.put(words[1], advice);
                }
                case "say" -> advice.says().add(words[1]);
                case "cause" -> advice.causes().add(words[1]);
                case "check" -> advice.checks().add(words[1]);
                case "", "#" -> {}
                default -> throw new IllegalStateException("advice.txt: " + line);
            }
        }
        return all;
    }
}
