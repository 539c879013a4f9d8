package org.hcaemu.cli;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Finds the valid word that a wrong one was probably meant to be. Letter case and separators don't count. */
public final class NearestWord {
    private static final int LONGEST_WORD = 200;
    private static final int SHORTEST_PART = 3;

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
            int distance = distance(word, other);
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

    /** The number of insertions, deletions, changes and swaps of neighbours between two words. */
    private static int distance(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int change = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(change, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }
}
