package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.fabric.Fault;
import org.hcaemu.fabric.Traffic;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.host.verbs.TagQueue;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.host.verbs.WorkCompletion.Kind;
import org.hcaemu.prm.qp.QpState;
import org.hcaemu.prm.wqe.RendezvousHeader;
import org.hcaemu.prm.wqe.TagHeader;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.Testbed;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class TagMatchingTest {
    private static final int SLOT = 8192;

    private final Testbed testbed = new Testbed(0, LinkLayer.INFINIBAND);
    private final Host sender = testbed.addHost("alice");
    private final RdmaDevice bob = testbed.addHost("bob").device();
    private final ProtectionDomain pdA = sender.device().allocatePd();
    private final ProtectionDomain pdB = bob.allocatePd();
    private final CompletionQueue cqA = sender.device().createCq(64);
    private final CompletionQueue cqB = bob.createCq(64);
    private final MemoryRegion outbox = pdA.allocateRegion(SLOT);
    private final MemoryRegion inbox = pdB.allocateRegion(2 * SLOT);
    private final TagQueue tags = pdB.createTagQueue(cqB, 8, 3);
    private final QueuePair qpA = pdA.createQp(cqA);
    private final QueuePair qpB = pdB.createQp(new QpOptions(QpType.RC, cqB).srq(tags));

    @BeforeEach
    void connect() {
        qpA.connect(qpB);
        outbox.buffer().putLong(SLOT - Long.BYTES, 42);
    }

    @AfterEach
    void close() {
        testbed.close();
    }

    private void expect(Kind kind, long id) {
        WorkCompletion next = cqB.await().check();
        assertThat(List.of(next.kind(), next.id())).containsExactly(kind, id);
    }

    @Test
    void aQpThatIsClosedTakesItsUnpolledMatchWithIt() {
        tags.add(1, inbox, 0, SLOT, 100);
        qpA.send().tagged(1).from(outbox, 0, SLOT).post();
        cqA.await().check();
        qpB.close();
        assertThat(cqB.poll()).isNull();
    }

    @Test
    void aTagWaitsForTheUnexpectedMessagesThatSoftwareHasNotSeen() {
        tags.receive().into(inbox, SLOT, 64).id(1).post();
        tags.receive().into(inbox, SLOT, 64).id(2).post();
        qpA.send().tagged(7).post();
        cqA.await().check();
        tags.add(7, inbox, 0, 64, 3);
        qpA.send().tagged(7).post();
        expect(Kind.TAG_UNEXPECTED, 1);
        expect(Kind.TAG_UNEXPECTED, 2);

        tags.sync();
        qpA.send().tagged(7).post();
        expect(Kind.TAG_RECEIVE, 3);
    }

    @Test
    void longMessagesAndRendezvousArriveWholeOnALossyLink() {
        sender.link().inject(Fault.drop().withProbability(0.1));
        for (long id = 0; id < 40; id++) {
            inbox.buffer().putLong(SLOT - Long.BYTES, 0);
            tags.add(id, inbox, 0, SLOT, id);
            if (id % 2 == 0) {
                qpA.send().tagged(id).from(outbox, 0, SLOT).post();
            } else {
                qpA.receive().into(outbox, 0, 32).post();
                qpA.send().rendezvous(id, outbox.remote()).post();
                cqA.await(Duration.ofSeconds(10)).check();
            }
            cqA.await(Duration.ofSeconds(10)).check();
            expect(Kind.TAG_MATCH, id);
            expect(Kind.TAG_RECEIVE, id);
            assertThat(inbox.buffer().getLong(SLOT - Long.BYTES)).isEqualTo(42);
        }
    }

    @Test
    void aRendezvousThatDoesNotFitIsLeftToSoftware() {
        tags.add(7, inbox, 0, 64, 1);
        qpA.send().rendezvous(7, outbox.remote()).post();
        expect(Kind.TAG_INCOMPLETE, 1);
        assertThat(new RendezvousHeader()
                        .wrap(new UnsafeBuffer(inbox.buffer().get(0, 32)), TagHeader.SIZE)
                        .length())
                .isEqualTo(SLOT);
    }

    @Test
    void aRendezvousWithAWrongKeyEndsItsTagAndFailsTheQp() {
        tags.add(7, inbox, 0, SLOT, 1);
        qpA.send()
                .rendezvous(7, new RemoteRegion(outbox.address(), SLOT, outbox.rkey() + 1))
                .post();
        expect(Kind.TAG_MATCH, 1);
        WorkCompletion ended = cqB.await();
        assertThat(List.of(ended.kind(), ended.status()))
                .containsExactly(Kind.TAG_CANCELLED, CompletionStatus.WR_FLUSH_ERR);
        assertThat(qpB.query().state()).isEqualTo(QpState.ERR);
    }

    @Test
    void operationsOnTheListDoNotFillTheUsersCq() {
        for (int i = 0; i < 200; i++) {
            tags.sync();
        }
        tags.add(7, inbox, 0, 64, 1);
        qpA.send().tagged(7).post();
        expect(Kind.TAG_RECEIVE, 1);
    }

    @Test
    void twoRemovalsOfOneIdTakeTwoTags() {
        tags.add(7, inbox, 0, 64, 1);
        tags.add(8, inbox, 0, 64, 1);
        tags.remove(1);
        tags.remove(1);
        expect(Kind.TAG_REMOVED, 1);
        expect(Kind.TAG_REMOVED, 1);
    }

    @Test
    void aQpThatGoesInMidRendezvousFreesItsTag() {
        sender.link().inject(Fault.drop().only(Traffic.READ_RESPONSE));
        tags.add(7, inbox, 0, SLOT, 1);
        qpA.send().rendezvous(7, outbox.remote()).post();
        expect(Kind.TAG_MATCH, 1);
        qpB.close();
        for (int id = 2; id < 5; id++) {
            tags.add(id, inbox, 0, 64, id);
        }
        assertThatThrownBy(() -> tags.remove(1)).hasMessageContaining("has no tag with id 1");
    }

    @Test
    void aFullListRefusesATagUntilOneIsRemoved() {
        for (int id = 0; id < 3; id++) {
            tags.add(id, inbox, 0, 64, id);
        }
        assertThatThrownBy(() -> tags.add(9, inbox, 0, 64, 9)).isInstanceOf(ExhaustedException.class);
        tags.remove(1);
        expect(Kind.TAG_REMOVED, 1);
        tags.add(9, inbox, 0, 64, 9);
        qpA.send().tagged(9).post();
        expect(Kind.TAG_RECEIVE, 9);
    }

    @Test
    void ethernetHasNone() {
        try (Testbed ethernet = new Testbed()) {
            RdmaDevice device = ethernet.addHost("carol").device();
            assertThatThrownBy(() -> device.allocatePd().createTagQueue(device.createCq(4), 4, 4))
                    .hasMessage("tag matching needs InfiniBand");
        }
    }
}
