package org.hcaemu.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.Adapter;
import org.hcaemu.host.CommandException;
import org.hcaemu.host.DriverOptions;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.DeallocPdIn;
import org.hcaemu.prm.cq.DestroyCqIn;
import org.hcaemu.prm.cq.ModifyCqIn;
import org.hcaemu.prm.qp.CreateQpIn;
import org.hcaemu.prm.qp.Qp2rstIn;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.testbed.Machine;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The adapter as a PCI function, and its command interface, against real listings and the known syndromes. */
class HardwareFunctionTest {
    private final Iommu iommu = new Iommu();
    private final Machine machine = iommu.machine();
    private final Adapter adapter = machine.adapter();

    @Test
    void theIdentityIsAConnectX5s() {
        ByteBuffer real = ByteBuffer.wrap(Reported.bytes("pci-header").get(0)).order(ByteOrder.LITTLE_ENDIAN);
        for (int offset : new int[] {0x00, 0x08, 0x2c, 0x34}) {
            assertThat(adapter.readConfig(offset, 4)).as("dword 0x%x", offset).isEqualTo(real.getInt(offset));
        }
        assertThat(adapter.readConfig(0x3d, 1)).isEqualTo(real.get(0x3d));
        adapter.writeConfig(0x10, 4, -1);
        assertThat(adapter.readConfig(0x10, 4))
                .as("32 MiB, 64 bits, prefetchable")
                .isEqualTo(0xfe00000c);
    }

    @Test
    void theCapabilitiesFollowInTheRealOrder() {
        ByteBuffer real =
                ByteBuffer.wrap(Reported.bytes("pci-capabilities").get(0)).order(ByteOrder.LITTLE_ENDIAN);
        for (int at = real.get(0x34) & 0xff; at != 0; at = real.get(at + 1) & 0xff) {
            assertThat(adapter.readConfig(at, 2)).as("capability at 0x%x", at).isEqualTo(real.getShort(at) & 0xffff);
        }
        for (int offset : new int[] {0x9c, 0xa0, 0xa4}) {
            assertThat(adapter.readConfig(offset, 4))
                    .as("MSI-X at 0x%x", offset)
                    .isEqualTo(real.getInt(offset));
        }
    }

    @Test
    void theVendorSemaphoreHasOneHolder() {
        adapter.readConfig(0xc8, 4);
        int first = adapter.readConfig(0xc8, 4);
        int second = adapter.readConfig(0xc8, 4);
        adapter.writeConfig(0xcc, 4, first);
        adapter.writeConfig(0xcc, 4, second);
        assertThat(adapter.readConfig(0xcc, 4))
                .isEqualTo(first)
                .isNotEqualTo(second)
                .isNotZero();
        adapter.writeConfig(0xcc, 4, 0);
        adapter.writeConfig(0xcc, 4, second);
        assertThat(adapter.readConfig(0xcc, 4)).isEqualTo(second);
    }

    @Test
    void aFunctionLevelResetDropsEverything() {
        RdmaDevice.open(machine).allocatePd();
        assertThat(adapter.liveObjects()).containsKey("PD");
        adapter.writeConfig(0x68, 2, 0x8000);
        assertThat(adapter.liveObjects()).isEmpty();
        assertThat(adapter.bar().read(0, 4)).as("the BAR is off").isEqualTo(0xffffffffL);
    }

    @Test
    void aMaskedVectorIsPendingUntilItIsUnmasked() {
        RdmaDevice device = RdmaDevice.open(machine);
        CompletionQueue cq = device.createCq(4);
        QueuePair qp = device.allocatePd().createQp(cq);
        qp.connect(qp);
        adapter.writeConfig(0x9e, 2, 0xc000);
        cq.arm();
        qp.nop().signalled().post();
        cq.await().check();
        assertThat(cq.pollEvent()).isFalse();
        assertThat(adapter.bar().read(0x3000, 8)).isNotZero();
        adapter.writeConfig(0x9e, 2, 0x8000);
        assertThat(adapter.bar().read(0x3000, 8)).isZero();
        cq.awaitEvent();
    }

    /** The entry as Linux posted it runs, under a check of its signature; with one bit changed, it does not. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRealCommandEntryPassesTheSignatureCheck(boolean corrupt) {
        RdmaDevice.open(machine, DriverOptions.defaults().withCommandSignatures(true), machine.trace());
        CommandEntry entry = new CommandEntry()
                .wrap(new UnsafeBuffer(Reported.bytes("command-entry").get(0)), 0);
        entry.token(entry.token() ^ (corrupt ? 1 : 0));
        long queue = 0x7000_0000L;
        machine.memory().write(queue, entry.buffer(), 0, CommandEntry.SIZE);
        adapter.bar().write(0x10, 4, 0);
        adapter.bar().write(0x14, 4, Integer.reverseBytes((int) queue));
        adapter.bar().write(0x18, 4, Integer.reverseBytes(1));
        adapter.doWork();
        machine.memory().read(queue, entry.mutableBuffer(), 0, CommandEntry.SIZE);

        assertThat(entry.ownership()).isFalse();
        assertThat(entry.status()).isEqualTo(corrupt ? 1 : 0);
        assertThat(adapter.liveObjects().isEmpty()).as("torn down").isEqualTo(!corrupt);
    }

    @Test
    void failuresHaveTheSyndromesThatLogsShow() {
        RdmaDevice device = RdmaDevice.open(machine);
        ProtectionDomain pd = device.allocatePd();
        CompletionQueue cq = device.createCq(4);
        pd.createQp(cq);
        CreateQpIn rawDatagram = new CreateQpIn().allocate().opcode(CreateQpIn.OPCODE);
        rawDatagram.qpc().st(ServiceType.RAW_DATAGRAM);

        assertFails(device, rawDatagram, 3, 0x48b5c0);
        assertFails(
                device, new ModifyCqIn().allocate().opcode(ModifyCqIn.OPCODE).cqn(7), 9, 0x1d7771);
        assertFails(device, new Qp2rstIn().allocate().opcode(Qp2rstIn.OPCODE).qpn(7), 9, 0x7ea02d);
        assertFails(
                device, new DestroyCqIn().allocate().opcode(DestroyCqIn.OPCODE).cqn(cq.number()), 9, 0x1870ad);
        assertFails(
                device, new DeallocPdIn().allocate().opcode(DeallocPdIn.OPCODE).pd(pd.number()), 9, 0xef0c8a);
    }

    private static void assertFails(RdmaDevice device, Flyweight<?> command, int status, int syndrome) {
        assertThatThrownBy(() -> device.driver().commands().execute(command))
                .isInstanceOfSatisfying(
                        CommandException.class, failure -> assertThat(List.of(failure.status(), failure.syndrome()))
                                .containsExactly(status, syndrome));
    }
}
