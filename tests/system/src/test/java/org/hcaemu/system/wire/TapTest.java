package org.hcaemu.system.wire;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Set;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.cli.net.Attachment;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Linux's own stack answers through a TAP device, in a network namespace that lasts as long as the test. */
@Tag("lane")
@Tag("tshark")
class TapTest {
    private static final String ASKER = "020000000001" + "c0000201";
    private static final String ARP_FOR_IPV4 = "0806" + "0001" + "0800" + "0604";

    @Test
    @Timeout(60)
    void theKernelAnswersAnArpRequest() throws Exception {
        Process probe = new ProcessBuilder(
                        "unshare",
                        "--map-root-user",
                        "--net",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Probe.class.getName())
                .redirectErrorStream(true)
                .start();

        assertThat(probe.inputReader().lines())
                .contains(
                        "020000000001" + "020000000002" + ARP_FOR_IPV4 + "0002" + "020000000002" + "c0000202" + ASKER);
    }

    /** Runs inside the namespace: asks who has 192.0.2.2, and prints the frames that come within a second. */
    static final class Probe {
        public static void main(String[] arguments) throws Exception {
            Trace trace = new Trace(new VirtualClock());
            trace.subscribe(
                    Set.of(Topic.PACKET), (time, source, event) -> System.out.println(((FrameSent) event).frame()));
            try (Attachment tap = Attachment.open("tap:hca0", trace, () -> {}, System.out::println)) {
                String setUp = "ip link set hca0 address 02:00:00:00:00:02 up && ip address add 192.0.2.2/24 dev hca0";
                new ProcessBuilder("sh", "-c", setUp).inheritIO().start().waitFor();
                byte[] request = HexFormat.of()
                        .parseHex("ffffffffffff" + "020000000001" + ARP_FOR_IPV4 + "0001" + ASKER
                                + "000000000000c0000202");
                for (int i = 0; i < 10; i++) {
                    tap.frame(new UnsafeBuffer(request), 0, request.length);
                    Thread.sleep(100);
                    tap.doWork();
                }
            }
        }
    }
}
