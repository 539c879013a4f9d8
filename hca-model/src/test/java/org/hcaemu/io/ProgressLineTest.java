package org.hcaemu.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.hcaemu.bus.VirtualClock;
import org.junit.jupiter.api.Test;

class ProgressLineTest {
    @Test
    void appearsOnlyInALongRunAndIsErased() {
        StringWriter terminal = new StringWriter();
        VirtualClock wall = new VirtualClock();
        try (ProgressLine line = new ProgressLine(new PrintWriter(terminal), wall)) {
            line.show(() -> "early");
            wall.advanceTo(1_000_000_000);
            line.show(() -> "due");
            line.show(() -> "too soon");
        }
        assertThat(terminal).hasToString("\r\033[Kdue\r\033[K");
    }
}
