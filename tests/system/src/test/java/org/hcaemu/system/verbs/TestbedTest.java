package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.hcaemu.bus.Steppable;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.host.verbs.GidEntry;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.RdmaDevice;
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

    @Test
    void noTwoHostsShareAKeyAnAddressOrAQueueNumber() {
        try (Testbed many = new Testbed()) {
            List<Long> keys = new ArrayList<>();
            List<Long> addresses = new ArrayList<>();
            List<Integer> qps = new ArrayList<>();
            List<Integer> srqs = new ArrayList<>();
            for (int i = 0; i < 70; i++) {
                RdmaDevice device = many.addHost("host" + i).device();
                ProtectionDomain pd = device.allocatePd();
                MemoryRegion region = pd.allocateRegion(4096);
                keys.add((long) region.lkey());
                addresses.add(region.address());
                addresses.add(region.buffer().deviceAddress(0));
                qps.add(pd.createQp(device.createCq(1)).number());
                srqs.add(pd.createSrq(1, 1).number());
            }
            assertThat(keys).startsWith(0x1001L).doesNotHaveDuplicates();
            assertThat(addresses).doesNotHaveDuplicates();
            assertThat(qps).startsWith(0x100, 0x1100).doesNotHaveDuplicates();
            assertThat(srqs).doesNotHaveDuplicates();
        }
    }
}
