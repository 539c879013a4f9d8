package org.hcaemu.system.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.hcaemu.fabric.Fault;
import org.hcaemu.host.verbs.AddressHandle;
import org.hcaemu.host.verbs.AsyncEvent;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.DcEndpoint;
import org.hcaemu.host.verbs.DcTarget;
import org.hcaemu.host.verbs.DcTargetOptions;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.SendRequest;
import org.hcaemu.host.verbs.SharedReceiveQueue;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.Testbed;

/** DC between hosts, through the public API. */
class DynamicConnectionProperties {
    private static final int HOSTS = 4;
    private static final int ENDS = 64;
    private static final int SLOT = 2500;
    private static final long KEY = 0xfeed_0000_0000_0001L;

    /** A host with one SRQ, whose receives are the slots of a region. */
    private static final class Node {
        final Host host;
        final ProtectionDomain pd;
        final CompletionQueue sent;
        final CompletionQueue received;
        final SharedReceiveQueue srq;
        final MemoryRegion slots;
        final MemoryRegion source;

        Node(Testbed testbed, int messages) {
            host = testbed.addHost("host" + testbed.hosts().size());
            pd = host.device().allocatePd();
            sent = host.device().createCq(messages);
            received = host.device().createCq(2 * messages);
            srq = pd.createSrq(2 * messages, 1);
            slots = pd.allocateRegion(2L * messages * SLOT);
            source = pd.allocateRegion(2 * SLOT);
            byte[] pattern = new byte[2 * SLOT];
            new SplittableRandom(1).nextBytes(pattern);
            source.buffer().put(0, pattern);
            for (int i = 0; i < 2 * messages; i++) {
                srq.receive().into(slots, (long) i * SLOT, SLOT).id(i).post();
            }
        }

        DcTarget target(boolean fullHandshake) {
            return pd.createDcTarget(new DcTargetOptions(srq, received, KEY).fullHandshake(fullHandshake));
        }

        QueuePair initiator(UnaryOperator<QpOptions> change) {
            QueuePair qp = pd.createQp(change.apply(new QpOptions(QpType.DCI, sent).sendDepth(2 * ENDS)));
            qp.activate();
            return qp;
        }

        SendRequest send(QueuePair qp, DcEndpoint to, int offset, int length) {
            return qp.send().to(host.device().createAddressHandle(to)).from(source, offset, length);
        }
    }

    @Property(tries = 3, seed = "16")
    void everyInitiatorReachesEveryTargetOnce(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        try (Testbed testbed = new Testbed(seed)) {
            int each = ENDS * ENDS / HOSTS;
            List<Node> nodes =
                    Stream.generate(() -> new Node(testbed, each)).limit(HOSTS).toList();
            List<DcTarget> targets = IntStream.range(0, ENDS)
                    .mapToObj(i -> nodes.get(i % HOSTS).target(random.nextInt(4) == 0))
                    .toList();
            for (Node node : nodes) {
                node.host.link().inject(Fault.drop().withProbability(0.01));
                node.host.link().inject(Fault.duplicate().withProbability(0.02));
                node.host.link().inject(Fault.delay(Duration.ofNanos(30_000)).withProbability(0.02));
            }
            int[] lengths = random.ints(ENDS * ENDS, 1, SLOT).toArray();
            for (int i = 0; i < ENDS; i++) {
                Node node = nodes.get(i % HOSTS);
                QueuePair qp = node.initiator(options -> options.fullHandshake(random.nextInt(4) == 0));
                for (int t = 0; t < ENDS; t++) {
                    int message = i * ENDS + t;
                    node.send(qp, targets.get(t).endpoint(), message % SLOT, lengths[message])
                            .immediate(message)
                            .post();
                }
            }
            nodes.forEach(node ->
                    IntStream.range(0, each).forEach(i -> node.sent.await().check()));
            testbed.runFor(Duration.ofSeconds(60));
            List<Integer> arrived = new ArrayList<>();
            for (Node node : nodes) {
                for (WorkCompletion got; (got = node.received.poll()) != null; ) {
                    int message = got.check().immediate();
                    arrived.add(message);
                    assertThat(got.qpNumber())
                            .isEqualTo(targets.get(message % ENDS).number());
                    assertThat(node.slots.buffer().get(got.id() * SLOT, (int) got.length()))
                            .isEqualTo(node.source.buffer().get(message % SLOT, lengths[message]));
                }
            }
            assertThat(arrived.stream().sorted().toList())
                    .isEqualTo(IntStream.range(0, ENDS * ENDS).boxed().toList());
        }
    }

    @Example
    void aTargetGetsBackTheReceiveOfAPeerThatDiedInMidMessage() {
        try (Testbed testbed = new Testbed(1)) {
            Node dying = new Node(testbed, 4);
            Node living = new Node(testbed, 4);
            Node server = new Node(testbed, 4);
            DcTarget target = server.target(false);
            // The connect and the first packet get through.
            dying.host.link().inject(Fault.drop().nth(3, 1000));
            dying.send(dying.initiator(options -> options), target.endpoint(), 0, SLOT)
                    .post();
            living.send(living.initiator(options -> options), target.endpoint(), 0, 5)
                    .post();
            assertThat(server.received.await().check().length()).isEqualTo(5);
            assertThat(dying.sent.await().status()).isEqualTo(CompletionStatus.TRANSPORT_RETRY_EXC_ERR);
            int room = server.srq.receiveRoom();
            assertThat(server.received.await(Duration.ofMinutes(1)).status())
                    .isEqualTo(CompletionStatus.REMOTE_ABORTED_ERR);
            assertThat(server.srq.receiveRoom()).isEqualTo(room + 1);
        }
    }

    @Example
    void aFailureNamesTheTargetOfItsOwnWqe() {
        try (Testbed testbed = new Testbed(1)) {
            Node client = new Node(testbed, 4);
            DcTarget first = new Node(testbed, 4).target(false);
            DcTarget second = new Node(testbed, 4).target(false);
            QueuePair qp = client.initiator(options -> options.streams(2, 2));
            client.send(qp, first.endpoint().withAccessKey(5), 0, 8).post();
            client.send(qp, second.endpoint(), 0, 8).stream(1).post();
            assertThatThrownBy(() -> client.sent.await().check())
                    .hasMessageContainingAll("of host1", "DC access key is 0x5");
            client.sent.await().check();
            qp.resetStream(0);
            client.send(qp, first.endpoint(), 0, 8).post();
            client.sent.await().check();
        }
    }

    /** A card's log in https://github.com/openucx/ucx/issues/1770 has this pair, for a READ. */
    @Example
    void anInvalidRequestCanBeAnAccessErrorToTheTarget() {
        try (Testbed testbed = new Testbed(1)) {
            Node node = new Node(testbed, 4);
            DcTarget target = node.target(false);
            node.initiator(options -> options)
                    .fetchAndAdd(node.slots.remote(), 4, 1)
                    .to(node.host.device().createAddressHandle(target.endpoint()))
                    .into(node.source, 0, 8)
                    .post();
            WorkCompletion failed = node.sent.await();
            assertThat(failed.status()).isEqualTo(CompletionStatus.REMOTE_INVAL_REQ_ERR);
            assertThat(failed.vendorSyndrome()).isEqualTo(0x8a);
            assertThat(node.host.device().awaitAsyncEvent())
                    .isEqualTo(new AsyncEvent(AsyncEvent.Kind.QP_ACCESS_ERROR, target.number()));
        }
    }

    @Example
    void closingATargetGivesItsUnpolledReceivesBack() {
        try (Testbed testbed = new Testbed(1)) {
            Node node = new Node(testbed, 4);
            DcTarget target = node.target(false);
            int room = node.srq.receiveRoom();
            node.send(node.initiator(options -> options), target.endpoint(), 0, 8)
                    .post();
            node.sent.await().check();
            assertThatThrownBy(node.srq::close).hasMessageContaining("still used");
            target.close();
            assertThat(node.received.poll()).isNull();
            assertThat(node.srq.receiveRoom()).isEqualTo(room + 1);
        }
    }

    @Example
    void anInitiatorTakesOnlyTheAddressOfATarget() {
        try (Testbed testbed = new Testbed(1)) {
            Node node = new Node(testbed, 4);
            QueuePair qp = node.initiator(options -> options);
            AddressHandle datagrams = node.host.device().createAddressHandle(qp.endpoint());
            assertThatThrownBy(() -> qp.send().to(datagrams)).hasMessageContaining("a UD QP");
            assertThatThrownBy(() -> qp.send().post()).hasMessageContaining("needs a destination");
            assertThatThrownBy(() -> qp.send().stream(1)).hasMessageContaining("stream");
            assertThatThrownBy(() -> node.pd.createQp(new QpOptions(QpType.RC, node.sent).streams(2, 1)))
                    .hasMessageContaining("DCI");
        }
    }
}
