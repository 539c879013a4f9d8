package org.hcaemu.device.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HexFormat;
import org.agrona.concurrent.UnsafeBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The check values of the catalogue of CRCs, the examples of RFC 3720 (B.4) and RFC 1071, and NVMe's of 4 KiB. */
class GuardTest {
    @ParameterizedTest
    @CsvSource({
        "T10_CRC, 313233343536373839, 1, d0db",
        "IP_CHECKSUM, 0001f203f4f5f6f7, 1, 220d",
        // 0xcbf43926 with its 32 bits reversed
        "CRC32, 313233343536373839, 1, 649c2fd3",
        "CRC32C, 313233343536373839, 1, 839206e3",
        "CRC32C, 00, 32, aa36918a",
        "CRC32C, ff, 32, 43aba862",
        "CRC64_XP10, 313233343536373839, 1, 8898790a86148bae",
        "CRC64_XP10, 00, 4096, 4eb622eb67d38264",
        "CRC64_XP10, ff, 4096, aca3ec0273baddc0"
    })
    void aSumIsThePublishedOneWhereverItsBytesAreCut(Guard guard, String bytes, int times, String field) {
        UnsafeBuffer data = new UnsafeBuffer(HexFormat.of().parseHex(bytes.repeat(times)));
        for (int cut = 0; cut < 8; cut++) {
            long start = guard.add(guard.seed(!guard.isDif()), 0, data, 0, cut);
            long sum = guard.add(start, cut, data, cut, data.capacity() - cut);
            assertThat(HexFormat.of().toHexDigits(guard.toField(sum)))
                    .isEqualTo((field + "0".repeat(16)).substring(0, 16));
        }
    }
}
