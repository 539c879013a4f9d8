package org.hcaemu.kit.rig;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Shrinkable;
import net.jqwik.api.ShrinkingDistance;
import org.agrona.collections.IntArrayList;

/**
 * The choices of one step of a property. They come from a seed until shrinking fixes them, one by one, at lower
 * values. The lowest value of each choice is the simplest.
 */
public final class ScriptStep {
    private final long seed;
    private final int[] fixed;
    private final IntArrayList drawn = new IntArrayList();
    private SplittableRandom random;

    public ScriptStep(long seed) {
        this(seed, new int[0]);
    }

    private ScriptStep(long seed, int[] fixed) {
        this.seed = seed;
        this.fixed = fixed;
        random = new SplittableRandom(seed);
    }

    /** Scripts of up to this many steps, after one for the setting up. */
    public static Arbitrary<List<ScriptStep>> scripts(int steps) {
        return Arbitraries.<ScriptStep>fromGenerator(random -> new Shrinking(new ScriptStep(random.nextLong())))
                .list()
                .ofMinSize(2)
                .ofMaxSize(steps + 1)
                .withSizeDistribution(RandomDistribution.uniform());
    }

    ScriptStep rewind() {
        random = new SplittableRandom(seed);
        drawn.clear();
        return this;
    }

    int draw(int bound) {
        int fresh = (int) Long.remainderUnsigned(random.nextLong(), bound);
        int value = drawn.size() < fixed.length ? fixed[drawn.size()] % bound : fresh;
        drawn.addInt(value);
        return value;
    }

    /** The sum of the choices of the last run. */
    public long weight() {
        return Arrays.stream(drawn.toIntArray()).asLongStream().sum();
    }

    private record Shrinking(ScriptStep value) implements Shrinkable<ScriptStep> {
        /** All choices at their lowest; then each one; then each halved. */
        @Override
        public Stream<Shrinkable<ScriptStep>> shrink() {
            int[] values = value.drawn.toIntArray();
            List<int[]> simpler = new ArrayList<>(value.weight() == 0 ? List.of() : List.of(new int[values.length]));
            for (int divisor : new int[] {Integer.MAX_VALUE, 2}) {
                for (int i = 0; i < values.length; i++) {
                    if (values[i] > (divisor == 2 ? 1 : 0)) {
                        int[] lower = values.clone();
                        lower[i] /= divisor;
                        simpler.add(lower);
                    }
                }
            }
            return simpler.stream().map(lower -> new Shrinking(new ScriptStep(value.seed, lower)));
        }

        @Override
        public ShrinkingDistance distance() {
            return ShrinkingDistance.of(value.weight());
        }
    }
}
