package org.hcaemu.device.steering;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The words of the match parameters that a group's mask touches. Being ordered, keys that collide still hash well. */
final class MatchKey implements Comparable<MatchKey> {
    final long[] words;

    MatchKey(int size) {
        words = new long[size];
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof MatchKey key && Arrays.equals(words, key.words);
    }

    @Override
    public int hashCode() {
        long hash = 0;
        for (long word : words) {
            hash = (hash + word) * 0x9e3779b97f4a7c15L;
            hash ^= hash >>> Integer.SIZE;
        }
        return (int) hash;
    }

    @Override
    public int compareTo(MatchKey other) {
        return Arrays.compare(words, other.words);
    }
}
