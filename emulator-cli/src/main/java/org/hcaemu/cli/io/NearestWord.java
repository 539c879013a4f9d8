package org.hcaemu.cli.io;

import java.util.Locale;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;
import org.jspecify.annotations.Nullable;

/** Finds the valid word that a wrong one was probably meant to be. Letter case and separators don't count. */
public final class NearestWord {
    private static final int LONGEST_WORD = 200;
    private static final int SHORTEST_PART = 3;
    private static final DamerauLevenshteinDistance DISTANCE = new DamerauLevenshteinDistance();

    private NearestWord() {}

    /** The closest of the valid words, the first of equals, or null if none is close. */
    public static @Nullable String of(String wrong, Iterable<String> valid) {
        if (wrong.length() > LONGEST_WORD) {
            return null;
        }
        String word = plain(wrong);
        int allowed = Math.max(1, (word.length() + 1) / 3);
        String nearest = null;
        int least = Integer.MAX_VALUE;
        for (String candidate : valid) {
            String other = plain(candidate);
            int distance = DISTANCE.apply(word, other);
            boolean part = Math.min(word.length(), other.length()) >= SHORTEST_PART
                    && (other.contains(word) || word.contains(other));
            if (distance < least && (distance <= allowed || part)) {
                nearest = candidate;
                least = distance;
            }
        }
        return nearest;
    }

    /** The end of a message: {@code "; did you mean 'word'?"}, or nothing if no valid word is close. */
    public static String hint(String wrong, Iterable<String> valid) {
        String nearest = of(wrong, valid);
        return nearest == null ? "" : "; did you mean '" + nearest + "'?";
    }

    /** A word in lower case without separators: the form in which two spellings of one name are equal. */
    public static String plain(String word) {
        return word.toLowerCase(Locale.ROOT).replace("_", "").replace("-", "").replace(" ", "");
    }
}
