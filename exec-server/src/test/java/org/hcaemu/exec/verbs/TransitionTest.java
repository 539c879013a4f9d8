package org.hcaemu.exec.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.hcaemu.exec.card.QpMask;
import org.hcaemu.exec.card.Transport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The masks are those that the manual page of {@code ibv_modify_qp} requires, as numbers. */
class TransitionTest {
    @ParameterizedTest
    @CsvSource({
        "UD, RESET, INIT, 0x71", "UD, INIT, RTR, 0x1", "UD, RTR, RTS, 0x10001",
        "UC, RESET, INIT, 0x39", "UC, INIT, RTR, 0x101181", "UC, RTR, RTS, 0x10001",
        "RC, RESET, INIT, 0x39", "RC, INIT, RTR, 0x129181", "RC, RTR, RTS, 0x12e01"
    })
    void eachRequiredAttributeIsRequiredAndNamed(Transport transport, VerbsState from, VerbsState to, String text) {
        int mask = Integer.decode(text);
        assertThat(Transition.checked(transport, from, to, mask).required()).isEqualTo(mask & ~QpMask.STATE);
        IntStream.range(1, Integer.SIZE)
                .map(bit -> 1 << bit)
                .filter(bit -> (mask & bit) != 0)
                .forEach(bit -> assertThatThrownBy(() -> Transition.checked(transport, from, to, mask & ~bit))
                        .hasMessageEndingWith("lacks " + QpMask.describe(bit)));
    }

    @Test
    void aSurplusAttributeOrAMissingStepIsRefused() {
        assertThatThrownBy(() -> Transition.checked(Transport.UD, VerbsState.INIT, VerbsState.RTR, 0x181))
                .hasMessage("for UD from INIT to RTR, the mask must not have IBV_QP_AV | IBV_QP_PATH_MTU");
        assertThatThrownBy(() -> Transition.checked(Transport.RC, VerbsState.ERR, VerbsState.RTS, 1))
                .hasMessage("there is no transition for RC from ERR to RTS");
    }
}
