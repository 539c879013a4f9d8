package org.hcaemu.host.registration;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RangeTreeProperties {
    private record Range(long start, long end) {}

    @Property(tries = 100, seed = "1")
    void findsWhatAScanFinds(@ForAll long seed) {
        Random random = new Random(seed);
        RangeTree<Range> tree = new RangeTree<>();
        Set<Range> model = new HashSet<>();
        for (int i = 0; i < 200; i++) {
            Range toggled = range(random);
            if (model.add(toggled)) {
                tree.add(toggled.start(), toggled.end(), toggled);
            } else {
                model.remove(toggled);
                tree.remove(toggled.start(), toggled.end());
            }
            Range wanted = range(random);
            Optional<Range> around = model.stream()
                    .filter(r -> r.start() <= wanted.start() && r.end() >= wanted.end())
                    .min(Comparator.comparingLong(Range::end).reversed().thenComparingLong(Range::start));
            assertThat(tree.around(wanted.start(), wanted.end())).isEqualTo(around.orElse(null));
        }
    }

    @Example
    void staysLogarithmicWhenRangesComeInOrder() {
        RangeTree<Integer> tree = new RangeTree<>();
        for (int i = 0; i < 100_000; i++) {
            tree.add(i * 10L, i * 10L + 25, i);
        }
        assertThat(tree.height()).isLessThan(3 * 17);
        assertThat(tree.around(500_005, 500_020)).isEqualTo(50_000);
    }

    private static Range range(Random random) {
        int start = random.nextInt(30);
        return new Range(start, start + 1 + random.nextInt(6));
    }
}
