package org.hcaemu.system;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** An entry of {@code reported.yaml}: bytes of a real adapter, and the address of their public report. */
public record Reported(String report, String kind, List<String> hex, List<Map<String, Object>> fields) {
    private static final Map<String, Reported> ALL = load();

    public static List<Reported> all() {
        return List.copyOf(ALL.values());
    }

    public static Reported named(String name) {
        return Objects.requireNonNull(ALL.get(name), name);
    }

    /** A fresh copy of each structure of an entry. */
    public static List<byte[]> bytes(String name) {
        return named(name).hex.stream().map(HexFormat.of()::parseHex).toList();
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Reported> load() {
        Map<String, Reported> all = new LinkedHashMap<>();
        Load yaml = new Load(LoadSettings.builder().setSchema(new CoreSchema()).build());
        try (InputStream in = Reported.class.getResourceAsStream("reported.yaml")) {
            ((Map<String, Map<String, Object>>) yaml.loadFromInputStream(in))
                    .forEach((name, entry) -> all.put(
                            name,
                            new Reported(
                                    (String) entry.get("report"),
                                    (String) entry.get("kind"),
                                    ((List<String>) entry.get("hex"))
                                            .stream()
                                                    .map(words -> words.replace(" ", ""))
                                                    .toList(),
                                    (List<Map<String, Object>>) entry.getOrDefault("fields", List.of()))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return all;
    }
}
