package org.hcaemu.system.ethernet;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.host.CommandException;
import org.hcaemu.host.ethernet.FrameBuilder;
import org.hcaemu.host.ethernet.FrameCompletion;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.RawQueue;
import org.hcaemu.host.ethernet.RawReceiveOptions;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.HostOptions;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.FrameDropped;
import org.hcaemu.trace.Topic;
import org.hcaemu.wire.Packet;
import org.hcaemu.wire.WireSink;

/** One adapter under the Java API, with a cable whose other end the test holds. */
final class NicRig implements AutoCloseable, WireSink {
    final Testbed testbed = new Testbed(1);
    final Host host;
    final Nic nic;
    final List<byte[]> sent = new ArrayList<>();
    final List<FrameDropped.Reason> dropped = new ArrayList<>();

    NicRig() {
        this(Set.of());
    }

    NicRig(Set<AwkwardMode> awkward) {
        host = testbed.addHost("a", new HostOptions().adapter(config -> config.withAwkward(awkward)));
        nic = Nic.open(host.device());
        host.adapter().port().plug(this);
        testbed.trace().subscribe(Set.of(Topic.FAULT), (time, source, event) -> {
            if (event instanceof FrameDropped drop) {
                dropped.add(drop.reason());
            }
        });
    }

    /** Bytes {@code from} to {@code to} of an endless pattern. */
    static byte[] pattern(int from, int to) {
        byte[] bytes = new byte[to - from];
        for (int i = from; i < to; i++) {
            bytes[i - from] = (byte) (i * 31 + i / 251);
        }
        return bytes;
    }

    /** A UDP broadcast of this many bytes in all. */
    static byte[] frameOf(int length) {
        return FrameBuilder.udp().payload(pattern(length, 2 * length - 42)).bytes();
    }

    static FrameBuilder udp() {
        return FrameBuilder.udp().payload(pattern(0, 64));
    }

    static FrameBuilder tcp() {
        return FrameBuilder.tcp().payload(pattern(0, 64));
    }

    static FrameBuilder ipv6(FrameBuilder frame) {
        return frame.from("2001:db8::1", 1000).to("2001:db8::2", 2000);
    }

    /** An RQ that gets every frame. */
    RawReceiveQueue receiveAll(RawReceiveOptions options) {
        RawReceiveQueue queue = nic.createReceiveQueue(options);
        nic.receive(nic.createTir(queue), Nic.Filter.PROMISCUOUS);
        return queue;
    }

    /** The frames arrive together, before the adapter takes its next step. */
    void arrive(byte[]... frames) {
        for (byte[] frame : frames) {
            host.adapter().port().frame(new UnsafeBuffer(frame), 0, frame.length);
        }
    }

    List<FrameCompletion> drain(RawQueue queue) {
        testbed.runFor(Duration.ofMillis(1));
        return Stream.generate(queue::poll).takeWhile(Objects::nonNull).toList();
    }

    List<byte[]> frames(RawQueue queue) {
        return drain(queue).stream().map(done -> done.check().bytes()).toList();
    }

    <T extends Flyweight<T>> T run(Flyweight<?> in, T out) {
        return host.device().driver().commands().execute(in, out);
    }

    /** The status of a command. */
    int status(Flyweight<?> in) {
        try {
            host.device().driver().commands().execute(in);
            return CommandStatus.OK;
        } catch (CommandException e) {
            return e.status();
        }
    }

    @Override
    public void packet(Packet packet) {
        throw new AssertionError("a RoCE packet was sent");
    }

    @Override
    public void frame(DirectBuffer buffer, int offset, int length) {
        byte[] frame = new byte[length];
        buffer.getBytes(offset, frame);
        sent.add(frame);
    }

    /** Whatever a test made, closing the NIC leaves none of it in the device. */
    @Override
    public void close() {
        nic.close();
        assertThat(host.adapter().liveObjects())
                .doesNotContainKeys(
                        "SQ", "RQ", "TIS", "TIR", "RQT", "flow table", "flow group", "flow entry", "CQ", "mkey");
        testbed.close();
    }
}
