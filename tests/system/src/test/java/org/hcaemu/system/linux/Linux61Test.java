package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class Linux61Test extends RdmaPrograms {
    @Override
    List<String> guestOptions() {
        return List.of("--kernel", "6.1", "--hosts", "2");
    }

    @Test
    void itIsLinux61() {
        assertThat(guests.run(0, "uname -r")).startsWith("6.1.");
    }
}
