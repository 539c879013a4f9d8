package org.hcaemu.system.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.messaging.EndpointChanged;
import org.hcaemu.host.messaging.MessageAddress;
import org.hcaemu.host.messaging.MessageEndpoint;
import org.hcaemu.host.messaging.MessageMoved;
import org.hcaemu.host.messaging.MessageOptions;
import org.hcaemu.host.messaging.Transfer;
import org.hcaemu.host.registration.CachePolicy;
import org.hcaemu.host.registration.Registrations;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.system.verbs.VerbsRig;
import org.hcaemu.trace.Topic;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MessagingTest {
    private final VerbsRig rig = new VerbsRig();
    private final Registrations onA = new Registrations(rig.a.pd(), CachePolicy.internal());
    private final Registrations onB = new Registrations(rig.b.pd(), CachePolicy.none());
    private final HostBuffer source = rig.a.memory().put(0, VerbsRig.noise(1, 20_000));
    private final HostBuffer sink = rig.b.memory();
    private final List<MessageMoved> steps = rig.record(Topic.SERVICE, MessageMoved.class);
    private MessageEndpoint a;
    private MessageEndpoint b;

    @AfterEach
    void tearDown() {
        rig.close();
    }

    @Test
    void aReceiverThatNeverPostsHoldsOneCreditOfMessages() {
        connect(new MessageOptions().prepost(2).flowControl(1).buffers(2).backlog(3));
        List<Transfer> sends =
                IntStream.range(0, 7).mapToObj(i -> a.send(source.slice(i, 1))).toList();
        assertThatThrownBy(() -> a.send())
                .hasMessageContaining("credit of 4")
                .isInstanceOfSatisfying(ExhaustedException.class, e -> assertThat(e.resource())
                        .isEqualTo(ExhaustedException.Resource.CREDIT));
        rig.testbed.runFor(Duration.ofSeconds(1));
        assertThat(List.of(b.unexpectedCount(), b.postedBuffers(), a.blockedCount(), a.credit()))
                .containsExactly(4, 6, 3, 0);

        for (int i = 0; i < 7; i++) {
            assertThat(count(MessageMoved.Step.ACK_SENT_EMPTY)).isEqualTo(i < 4 ? 0 : 1);
            assertThat(b.receive(sink.slice(i, 1)).await()).isEqualTo(Transfer.Status.DONE);
        }
        assertThat(sink.get(0, 7)).isEqualTo(source.get(0, 7));
        assertThat(sends).allMatch(send -> send.await() == Transfer.Status.DONE);
        assertThat(a.unexpectedCount())
                .as("the empty acknowledgement is no message")
                .isZero();
        assertThat(a.send().await()).isEqualTo(Transfer.Status.DONE);
    }

    @Test
    void peersThatFloodEachOtherResumeAndTheirAcknowledgementsRide() {
        connect(new MessageOptions().prepost(2).flowControl(1));
        for (int i = 0; i < 10; i++) {
            a.send(source.slice(0, 1));
            b.send(sink.slice(0, 1));
        }
        rig.testbed.runFor(Duration.ofSeconds(1));
        List<Transfer> receives = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            receives.add(a.receive(source.slice(100, 1)));
        }
        rig.testbed.runFor(Duration.ofSeconds(1));
        for (int i = 0; i < 10; i++) {
            receives.add(b.receive(sink.slice(100, 1)));
        }
        assertThat(receives).allMatch(receive -> receive.await() == Transfer.Status.DONE);

        a.receive(source.slice(100, 1));
        a.receive(source.slice(100, 1));
        b.receive(sink.slice(100, 1));
        b.receive(sink.slice(100, 5000));
        rig.testbed.runUntilIdle();
        a.send(source.slice(0, 1));
        a.send(source.slice(0, 5000)).await();
        assertThat(count(MessageMoved.Step.ACK_RIDES)).isPositive();
    }

    @Test
    void aLargeMessageIsReadOnceItsReceiveIsPosted() {
        connect(new MessageOptions());
        Transfer send = a.send(source.slice(10_000, 6000), source.slice(0, 0), source.slice(3, 9000));
        Transfer unmatched = a.receive(source.slice(30_000, 16));
        rig.testbed.runFor(Duration.ofSeconds(1));
        assertThat(send.status()).isEqualTo(Transfer.Status.PENDING);

        Transfer receive = b.receive(sink.whole());
        assertThat(send.await()).isEqualTo(Transfer.Status.DONE);
        assertThat(receive.length()).isEqualTo(15_000);
        assertThat(sink.get(0, 6000)).isEqualTo(source.get(10_000, 6000));
        assertThat(sink.get(6000, 9000)).isEqualTo(source.get(3, 9000));
        assertThat(unmatched.status())
                .as("the service message matches no user's receive")
                .isEqualTo(Transfer.Status.PENDING);
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 5000})
    void aShortReceiveFailsAloneAndTakesNothing(int length) {
        connect(new MessageOptions());
        Transfer send = a.send(source.slice(0, length));
        a.send(source.slice(0, 1));
        assertThat(b.receive(sink.slice(0, length - 1)).await()).isEqualTo(Transfer.Status.TRUNCATED);
        assertThat(sink.get(0, length)).containsOnly(0);
        assertThat(b.receive(sink.slice(0, 1)).await()).isEqualTo(Transfer.Status.DONE);
        assertThat(send.await()).isEqualTo(Transfer.Status.DONE);
    }

    @Test
    void closingFlushesEveryBufferAndThePeerFindsOut() {
        List<EndpointChanged> changes = rig.record(Topic.SERVICE, EndpointChanged.class);
        connect(new MessageOptions());
        b.send(sink.slice(0, 10)).await();
        Transfer send = b.send(sink.slice(0, 5000));
        Transfer receive = b.receive(sink.slice(0, 1));
        rig.testbed.runUntilIdle();
        b.close();
        assertThat(changes).last().isEqualTo(new EndpointChanged(EndpointChanged.State.CLOSED, b.qpNumber(), 12));
        assertThat(b.postedBuffers()).isZero();
        assertThat(List.of(send.status(), receive.status())).containsOnly(Transfer.Status.CANCELLED);

        assertThat(a.send().await()).isEqualTo(Transfer.Status.FAILED);
        assertThat(a.hasFailed()).isTrue();
        assertThat(a.receive(source.whole()).await())
                .as("what had arrived whole")
                .isEqualTo(Transfer.Status.DONE);
        assertThat(a.receive(source.whole()).await()).isEqualTo(Transfer.Status.FAILED);
    }

    @Test
    void endsThatDisagreeDoNotConnect() {
        MessageEndpoint small = new MessageEndpoint(onA, new MessageOptions().prepost(2));
        assertThatThrownBy(() -> small.connect(new MessageEndpoint(onB, new MessageOptions())))
                .hasMessageContaining("differ");
        assertThatThrownBy(small::send).hasMessageContaining("not connected");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "00",
                "07000000000000000000000000000000",
                "02000000000000000000000000000000",
                "03010000000000000000000000000000",
                "00000000000000000000000000000009",
                "01000002000000000000000000001000"
            })
    void whatNoEndpointSendsFailsTheConnection(String hex) {
        b = new MessageEndpoint(onB, new MessageOptions());
        QueuePair stranger = rig.a.pd().createQp(rig.a.cq());
        ConnectionOptions options = new ConnectionOptions();
        b.connect(new MessageAddress(stranger.endpoint(), 8, 4, 1024), options);
        stranger.connect(b.address(options).qp(), options);
        stranger.send().inline(HexFormat.of().parseHex(hex)).post();
        assertThat(b.receive(sink.whole()).await()).isEqualTo(Transfer.Status.FAILED);
    }

    private void connect(MessageOptions options) {
        a = new MessageEndpoint(onA, options);
        b = new MessageEndpoint(onB, options);
        a.connect(b);
    }

    private long count(MessageMoved.Step step) {
        return steps.stream().filter(moved -> moved.step() == step).count();
    }
}
