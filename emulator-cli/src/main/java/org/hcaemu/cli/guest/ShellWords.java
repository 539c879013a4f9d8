package org.hcaemu.cli.guest;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.cli.io.BadInput;

/** A shell's quoting, with none of its expansions. */
final class ShellWords {
    private ShellWords() {}

    /** A word that any shell reads back as it was. */
    static String quote(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }

    /** Splits an option's value at white space, but for what quotes or a backslash protect. */
    static List<String> split(String option, String text) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        boolean begun = false;
        int at = 0;
        while (at < text.length()) {
            char next = text.charAt(at++);
            if (next == '\'' || next == '"') {
                int end = text.indexOf(next, at);
                if (end < 0) {
                    throw new BadInput(option + " has an unmatched quote: " + text);
                }
                word.append(text, at, end);
                at = end + 1;
            } else if (!Character.isWhitespace(next)) {
                word.append(next == '\\' && at < text.length() ? text.charAt(at++) : next);
            } else if (begun) {
                words.add(word.toString());
                word.setLength(0);
            }
            begun = !Character.isWhitespace(next);
        }
        if (begun) {
            words.add(word.toString());
        }
        return words;
    }
}
