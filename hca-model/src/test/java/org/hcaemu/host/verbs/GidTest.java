package org.hcaemu.host.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GidTest {
    @Test
    void parsesBothFamilies() {
        assertThat(Gid.parse("192.0.2.1"))
                .isEqualTo(new Gid(0, 0xffff_c000_0201L))
                .isEqualTo(Gid.parse("::ffff:192.0.2.1"));
        assertThat(Gid.parse("FE80::1")).isEqualTo(new Gid(0xfe80_0000_0000_0000L, 1));
        assertThat(Gid.parse("192.0.2.1")).hasToString("192.0.2.1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "host.invalid", "256.0.0.1", "1.2.3", "1.2.3.4.", "1::2::3", "a:b"})
    void refusesAllElse(String text) {
        assertThatThrownBy(() -> Gid.parse(text)).hasMessageContaining("is not an IPv4 or IPv6 address");
    }

    /** The examples of RFC 2464, and the rule of RFC 1112. */
    @Test
    void derivesAddressesAsIpDoes() {
        assertThat(Gid.linkLocal(0x3456_789a_bcdeL)).isEqualTo(Gid.parse("fe80::3656:78ff:fe9a:bcde"));
        assertThat(Gid.parse("ff02::1:ff00:2").multicastMac()).isEqualTo(0x3333_ff00_0002L);
        assertThat(Gid.parse("239.129.2.3").multicastMac()).isEqualTo(0x0100_5e01_0203L);
    }
}
