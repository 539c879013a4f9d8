package org.hcaemu.system.ethernet;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import org.hcaemu.host.ethernet.FrameCompletion;
import org.hcaemu.host.ethernet.Nic;
import org.hcaemu.host.ethernet.RawReceiveQueue;
import org.hcaemu.host.ethernet.RawSendQueue;
import org.hcaemu.testbed.Testbed;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FrameAllocationTest {
    private static final int FRAMES = 2000;

    private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFrameGoesFromArrayToArrayWithNoAllocation(boolean inline) {
        try (Testbed testbed = new Testbed()) {
            RawSendQueue sq = Nic.open(testbed.addHost("a").device()).createSendQueue();
            Nic nic = Nic.open(testbed.addHost("b").device());
            RawReceiveQueue rq = nic.createReceiveQueue();
            nic.receive(nic.createTir(rq), Nic.Filter.PROMISCUOUS);
            byte[] frame = NicRig.udp()
                    .toMac(nic.mac())
                    .payload(NicRig.pattern(0, 600))
                    .bytes();
            byte[] received = new byte[frame.length];
            FrameCompletion completion = new FrameCompletion();

            // The first pass writes each page of the buffers, which only then takes room.
            long allocated = 0;
            for (int pass = 0; pass < 2; pass++) {
                long before = threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < FRAMES; i++) {
                    if (inline) {
                        sq.frame(frame)
                                .inlineHeader(18)
                                .inlineData()
                                .post()
                                .await(completion)
                                .check();
                    } else {
                        sq.send(frame);
                    }
                    rq.await(completion).check().copyTo(received);
                }
                allocated = threads.getCurrentThreadAllocatedBytes() - before;
            }

            assertThat(received).isEqualTo(frame);
            assertThat(allocated / FRAMES).isZero();
        }
    }
}
