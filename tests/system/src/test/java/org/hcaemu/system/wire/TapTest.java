package org.hcaemu.system.wire;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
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
        assertThat(inNamespace(Probe.class))
                .contains(
                        "020000000001" + "020000000002" + ARP_FOR_IPV4 + "0002" + "020000000002" + "c0000202" + ASKER);
    }

    /** The pseudo-header and the datagram sum to 0xeca2, whose complement is the checksum. Offloaded, it is 0x841f. */
    @Test
    @Timeout(60)
    void aDeviceWhoseLastUserOffloadedChecksumsGivesWholeOnes() throws Exception {
        assertThat(inNamespace(SecondUser.class))
                .anyMatch(frame -> frame.endsWith("0007" + "0009" + "000a" + "135d" + "6869"));
    }

    private static List<String> inNamespace(Class<?> program) throws IOException {
        Process probe = new ProcessBuilder(
                        "unshare",
                        "--map-root-user",
                        "--net",
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        program.getName())
                .redirectErrorStream(true)
                .start();
        return probe.inputReader().lines().toList();
    }

    private static void shell(String command) throws Exception {
        new ProcessBuilder("sh", "-c", command).inheritIO().start().waitFor();
    }

    private static Attachment attach() {
        Trace trace = new Trace(new VirtualClock());
        trace.subscribe(Set.of(Topic.PACKET), (time, source, event) -> System.out.println(((FrameSent) event).frame()));
        return Attachment.open("tap:hca0", trace, () -> {}, System.out::println);
    }

    /** Runs inside the namespace: leaves a device as QEMU's virtio-net does, and then has Linux send UDP through it. */
    static final class SecondUser {
        private static final long TUNSETIFF = 0x400454ca;
        private static final long TUNSETOFFLOAD = 0x400454d0;
        private static final short TAP_WITH_VNET_HEADER = 0x5002;
        private static final long TUN_F_CSUM = 1;

        public static void main(String[] arguments) throws Exception {
            shell("ip tuntap add hca0 mode tap");
            int tun = call("open", "/dev/net/tun", 2);
            ByteBuffer request = ByteBuffer.allocateDirect(40).order(ByteOrder.nativeOrder());
            request.put(0, "hca0".getBytes(StandardCharsets.US_ASCII)).putShort(16, TAP_WITH_VNET_HEADER);
            call("ioctl", tun, TUNSETIFF, request);
            call("ioctl", tun, TUNSETOFFLOAD, TUN_F_CSUM);
            call("close", tun);
            try (Attachment tap = attach()) {
                shell("ip link set hca0 up && ip address add 192.0.2.2/24 dev hca0"
                        + " && ip neighbour add 192.0.2.1 lladdr 02:00:00:00:00:01 dev hca0");
                try (DatagramSocket socket = new DatagramSocket(7)) {
                    for (int i = 0; i < 10; i++) {
                        socket.send(
                                new DatagramPacket(new byte[] {'h', 'i'}, 2, new InetSocketAddress("192.0.2.1", 9)));
                        Thread.sleep(100);
                        tap.doWork();
                    }
                }
            }
        }

        private static int call(String function, Object... arguments) {
            int result = NativeLibrary.getInstance(Platform.C_LIBRARY_NAME)
                    .getFunction(function)
                    .invokeInt(arguments);
            assertThat(result).as(function).isNotNegative();
            return result;
        }
    }

    /** Runs inside the namespace: asks who has 192.0.2.2, and prints the frames that come within a second. */
    static final class Probe {
        public static void main(String[] arguments) throws Exception {
            try (Attachment tap = attach()) {
                shell("ip link set hca0 address 02:00:00:00:00:02 up && ip address add 192.0.2.2/24 dev hca0");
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
