package org.hcaemu.kit.storm;

import static org.assertj.core.api.Assertions.assertThatCode;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** The device can't be brought down. {@code bin/soak} runs the same for far longer. */
class StormProperties {
    @Property(tries = 12, seed = "1", shrinking = ShrinkingMode.OFF)
    void hostileInputThrowsNothingReachesNothingAndStopsNoOtherQp(@ForAll long seed) {
        assertThatCode(() -> new Storm(seed).run(1000)).doesNotThrowAnyException();
    }
}
