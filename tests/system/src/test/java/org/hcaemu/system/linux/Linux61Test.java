package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class Linux61Test extends RdmaPrograms {
    @Override
    List<String> guestOptions() {
        return List.of("--kernel", "6.1", "--hosts", "2");
    }

    /**
     * This kernel warns of any adapter without the capability {@code ignore_flow_level}. It gives its test of write
     * combining only 100 ms, so on a busy host the guest loads {@code mlx5_ib} again.
     */
    @Override
    boolean isExpected(String kernelComplaint) {
        return Stream.of(
                        "mlx5e_tc_post_act_init",
                        "Error -110 while trying to test write-combining",
                        "probe of mlx5_core.rdma.0 failed with error -12")
                .anyMatch(kernelComplaint::contains);
    }

    @Test
    void itIsLinux61() {
        assertThat(guests.run(0, "uname -r")).startsWith("6.1.");
    }
}
