package org.hcaemu.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import net.jqwik.api.sessions.JqwikSession;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.Testbed;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestbedExtension.class)
class TestbedExtensionTest {
    private Testbed earlier;

    @BeforeEach
    void keep(Testbed testbed) {
        earlier = testbed;
    }

    @Test
    void aTestAndItsSetUpShareOneWiredTestbed(Testbed testbed) {
        assertThat(testbed).isSameAs(earlier);
        assertThat(write(testbed.host("alice"), testbed.host("bob"), 0)).isEqualTo(CompletionStatus.SUCCESS);
    }

    @Test
    void aFindingFailsTheTestOnAnAddedHostToo() {
        CheckedTestbed checked = new CheckedTestbed(0);
        write(checked.testbed().addHost("carol"), checked.testbed().host("bob"), 1);
        assertThatThrownBy(checked::close)
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("carol: mkey-violation");
    }

    @Test
    void aFindingFailsTheTestEvenIfItNeverWaitedForTheWork() {
        CheckedTestbed checked = new CheckedTestbed(0);
        RdmaDevice device = checked.testbed().host("alice").device();
        QueuePair qp = device.allocatePd().createQp(device.createCq(4));
        qp.connect(qp);
        qp.send().piece(0, 4, 0x123456).post();

        assertThatThrownBy(checked::close).hasMessageContaining("alice: mkey-violation");
    }

    @Test
    void aConnectionSurvivesTheSchedulesThatSaySo() {
        JqwikSession.run(() -> FaultArbitraries.survivableSchedules().generator(20).stream(new Random(1))
                .limit(20)
                .forEach(schedule -> {
                    try (CheckedTestbed checked = new CheckedTestbed(1)) {
                        Host alice = checked.testbed().host("alice");
                        schedule.value().forEach(alice.link()::inject);
                        assertThat(write(alice, checked.testbed().host("bob"), 0))
                                .as(schedule.value().toString())
                                .isEqualTo(CompletionStatus.SUCCESS);
                    }
                }));
    }

    private static CompletionStatus write(Host from, Host to, int keyError) {
        ProtectionDomain mine = from.device().allocatePd();
        ProtectionDomain theirs = to.device().allocatePd();
        MemoryRegion source = mine.allocateRegion(16 << 10);
        CompletionQueue cq = from.device().createCq(4);
        QueuePair sender = mine.createQp(cq);
        QueuePair receiver = theirs.createQp(to.device().createCq(4));
        sender.connect(receiver);
        receiver.receive().into(theirs.allocateRegion(16 << 10), 0, 16 << 10).post();
        sender.send()
                .piece(source.address(), 16 << 10, source.lkey() ^ keyError)
                .signalled()
                .post();
        return cq.await().status();
    }
}
