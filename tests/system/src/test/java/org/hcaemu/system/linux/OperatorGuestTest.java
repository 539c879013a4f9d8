package org.hcaemu.system.linux;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** What an operator types. */
@Tag("lane")
@Tag("linux")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class OperatorGuestTest {
    private static final String CARD = "pci/0000:01:00.0";

    private Guests guests;

    @BeforeAll
    void boot(@TempDir Path folder) throws IOException {
        guests = new Guests(folder, "--serve", "--strict --trace=state --detail brief");
    }

    @AfterAll
    void powerOff() throws IOException {
        guests.close();
        assertThat(guests.log()).containsSubsequence("the port's light blinks", "the port's light stops blinking");
    }

    @Test
    void devlinkShowsTheFirmwareAndItsDump() {
        assertThat(guests.run(0, "devlink dev info")).contains("fw.version 16.35.4030");
        assertThat(guests.run(0, "devlink health dump show " + CARD + " reporter fw"))
                .contains("firmware 16.35.4030, up for", "QP: ");
    }

    @Test
    void ethtoolReadsTheCableAndSetsTheLink() {
        assertThat(guests.run(0, "ethtool -m eth0")).contains("QSFP28", "100G Base-CR4", "QSFP28-DAC-1M");
        assertThat(guests.run(0, "ethtool --show-fec eth0")).contains("Active FEC encoding: RS");
        assertThat(guests.run(0, "ethtool --set-fec eth0 encoding off; rdma-up; ethtool --show-fec eth0"))
                .contains("Active FEC encoding: Off");
        assertThat(guests.run(0, "ethtool -A eth0 rx on; ethtool -a eth0")).containsPattern("RX:\\s+on");
        guests.run(0, "ethtool -p eth0 1");
    }

    /** In each dump, the object's segment follows 36 bytes, and begins with its length and type. */
    @Test
    void rdmaDumpsRawContexts() {
        String segment = "\"data\":\\[(\\d+,){38}32,%d,";
        assertThat(guests.run(0, "rdma -r -j resource show cq")).containsPattern(segment.formatted(0x10));
        assertThat(guests.run(0, """
                ibv_rc_pingpong -g 1 >/dev/null &
                await-listener 18515
                rdma -r -j resource show qp
                rdma -r -j resource show mr
                kill $!
                """)).containsPattern(segment.formatted(0)).containsPattern(segment.formatted(0x20));
    }

    @Test
    void theFirmwareIsResetAndTrafficReturns() {
        assertThat(guests.run(0, "devlink dev reload " + CARD + " action fw_activate; rdma-up; dmesg"))
                .contains("fw_activate", "Sync Reset now");
        guests.pair(0, "ibv_rc_pingpong -g 1 -n 10", 18515, 0, "ibv_rc_pingpong -g 1 -n 10 127.0.0.1");
    }
}
