package org.hcaemu.system.services;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.agrona.DirectBuffer;
import org.hcaemu.fabric.Fault;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.messaging.MessageEndpoint;
import org.hcaemu.host.messaging.MessageOptions;
import org.hcaemu.host.messaging.SharedReceiveContext;
import org.hcaemu.host.messaging.Transfer;
import org.hcaemu.host.registration.CachePolicy;
import org.hcaemu.host.registration.Registrations;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.system.verbs.VerbsRig;
import org.hcaemu.trace.FrameSent;
import org.hcaemu.trace.Topic;

class MessagingProperties {
    private static final int THRESHOLD = 128;
    private static final int ROOM = 3000;

    /** A receive, on one end or, if that is null, on the shared context. */
    private record Receive(End end, HostBuffer buffer, Transfer transfer) {}

    /** An endpoint, what its peer has sent it, and the sends of its own. */
    private static final class End {
        final MessageEndpoint endpoint;
        final RdmaDevice device;
        final List<byte[]> expected = new ArrayList<>();
        final List<Transfer> sends = new ArrayList<>();
        End peer;
        boolean closed;

        End(Registrations registrations, MessageOptions options) {
            endpoint = new MessageEndpoint(registrations, options);
            device = registrations.domain().device();
        }

        boolean isHealthy() {
            return !closed && !peer.closed;
        }
    }

    private final List<End> ends = new ArrayList<>();
    private final List<Receive> receives = new ArrayList<>();
    private final List<HostBuffer> buffers = new ArrayList<>();
    private Random random;
    private VerbsRig rig;
    private SharedReceiveContext shared;
    private int credit;

    @Property(tries = 50, seed = "8")
    void eachMessageReachesTheOldestReceiveOnceAndInOrderAndNothingLeaks(@ForAll long seed) {
        random = new Random(seed);
        ends.clear();
        receives.clear();
        buffers.clear();
        try (VerbsRig hosts = VerbsRig.awkward(seed)) {
            rig = hosts;
            List<Object> before = holdings();
            List<FrameSent> frames = rig.record(Topic.PACKET, FrameSent.class);
            try (Registrations onA = new Registrations(rig.a.pd(), CachePolicy.internal(random.nextInt(4)));
                    Registrations onB = new Registrations(rig.b.pd(), CachePolicy.none())) {
                connect(onA, onB);
                for (int step = 0; step < 120; step++) {
                    step(ends.get(random.nextInt(ends.size())));
                }
                finish();
            }
            buffers.forEach(HostBuffer::close);
            assertThat(receives).allMatch(receive -> receive.transfer().status() != Transfer.Status.PENDING);
            ends.forEach(this::checkDeliveries);
            assertThat(frames).isNotEmpty().noneMatch(MessagingProperties::isRnrNak);
            assertThat(holdings()).isEqualTo(before);
        }
    }

    private void connect(Registrations onA, Registrations onB) {
        credit = 1 + random.nextInt(4);
        MessageOptions options = new MessageOptions()
                .prepost(credit)
                .flowControl(1 + random.nextInt(3))
                .inlineThreshold(THRESHOLD);
        shared = new SharedReceiveContext(onB, options);
        for (int i = 0; i < 3; i++) {
            ends.add(new End(onA, options));
        }
        for (int i = 0; i < 3; i++) {
            End end = new End(onB, options.shared(shared));
            ends.add(end);
            end.peer = ends.get(i);
            end.peer.peer = end;
            end.endpoint.connect(end.peer.endpoint, new ConnectionOptions().timeout(8));
        }
        rig.a
                .host()
                .link()
                .delay(Duration.ofNanos(2000))
                .inject(Fault.drop().withProbability(0.03))
                .inject(Fault.duplicate().withProbability(0.03));
        rig.b
                .host()
                .link()
                .inject(Fault.drop().withProbability(0.03))
                .inject(Fault.reorder(Duration.ofNanos(9000)).withProbability(0.05));
    }

    private void step(End end) {
        int choice = random.nextInt(100);
        if (choice < 20) {
            rig.testbed.runFor(Duration.ofNanos(random.nextInt(2_000_000)));
        } else if (choice < 30) {
            receive(null);
        } else if (end.closed) {
            return;
        } else if (choice < 55) {
            receive(end);
        } else if (choice < 99) {
            send(end);
        } else {
            end.endpoint.close();
            end.closed = true;
        }
        ends.forEach(each -> assertThat(each.endpoint.unexpectedCount()).isLessThanOrEqualTo(credit));
    }

    private void send(End end) {
        int length = random.nextBoolean()
                ? THRESHOLD - 2 + random.nextInt(5)
                : random.nextInt(random.nextBoolean() ? 20 : ROOM);
        byte[] bytes = VerbsRig.noise(random.nextLong(), length);
        HostBuffer buffer = allocate(end.device).put(0, bytes);
        int cut = random.nextInt(length + 1);
        end.sends.add(end.endpoint.send(buffer.slice(0, cut), buffer.slice(cut, length - cut)));
        end.peer.expected.add(bytes);
    }

    private void receive(End end) {
        HostBuffer buffer = allocate(end == null ? rig.b.device() : end.device);
        receives.add(new Receive(
                end, buffer, end == null ? shared.receive(buffer.whole()) : end.endpoint.receive(buffer.whole())));
    }

    /** Posts enough receives, after which every message between open ends must have arrived. */
    private void finish() {
        for (End end : ends.stream().filter(End::isHealthy).toList()) {
            end.expected.forEach(message -> receive(end));
        }
        rig.testbed.runFor(Duration.ofSeconds(5));
        for (End end : ends.stream().filter(End::isHealthy).toList()) {
            assertThat(end.sends).allMatch(send -> send.status() == Transfer.Status.DONE);
            assertThat(takenBy(end))
                    .hasSameSizeAs(end.expected)
                    .allMatch(taken -> taken.transfer().status() == Transfer.Status.DONE);
        }
        for (End end : ends) {
            List<Receive> taken = takenBy(end);
            for (int i = 0; i < taken.size() && taken.get(i).transfer().status() == Transfer.Status.DONE; i++) {
                assertThat(taken.get(i).buffer().get(0, ROOM)).isEqualTo(Arrays.copyOf(end.expected.get(i), ROOM));
            }
        }
    }

    /** In the order of posting, an end's receives take its messages in order, and none overtakes one that was free. */
    private void checkDeliveries(End end) {
        List<Receive> taken = takenBy(end);
        assertThat(taken.stream().map(receive -> receive.transfer().length()))
                .isEqualTo(end.expected.stream()
                        .limit(taken.size())
                        .map(bytes -> (long) bytes.length)
                        .toList());
        assertThat(taken.stream().map(receive -> receive.transfer().status() != Transfer.Status.DONE))
                .isSorted();
        int last = taken.isEmpty() ? 0 : receives.indexOf(taken.get(taken.size() - 1));
        assertThat(receives.subList(0, last))
                .filteredOn(older -> older.end() == end || (older.end() == null && end.device == rig.b.device()))
                .allMatch(older -> older.transfer().endpoint() != null);
        assertThat(end.sends).allMatch(send -> send.status() != Transfer.Status.PENDING);
    }

    private List<Receive> takenBy(End end) {
        return receives.stream()
                .filter(receive -> receive.transfer().endpoint() == end.endpoint)
                .toList();
    }

    private HostBuffer allocate(RdmaDevice device) {
        buffers.add(device.allocate(ROOM));
        return buffers.get(buffers.size() - 1);
    }

    private List<Object> holdings() {
        return rig.testbed.hosts().stream()
                .<Object>map(host -> List.of(
                        Map.copyOf(host.adapter().liveObjects()),
                        host.device().driver().space().bytesInUse()))
                .toList();
    }

    /** An acknowledgement over IPv4 whose AETH syndrome starts with 001. */
    private static boolean isRnrNak(FrameSent sent) {
        DirectBuffer frame = sent.frame().buffer();
        return frame.getByte(42) == 0x11 && (frame.getByte(54) & 0xe0) == 0x20;
    }
}
