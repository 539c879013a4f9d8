package org.hcaemu.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.FrameReceived;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PcapWriterTest {
    @Test
    void theFileIsAClassicPcapThatAppearsOnlyWhenClosed(@TempDir Path folder) throws IOException {
        VirtualClock clock = new VirtualClock();
        Trace trace = new Trace(clock);
        Path file = Files.writeString(folder.resolve("run.pcap"), "old");
        Bytes frame = Bytes.copyOf(new byte[] {(byte) 0xaa, (byte) 0xbb});

        PcapWriter writer = PcapWriter.capture(trace, file);
        clock.advanceTo(2_000_003_999L);
        trace.emit(new FrameSent(frame));
        trace.emit(new FrameReceived(frame));
        assertThat(file).hasContent("old");
        writer.close();
        writer.close();

        assertThat(HexFormat.of().formatHex(Files.readAllBytes(file)))
                .isEqualTo("d4c3b2a1" + "02000400" + "0000000000000000" + "00000400" + "01000000" + "02000000"
                        + "03000000" + "02000000" + "02000000" + "aabb");
        assertThat(folder.toFile().list()).containsExactly("run.pcap");
        assertThat(trace.wants(Topic.PACKET)).isFalse();
    }
}
