package org.hcaemu.generator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A line of the schema: words, then a bar and a sentence. */
record Line(Path file, int number, boolean indented, List<String> words, String sentence) {
    static List<Line> read(Path file) throws IOException {
        List<Line> lines = new ArrayList<>();
        int number = 0;
        for (String text : Files.readAllLines(file)) {
            number++;
            if (!text.isBlank() && !text.strip().startsWith("#")) {
                String[] halves = text.split("\\|", 2);
                List<String> words = List.of(halves[0].strip().split("\\s+", -1));
                String sentence = halves.length == 2 ? halves[1].strip() : "";
                lines.add(new Line(file, number, text.startsWith(" "), words, sentence));
            }
        }
        return lines;
    }

    String topic() {
        return String.valueOf(file.getName(file.getNameCount() - 2));
    }

    String word(int index) {
        if (index >= words.size()) {
            throw error("the line is incomplete");
        }
        return words.get(index);
    }

    long parse(String word) {
        try {
            return Long.decode(word);
        } catch (NumberFormatException e) {
            throw error("'" + word + "' is not a number");
        }
    }

    int integer(int index) {
        return (int) parse(word(index));
    }

    /** Whether the keyword follows the first {@code fixed} words. */
    boolean has(String keyword, int fixed) {
        return words.lastIndexOf(keyword) >= fixed;
    }

    /** The word after a keyword that follows the first {@code fixed} words. */
    @Nullable
    String option(String keyword, int fixed) {
        return has(keyword, fixed) ? word(words.lastIndexOf(keyword) + 1) : null;
    }

    String description() {
        if (sentence.isEmpty()) {
            throw error("a description must follow a '|'");
        }
        return sentence;
    }

    IllegalArgumentException error(String cause) {
        return new IllegalArgumentException(file + ":" + number + ": " + cause);
    }
}
