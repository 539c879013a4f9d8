package org.hcaemu.testbed;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RackTest {
    private static final long DELAY = 2_000_000;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDriverWaitsForAWriteThroughASlowLinkByEitherClock(boolean realTime) {
        Rack rack = realTime
                ? Rack.inRealTime(0, LinkLayer.ETHERNET, System::nanoTime)
                : Rack.inVirtualTime(0, LinkLayer.ETHERNET);
        List<MemoryRegion> regions = new ArrayList<>();
        List<CompletionQueue> cqs = new ArrayList<>();
        List<QueuePair> qps = new ArrayList<>();
        for (int i = 0; i < 2; i++) {
            AdapterConfig config = AdapterConfig.defaults().withMac(0x0200_0000_0001L + i);
            Machine machine = rack.add("hca" + i, config, new HostMemory()).enable();
            rack.connect(machine).delay(Duration.ofNanos(DELAY));
            RdmaDevice device = RdmaDevice.open(machine);
            regions.add(device.allocatePd().allocateRegion(8, Access.ALL));
            cqs.add(device.createCq(1));
            qps.add(regions.get(i).domain().createQp(cqs.get(i)));
        }
        qps.get(0).connect(qps.get(1));
        regions.get(0).buffer().putLong(0, 42);

        long start = rack.nanoTime();
        qps.get(0)
                .write(regions.get(1).remote(), 0)
                .from(regions.get(0), 0, 8)
                .signalled()
                .post();
        cqs.get(0).await().check();

        assertThat(regions.get(1).buffer().getLong(0)).isEqualTo(42);
        assertThat(rack.nanoTime() - start).isGreaterThanOrEqualTo(4 * DELAY);
    }
}
