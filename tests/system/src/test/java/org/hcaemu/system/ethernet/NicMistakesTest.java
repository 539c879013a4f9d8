package org.hcaemu.system.ethernet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.hcaemu.system.ethernet.NicRig.frameOf;

import java.util.Collections;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.hcaemu.host.ExhaustedException;
import org.hcaemu.host.ExhaustedException.Resource;
import org.hcaemu.host.ethernet.FlowActions;
import org.hcaemu.host.ethernet.FlowGroup;
import org.hcaemu.host.ethernet.FlowMatch;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.RawReceiveOptions;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.RawSendOptions;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.host.ethernet.Tir;
import org.hcaemu.host.verbs.CounterSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What users of the Ethernet API get wrong is refused by name, and changes nothing. */
class NicMistakesTest {
    private final NicRig rig = new NicRig();
    private final Nic nic = rig.nic;

    @AfterEach
    void nothingIsLeft() {
        rig.close();
    }

    @Test
    void whatIsFullNamesItsLimitAndWorksOnceThereIsRoom() {
        RawSendQueue shallow = nic.createSendQueue(new RawSendOptions().depth(1));
        shallow.frame(frameOf(60)).post();
        assertExhausted(() -> shallow.frame(frameOf(60)).post(), Resource.SEND_QUEUE, 1);
        shallow.await().check();
        shallow.send(frameOf(60));

        RawSendQueue deep = nic.createSendQueue();
        byte[] large = new byte[400_000];
        deep.frame(large).enqueue().frame(large).enqueue();
        assertExhausted(() -> deep.frame(large).enqueue(), Resource.SEND_QUEUE, 1 << 20);

        FlowGroup group = nic.createReceiveTable(0).createGroup(FlowMatch.any().udpPort(0), 1);
        group.add(FlowMatch.any().udpPort(1), FlowActions.drop());
        assertExhausted(() -> group.add(FlowMatch.any().udpPort(2), FlowActions.drop()), Resource.FLOW_GROUP, 1);
    }

    @Test
    void aWqeThatCouldNeverFitIsABadArgument() {
        RawSendQueue queue = nic.createSendQueue();
        assertThatThrownBy(() ->
                        queue.frames(Collections.nCopies(61, new byte[20_000])).post())
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("at most 524288 bytes");
    }

    @Test
    void sendWaitsForItsOwnFrame() {
        RawSendQueue queue = nic.createSendQueue();
        queue.frame(frameOf(60)).post();
        rig.testbed.runUntilIdle();
        queue.stop();
        assertThatThrownBy(() -> queue.send(frameOf(61))).hasMessageContaining("WR_FLUSH_ERR");
    }

    @Test
    void aCounterSetMustBeOpenAndOfTheSameDevice() {
        CounterSet foreign = rig.testbed.addHost("b").device().allocateCounterSet();
        CounterSet closed = rig.host.device().allocateCounterSet();
        closed.close();
        assertThatThrownBy(() -> nic.createReceiveQueue(new RawReceiveOptions().counterSet(foreign)))
                .hasMessageContaining("belongs to another device");
        assertThatThrownBy(() -> nic.createReceiveQueue(new RawReceiveOptions().counterSet(closed)))
                .hasMessageContaining("is closed");
    }

    @ParameterizedTest
    @EnumSource
    void theTableOfAFilterCanBeClosedAndThenItsQueue(Nic.Filter filter) {
        RawReceiveQueue queue = nic.createReceiveQueue();
        Tir tir = nic.createTir(queue);
        nic.receive(tir, filter).close();
        tir.close();
        queue.close();

        assertThatThrownBy(() -> nic.receive(tir, filter)).hasMessageContaining(tir + " is closed");
        assertThat(rig.host.adapter().liveObjects()).doesNotContainKeys("flow table", "flow group");
    }

    private static void assertExhausted(ThrowingCallable call, Resource resource, long limit) {
        assertThatThrownBy(call).isInstanceOfSatisfying(ExhaustedException.class, e -> {
            assertThat(e.resource()).isEqualTo(resource);
            assertThat(e.limit()).isEqualTo(limit);
        });
    }
}
