package org.hcaemu.cli.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.FrameFaulted;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.Trace;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(30)
class AttachmentTest {
    private static final byte[] FRAME = HexFormat.of().parseHex("ffffffffffff020000000001080600");
    private static final byte[] FRAMED = ByteBuffer.allocate(4 + FRAME.length)
            .putInt(FRAME.length)
            .put(FRAME)
            .array();

    private final Trace trace = new Trace(new VirtualClock());
    private final Semaphore wakes = new Semaphore(0);
    private final BlockingQueue<String> log = new LinkedBlockingQueue<>();
    private final List<Event> events = new ArrayList<>();

    @TempDir
    Path folder;

    private Attachment open(String spec) {
        trace.subscribe(Set.of(Topic.PACKET, Topic.FAULT), (time, source, event) -> events.add(event));
        return Attachment.open(spec, trace, wakes::release, log::add);
    }

    private void expectArrival(Attachment attachment) throws InterruptedException {
        wakes.acquire();
        assertThat(attachment.doWork()).isOne();
        assertThat(events).containsExactly(new FrameSent(Bytes.copyOf(FRAME)));
        events.clear();
    }

    private void exchange(Attachment attachment, SocketChannel peer) throws IOException, InterruptedException {
        for (byte piece : FRAMED) {
            peer.write(ByteBuffer.wrap(new byte[] {piece}));
        }
        expectArrival(attachment);
        attachment.frame(new UnsafeBuffer(FRAME), 0, FRAME.length);
        assertThat(Channels.newInputStream(peer).readNBytes(FRAMED.length)).isEqualTo(FRAMED);
    }

    @Test
    void aListenerOutlivesAPeerThatTalksNonsenseAndRemovesItsSocket() throws Exception {
        UnixDomainSocketAddress address = UnixDomainSocketAddress.of(folder.resolve("net"));
        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address).close(); // leaves a stale socket
        try (Attachment attachment = open("stream-listen:" + address);
                SocketChannel first = SocketChannel.open(address);
                SocketChannel second = SocketChannel.open(address)) {
            first.write(ByteBuffer.wrap("GET ".getBytes(StandardCharsets.US_ASCII)));
            assertThat(log.take()).endsWith("connected");
            assertThat(log.take()).contains("announced a frame of 1195725856 bytes");
            exchange(attachment, second);
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aClientConnectsAgainAndDropsWhatItsPeerDoesNotRead() throws Exception {
        try (ServerSocketChannel server =
                        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
                Attachment attachment = open("stream-connect:" + server.socket().getLocalPort())) {
            server.accept().close();
            try (SocketChannel peer = server.accept()) {
                exchange(attachment, peer);
                UnsafeBuffer big = new UnsafeBuffer(new byte[60_000]);
                while (events.isEmpty()) {
                    attachment.frame(big, 0, big.capacity());
                }
                assertThat(((FrameFaulted) events.get(0)).fate()).isEqualTo(FrameFaulted.Fate.QUEUE_FULL);
            }
        }
    }

    @Test
    void eachDatagramIsOneFrame() throws Exception {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        int port;
        try (DatagramSocket peer = new DatagramSocket(0, loopback)) {
            try (DatagramSocket free = new DatagramSocket(0, loopback)) {
                port = free.getLocalPort();
            }
            try (Attachment attachment = open("dgram:" + port + "," + peer.getLocalPort())) {
                peer.send(new DatagramPacket(FRAME, FRAME.length, loopback, port));
                expectArrival(attachment);
                attachment.frame(new UnsafeBuffer(FRAME), 0, FRAME.length);
                DatagramPacket got = new DatagramPacket(new byte[100], 100);
                peer.receive(got);
                assertThat(Arrays.copyOf(got.getData(), got.getLength())).isEqualTo(FRAME);
            }
        }
    }

    @Test
    void aFileInTheWayIsLeftAlone() throws IOException {
        Path file = Files.writeString(folder.resolve("notes"), "mine");
        assertThatThrownBy(() -> open("stream-listen:" + file)).hasMessageContaining("is not a socket");
        assertThat(file).hasContent("mine");
    }

    @Test
    void aBarePortIsOnLoopback() throws IOException {
        assertThat(SocketAddresses.parseInternet("4000").getAddress().isLoopbackAddress())
                .isTrue();
        assertThat(SocketAddresses.parse(":4000")).isEqualTo(SocketAddresses.parse("4000"));
        assertThat(SocketAddresses.parse("[::1]:4000")).isEqualTo(new InetSocketAddress("::1", 4000));
        assertThat(SocketAddresses.parse("net.sock")).isEqualTo(UnixDomainSocketAddress.of("net.sock"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "pipe:x | expected tap:NAME",
                "stream-listen | expected tap:NAME",
                "stream-listen:70000 | a port is from 1 to 65535",
                "dgram:5000 | two UDP addresses"
            })
    void aWrongSpecificationIsNamed(String spec, String message) {
        assertThatThrownBy(() -> open(spec)).isInstanceOf(BadInput.class).hasMessageContaining(message);
    }
}
