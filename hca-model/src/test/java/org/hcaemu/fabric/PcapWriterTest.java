package org.hcaemu.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameReceived;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PcapWriterTest {
    private static final String PCAPNG_START = "\n\r\r\n";

    @Test
    void closingTheTestbedLeavesTheCapture(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("run.pcap");
        try (Testbed testbed = new Testbed()) {
            PcapWriter.capture(testbed.trace(), file);
            testbed.trace().from("alice").emit(new FrameSent(Bytes.copyOf(new byte[60])));
        }

        assertThat(file).hasSize(24 + 16 + 60);
        assertThat(folder.toFile().list()).containsExactly("run.pcap");
    }

    @Test
    void theFileIsAClassicPcapThatAppearsOnlyWhenClosed(@TempDir Path folder) throws IOException {
        VirtualClock clock = new VirtualClock();
        Trace trace = new Trace(clock);
        Path file = Files.writeString(folder.resolve("run.pcap"), PCAPNG_START);
        Bytes frame = Bytes.copyOf(new byte[] {(byte) 0xaa, (byte) 0xbb});

        PcapWriter writer = PcapWriter.capture(trace, file);
        clock.advanceTo(2_000_003_999L);
        trace.emit(new FrameSent(frame));
        trace.emit(new FrameReceived(frame, LinkLayer.ETHERNET));
        assertThat(file).hasSize(PCAPNG_START.length());
        writer.close();
        writer.close();

        assertThat(HexFormat.of().formatHex(Files.readAllBytes(file)))
                .isEqualTo("d4c3b2a1" + "02000400" + "0000000000000000" + "00000400" + "01000000" + "02000000"
                        + "03000000" + "02000000" + "02000000" + "aabb");
        assertThat(folder.toFile().list()).containsExactly("run.pcap");
        assertThat(trace.wants(Topic.PACKET)).isFalse();
    }
}
