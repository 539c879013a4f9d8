package org.hcaemu.system.serve;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hcaemu.cli.Main;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code hcaemu serve} as a process: its streams, its sockets and its ends. */
@EnabledOnOs(OS.LINUX)
@Timeout(60)
class ServeTest {
    @TempDir
    Path folder;

    private Process server;

    private void start(String... arguments) throws IOException {
        server = HcaemuProcess.in(
                        folder,
                        Stream.concat(Stream.of("serve"), Stream.of(arguments)).toArray(String[]::new))
                .start();
    }

    @AfterEach
    void stop() {
        if (server != null) {
            server.destroyForcibly();
        }
    }

    @Test
    void qtestAnswersEachLineAtOnceAndEndsWithItsInput() throws Exception {
        start("--qtest", "-");
        try (PrintWriter requests = new PrintWriter(server.outputWriter(), true)) {
            requests.println("clock_step 7");
            assertThat(server.inputReader().readLine()).isEqualTo("OK 7");
            requests.println("nonsense");
            assertThat(server.inputReader().readLine()).startsWith("FAIL ");
        }
        assertThat(server.waitFor()).isZero();
        assertThat(server.getErrorStream()).isEmpty();
    }

    @Test
    void jsonIsOneEventALineWithTheFindingsAmongThem() throws Exception {
        start("--qtest", "-", "--json");
        try (PrintWriter requests = new PrintWriter(server.outputWriter(), true)) {
            requests.println("peer_add\nfault drop 1 1\nlink_up 0");
        }
        assertThat(server.errorReader().lines().toList())
                .allMatch(line -> line.matches("\\{\"time\":0,\"source\":\"hca\",.*}"))
                .anyMatch(line -> line.contains("\"type\":\"link_changed\""))
                .anyMatch(line -> line.contains("\"topic\":\"misuse\"") && line.contains("fault-never-strikes"));
        assertThat(server.inputReader().lines()).containsExactly("OK", "OK", "OK");
    }

    @Test
    void qtestOnASocketOutlastsAProbeAndASilentConnection() throws Exception {
        Path socket = folder.resolve("q");
        start("--qtest", "q");
        while (!accepts(socket)) {
            Thread.sleep(20);
        }
        try (SocketChannel silent = SocketChannel.open(UnixDomainSocketAddress.of(socket));
                SocketChannel driver = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            driver.write(StandardCharsets.US_ASCII.encode("read 0x8000000004 2\n"));
            driver.shutdownOutput();
            assertThat(Channels.newInputStream(driver)).hasContent("OK 0x0005\n");
            assertThat(Channels.newInputStream(silent)).isEmpty();
        }
        assertThat(server.waitFor()).isZero();
        assertThat(socket).doesNotExist();
    }

    @Test
    void theLargestTransfersFitASmallHeapThatIsHalfFull() throws Exception {
        start("--qtest", "-");
        String data = "0x" + "a5".repeat(16 << 20);
        try (PrintWriter requests = new PrintWriter(server.outputWriter(), true)) {
            for (int i = 0; i < 3; i++) {
                requests.println("write " + (i << 24) + " 0x1000000 " + data);
                assertThat(server.inputReader().readLine()).isEqualTo("OK");
            }
            requests.println("read 0x800000 0x1000000");
            assertThat(server.inputReader().readLine().equals("OK " + data)).isTrue();
        }
        assertThat(server.waitFor()).isZero();
    }

    private static boolean accepts(Path socket) {
        try (SocketChannel probe = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            return probe.isConnected();
        } catch (IOException notYet) {
            return false;
        }
    }

    @Test
    void vfioUserReplacesADeadSocketAndASignalLeavesOnlyTheCapture() throws Exception {
        ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                .bind(UnixDomainSocketAddress.of(folder.resolve("a")))
                .close();
        start("--vfio-user", "a", "--vfio-user", "it's", "--pcap", "run.pcap");
        assertThat(server.inputReader().lines().limit(6).collect(Collectors.joining("\n")))
                .contains("share=on", "vfio-user-pci", "/a\"}}'", "/it'\\''s\"}}'");
        assertThat(accepts(folder.resolve("a"))).isTrue();
        server.toHandle().destroy();
        assertThat(server.waitFor()).isZero();
        assertThat(folder.toFile().list()).containsExactly("run.pcap");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --quiet                                 | needs --vfio-user SOCKET or --qtest
            --qtest - --vfio-user DIR/a             | takes no --vfio-user
            --qtest DIR/notes                       | it exists, and is not a socket
            --vfio-user DIR/a --vfio-user DIR/notes | it exists, and is not a socket
            --vfio-user DIR/a --vfio-user DIR/a     | another server does
            --vfio-user DIR/no/a                    | No such file or directory
            --vfio-user DIR/a --mac 01:00:00:00:00:01 | unicast address
            --vfio-user DIR/a --loss 101            | from 0 to 100
            """)
    void badUsageNamesItsCauseAndLeavesTheFolderAsItWas(String arguments, String cause) throws IOException {
        Files.writeString(folder.resolve("notes"), "mine");
        StringWriter err = new StringWriter();
        String[] words = Stream.of(("serve " + arguments).split(" "))
                .map(word -> word.replace("DIR", folder.toString()))
                .toArray(String[]::new);
        assertThat(Main.commandLine().setErr(new PrintWriter(err)).execute(words))
                .isEqualTo(2);
        assertThat(err.toString()).contains(cause).hasLineCount(1);
        assertThat(folder.toFile().list()).containsExactly("notes");
        assertThat(folder.resolve("notes")).hasContent("mine");
    }
}
