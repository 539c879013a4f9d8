package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.hcaemu.bus.Steppable;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.GidEntry;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.FrameReceived;
import org.hcaemu.trace.Topic;
import org.junit.jupiter.api.Test;

class TestbedTest {
    @Test
    void aHostsEventHandlersRunWhileAnotherWaits() {
        try (VerbsRig rig = new VerbsRig()) {
            VerbsRig.Pair pair = rig.connect();
            pair.a().receive().id(7).post();
            pair.b().receive().post();
            rig.b.cq().onEvent(() -> {
                rig.b.device().allocatePd().close();
                pair.b().send().post();
            });
            rig.b.cq().arm();
            pair.a().send().post();
            assertThat(List.of(
                            rig.a.cq().await().check().id(),
                            rig.a.cq().await().check().id()))
                    .containsExactlyInAnyOrder(0L, 7L);
        }
    }

    @Test
    void aBystanderSeesNoPacketOfOthersNotEvenTheFirst() {
        try (VerbsRig rig = new VerbsRig()) {
            rig.testbed.addHost("bystander");
            Set<String> receivers = new TreeSet<>();
            rig.testbed.trace().subscribe(Set.of(Topic.PACKET), (time, source, event) -> {
                if (event instanceof FrameReceived) {
                    receivers.add(source);
                }
            });
            VerbsRig.Pair pair = rig.connect();
            pair.b().receive().post();
            pair.a().send().post();
            rig.a.cq().await().check();
            assertThat(receivers).hasSize(2).doesNotContain("bystander");
        }
    }

    @Test
    void aDriverStartsOnlyWhenAskedForAndHostsAreFoundByName() {
        try (Testbed testbed = new Testbed()) {
            Host host = testbed.addHost("only");
            assertThat(testbed.host("only")).isSameAs(host);
            assertThat(host.memory().residentBytes()).isZero();
            assertThat(testbed.advance(Steppable.NEVER)).isFalse();
            assertThat(testbed.nanoTime()).isZero();
            assertThatThrownBy(() -> testbed.addHost("only")).hasMessageContaining("already");
            assertThatThrownBy(() -> testbed.host("other")).hasMessageContaining("[only]");
            assertThat(host.device().gids().get(3))
                    .isEqualTo(new GidEntry(Gid.parse("192.0.2.1"), GidEntry.Version.V2));
        }
    }
}
