package org.hcaemu.system.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.hcaemu.host.HostException;
import org.hcaemu.host.authorization.AuthorizationKeys;
import org.hcaemu.host.authorization.ProtectionTag;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.messaging.MessageEndpoint;
import org.hcaemu.host.messaging.MessageOptions;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.SharedReceiveQueue;
import org.hcaemu.system.verbs.VerbsRig;
import org.hcaemu.testbed.HostOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A call that finds the host's RAM used up leaves nothing behind, and works once there is room. */
class OutOfRamTest {
    private static final int RAM = 1 << 20;

    private final VerbsRig rig = new VerbsRig(0, new HostOptions().memoryLimit(RAM));
    private final VerbsRig.Side side = rig.a;

    @AfterEach
    void nothingIsLeftOrMisused() {
        rig.close();
    }

    @Test
    void whatIsMadeOfSeveralPartsIsMadeWholeOrNotAtAll() {
        ProtectionTag tag = new AuthorizationKeys(side.device()).tag(1);
        Registration registration = tag.registrations().register(side.memory().whole());
        Nic nic = Nic.open(side.device());
        List<ThrowingCallable> calls = List.of(
                () -> side.device().createCq(1024),
                () -> side.cq().resize(1024),
                () -> side.pd().allocateRegion(4 << 20),
                () -> new MessageEndpoint(tag.registrations(), new MessageOptions()),
                tag::createConnection,
                () -> tag.publish(registration),
                nic::createSendQueue,
                nic::createReceiveQueue,
                () -> nic.createReceivePool(8, 64));

        HostBuffer hog = useUpRam();
        Map<String, ?> objects = Map.copyOf(side.host().adapter().liveObjects());
        long bytes = side.device().driver().space().bytesInUse();
        calls.forEach(OutOfRamTest::assertNoRam);
        assertThat(side.host().adapter().liveObjects()).isEqualTo(objects);
        assertThat(side.device().driver().space().bytesInUse()).isEqualTo(bytes);

        hog.close();
        assertThat(tag.publish(registration).slot()).isEqualTo(2048);
    }

    @Test
    void aWqeThatCouldNotBeWrittenIsNotPosted() {
        SharedReceiveQueue srq = side.pd().createSrq(4, 1);
        VerbsRig.Pair pair =
                rig.connect(side.options(QpType.RC).srq(srq), rig.b.options(QpType.RC), new ConnectionOptions());
        HostBuffer hog = useUpRam();
        assertNoRam(() -> pair.a().nop().id(1).post());
        assertNoRam(() -> srq.receive().id(1).post());

        hog.close();
        pair.a().nop().id(2).post();
        assertThat(side.cq().await().check().id()).isEqualTo(2);
        srq.receive().into(side.region(), 0, 8).id(3).post();
        pair.b().send().inline(new byte[8]).post();
        assertThat(side.cq().await().check().id()).isEqualTo(3);
    }

    private HostBuffer useUpRam() {
        HostBuffer hog = side.device().allocate(RAM);
        assertNoRam(() -> hog.fill(0, RAM, (byte) 1));
        return hog;
    }

    private static void assertNoRam(ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(HostException.class).hasMessageContaining("no RAM");
    }
}
