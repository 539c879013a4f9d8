package org.hcaemu.generator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Structure;

/** The build's entry: {@code Generator SCHEMA_FOLDER OUTPUT_FOLDER}. */
public final class Generator {
    private Generator() {}

    public static void main(String[] args) throws IOException {
        Schema schema = Schema.read(Path.of(args[0]));
        Path root = Path.of(args[1]).resolve("org/hcaemu/prm");
        Map<Path, String> files = new HashMap<>();
        for (Schema.Layout layout : schema.layouts()) {
            Structure structure = layout.structure();
            files.put(fileOf(root, structure.topic(), structure.name()), new FlyweightSource(schema, layout).text());
        }
        for (Enumeration enumeration : schema.enumerations()) {
            String topic = schema.topicOf(enumeration);
            files.put(fileOf(root, topic, enumeration.name()), IndexSource.enumeration(topic, enumeration));
        }
        files.put(root.resolve("Layouts.java"), IndexSource.layouts(schema));
        replaceContents(root, files);
    }

    private static Path fileOf(Path root, String topic, String name) {
        return root.resolve(topic).resolve(JavaText.className(name) + ".java");
    }

    /** Leaves unchanged files untouched, so that the compiler has nothing to do. */
    private static void replaceContents(Path root, Map<Path, String> files) throws IOException {
        for (Map.Entry<Path, String> file : files.entrySet()) {
            Path path = file.getKey();
            if (!Files.exists(path) || !Files.readString(path).equals(file.getValue())) {
                Files.createDirectories(path.getParent());
                Files.writeString(path, file.getValue());
            }
        }
        try (Stream<Path> found = Files.walk(root)) {
            for (Path path : found.filter(Files::isRegularFile).toList()) {
                if (!files.containsKey(path)) {
                    Files.delete(path);
                }
            }
        }
    }
}
