package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The default kernel, with a third guest that has Linux's soft-RoCE instead of the adapter. */
class Linux612Test extends RdmaPrograms {
    private static final int SOFT_ROCE = 2;

    @Override
    List<String> guestOptions() {
        return List.of("--hosts", "3", "--soft-roce", "2");
    }

    /** Soft-RoCE has only v2 GIDs, so that of its IPv4 address is the second. */
    private static String withGid(String program, int rank) {
        return program + " " + (rank == SOFT_ROCE ? 1 : GID);
    }

    /** perftest takes its limit of READs from the peer, and soft-RoCE's default is above a ConnectX's 16. */
    @ParameterizedTest
    @ValueSource(strings = {"ibv_rc_pingpong -c -n 50 -g", "ib_write_bw -F -n 50 -x", "ib_read_bw -F -o 16 -n 50 -x"})
    void softRoceIsAPeerInBothDirections(String program) {
        for (int server : new int[] {0, SOFT_ROCE}) {
            int client = SOFT_ROCE - server;
            assertThat(guests.pair(
                            server,
                            withGid(program, server),
                            TCP_PORT,
                            client,
                            withGid(program, client) + " " + Guests.address(server)))
                    .containsPattern("50 iters in|65536 +50 ")
                    .doesNotContain("invalid data");
        }
    }

    @Test
    void softRoceConnectsInBothDirections() {
        rping(0, SOFT_ROCE);
        rping(SOFT_ROCE, 0);
    }

    @Test
    @Order(LAST - 1)
    void theKernelHasNoComplaintAfterAMinuteOfIdling() {
        assertThat(guests.run(0, "sleep 60; uname -r")).startsWith("6.12.");
        assertThat(guests.kernelComplaints(0)).isEmpty();
    }
}
