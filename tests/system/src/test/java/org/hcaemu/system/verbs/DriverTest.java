package org.hcaemu.system.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.hcaemu.host.CommandException;
import org.hcaemu.host.DriverOptions;
import org.hcaemu.host.WaitTimeoutException;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.host.memory.UnknownPoolException;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.CompletionSource;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.CqOptions;
import org.hcaemu.host.verbs.LiteContext;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QpGeometry;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.RemoteRegion;
import org.hcaemu.host.verbs.WorkCompletion;
import org.hcaemu.host.verbs.WorkQueues;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.cq.DestroyCqIn;
import org.hcaemu.testbed.Host;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.misuse.Rule;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DriverTest {
    @ParameterizedTest
    @CsvSource({"true, true, 64", "false, true, 39", "false, false, 32"})
    void comesUpAndGoesDownWithoutATrace(boolean events, boolean signatures, int addressBits) {
        Testbed testbed = new Testbed();
        Host host = testbed.addHost("h");
        DriverOptions options = DriverOptions.defaults()
                .withCommandEvents(events)
                .withCommandSignatures(signatures)
                .withAddressBits(addressBits);
        for (int boot = 0; boot < 2; boot++) {
            RdmaDevice device = RdmaDevice.open(host.bus(), options, testbed.trace());
            ProtectionDomain pd = device.allocatePd();
            MemoryRegion region = pd.allocateRegion(1 << 20);
            CompletionQueue cq = device.createCq(4);
            QueuePair qp = pd.createQp(cq);
            qp.connect(qp);
            region.buffer().putString(0, "loopback");
            qp.write(region.remote(), (1 << 20) - 8).from(region, 0, 8).post();
            cq.await().check();
            assertThat(region.buffer().getString((1 << 20) - 8, 8)).isEqualTo("loopback");
            assertThat(device.driver().events().commandEq().consumerCounter() > 0)
                    .isEqualTo(events);

            device.close();
            assertThat(host.adapter().liveObjects().values()).allMatch(count -> count == 0);
            assertThat(device.driver().space().bytesInUse()).isZero();
            assertThat(host.memory().residentBytes()).isZero();
        }
    }

    @Test
    void aRefusedCommandNamesItselfAndTheQueueGoesOn() {
        try (VerbsRig rig = new VerbsRig()) {
            rig.allow(Rule.BAD_COMMAND_OR_TRANSITION);
            CommandChannel commands = rig.a.device().driver().commands();
            DestroyCqIn in =
                    new DestroyCqIn().allocate().opcode(DestroyCqIn.OPCODE).cqn(0x123456);
            assertThatThrownBy(() -> commands.execute(in))
                    .isInstanceOf(CommandException.class)
                    .hasMessageContaining("DESTROY_CQ failed");
            CommandOut out = new CommandOut().allocate();
            commands.executeRaw(in.buffer(), out.mutableBuffer());
            assertThat(out.status()).isEqualTo(CommandStatus.BAD_RES_STATE_ERR);
            assertThat(rig.a.cq().query().logCqSize()).isEqualTo(8);
        }
    }

    @Test
    void wrongOptionsAndEarlyClosesAreRefusedBeforeAnyCommand() {
        try (VerbsRig rig = new VerbsRig()) {
            VerbsRig.Side a = rig.a;
            CompletionQueue receives = a.device().createCq(4);
            QueuePair qp =
                    a.pd().createQp(a.options(QpType.RC).receiveCq(receives).maxRecvSge(-3));
            long commands = a.device().commandsSent();
            long memory = a.device().driver().space().bytesInUse();

            assertThatThrownBy(() -> a.pd().createQp(a.options(QpType.RC).sendDepth(1 << 16)))
                    .hasMessageContaining("sendDepth");
            assertThatThrownBy(() -> a.pd().createQp(a.options(QpType.RC).maxRecvSge(33)))
                    .hasMessageContaining("maxRecvSge");
            assertThatThrownBy(() -> a.pd().createQp(a.options(QpType.XRC_RECEIVE)))
                    .hasMessageContaining("XRC domain");
            assertThatThrownBy(() -> a.pd().createQp(rig.b.cq())).hasMessageContaining("another device");
            assertThatThrownBy(() -> a.pd().createQp(a.options(QpType.RC).pool(1)))
                    .isInstanceOf(UnknownPoolException.class);
            assertThatThrownBy(() -> a.pd().register(rig.b.memory(), Access.ALL))
                    .hasMessageContaining("another host's");
            assertThatThrownBy(() -> qp.send().post()).hasMessageContaining("not ready to send");
            assertThatThrownBy(receives::close).hasMessageContaining(qp.toString());
            assertThatThrownBy(a.pd()::close).hasMessageContaining("2 objects");

            assertThat(a.device().commandsSent()).isEqualTo(commands);
            assertThat(a.device().driver().space().bytesInUse()).isEqualTo(memory);
            assertThat(qp.query().logRqStride()).as("one piece").isZero();
            assertThat(a.cq().sendingQps()).containsExactly(qp.number());
            assertThat(a.cq().receivingQps()).isEmpty();
            assertThat(receives.receivingQps()).containsExactly(qp.number());
            qp.close();
            receives.close();
        }
    }

    @Test
    void aLiteContextRunsQueuesFromAPoolWithoutACommand() {
        try (VerbsRig rig = new VerbsRig()) {
            RdmaDevice device = rig.a.device();
            device.queueMemory().addPool(2, 64 * 1024);
            CompletionQueue cq = device.createCq(new CqOptions(8).pool(2));
            VerbsRig.Pair pair = rig.connect(
                    new QpOptions(QpType.RC, cq).pool(2), rig.b.options(QpType.RC), new ConnectionOptions());
            assertThat(device.queueMemory().used(2)).isEqualTo(4096 + 8192);
            pair.a().nop().post();
            cq.await().check();
            QpGeometry datagrams = rig.a.pd().createQp(rig.a.options(QpType.UD)).geometry();
            long commands = device.commandsSent();

            try (LiteContext lite = device.openLiteContext()) {
                CompletionSource liteCq = lite.attach(cq.geometry());
                WorkQueues liteQp = lite.attach(pair.a().geometry(), liteCq, liteCq);
                assertThat(lite.mappedDoorbellPages()).isEqualTo(1);
                assertThatThrownBy(() -> lite.attach(datagrams, liteCq, liteCq)).hasMessageContaining("RC alone");
                assertThatThrownBy(liteCq::close).hasMessageContaining("still used");
                for (int i = 0; i < 20; i++) {
                    liteQp.receive().into(rig.a.region(), 0, 8).id(i).post();
                    pair.b().send().inline(new byte[] {(byte) i}).post();
                    assertThat(liteCq.await().check().id()).isEqualTo(i);
                    liteQp.write(rig.b.region().remote(), i)
                            .from(rig.a.region(), 0, 1)
                            .post();
                    liteCq.await().check();
                    assertThat(rig.b.memory().get(i, 1)).containsExactly(i);
                }
            }
            assertThat(device.commandsSent()).isEqualTo(commands);
            pair.a().close();
            cq.close();
            assertThat(device.queueMemory().used(2)).isZero();
        }
    }

    @Test
    void aLiteContextDoesNotTakeACollapsedCqsLastCompletionAgain() {
        try (VerbsRig rig = new VerbsRig();
                LiteContext lite = rig.a.device().openLiteContext()) {
            CompletionQueue cq = rig.a.device().createCq(new CqOptions(1).collapsed(true));
            rig.connect(new QpOptions(QpType.RC, cq), rig.b.options(QpType.RC), new ConnectionOptions())
                    .a()
                    .nop()
                    .post();
            cq.await().check();

            assertThat(lite.attach(cq.geometry()).poll()).isNull();
        }
    }

    @Test
    void idleQpsAndASparseRegionTouchAlmostNoMemory() {
        try (VerbsRig rig = new VerbsRig()) {
            long before = rig.b.host().memory().residentBytes();
            for (int i = 0; i < 1000; i++) {
                rig.b.pd().createQp(rig.b.cq());
            }
            MemoryRegion huge = rig.b.pd().register(rig.b.device().allocate(64L << 30), Access.ALL);
            rig.connect()
                    .a()
                    .write(huge.remote(), huge.length() - 3)
                    .inline(new byte[] {1, 2, 3})
                    .post();
            rig.a.cq().await().check();
            assertThat(huge.buffer().get(huge.length() - 4, 4)).containsExactly(0, 1, 2, 3);
            assertThat(rig.b.host().memory().residentBytes() - before).isLessThan(16 * 4096);
        }
    }

    @Test
    void postingAndPollingAllocateNothing() {
        WorkCompletion completion = new WorkCompletion();
        try (Testbed testbed = new Testbed()) {
            VerbsRig.Side a = VerbsRig.Side.of(testbed.addHost("a"));
            VerbsRig.Side b = VerbsRig.Side.of(testbed.addHost("b"));
            VerbsRig.Pair pair = new VerbsRig.Pair(a.pd().createQp(a.cq()), b.pd().createQp(b.cq()));
            pair.a().connect(pair.b());
            RemoteRegion target = b.region().remote();
            com.sun.management.ThreadMXBean threads =
                    (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
            long allocated = 0;
            for (int round = 0; round < 2; round++) {
                allocated = -threads.getCurrentThreadAllocatedBytes();
                for (int i = 0; i < 2000; i++) {
                    pair.b().receive().into(b.region(), 0, 64).post();
                    pair.a().send().from(a.region(), 0, 64).post();
                    pair.a().write(target, 64).from(a.region(), 0, 64).post();
                    pair.a().read(target, 64).into(a.region(), 64, 64).post();
                    for (int k = 0; k < 3; k++) {
                        a.cq().await(completion).check();
                    }
                    b.cq().await(completion).check();
                }
                allocated += threads.getCurrentThreadAllocatedBytes();
            }
            assertThat(allocated).isLessThan(2000);
        }
    }

    @Test
    void aWaitThatNothingEndsTakesItsTimeAndSaysSo() {
        try (VerbsRig rig = new VerbsRig()) {
            long start = rig.testbed.nanoTime();
            assertThatThrownBy(() -> rig.a.cq().await(Duration.ofMillis(3)))
                    .isInstanceOf(WaitTimeoutException.class)
                    .hasMessageContaining(rig.a.cq().toString());
            assertThat(rig.testbed.nanoTime() - start).isEqualTo(3_000_000);
        }
    }
}
