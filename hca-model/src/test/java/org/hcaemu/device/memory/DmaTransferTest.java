package org.hcaemu.device.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteOrder;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.HostMemory;
import org.hcaemu.bus.VirtualClock;
import org.hcaemu.device.command.CommandTable;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.Firmwareless;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.device.engine.Awkwardness;
import org.hcaemu.device.engine.BusMaster;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.engine.Mishaps;
import org.hcaemu.device.engine.Scheduler;
import org.hcaemu.prm.command.AllocPdIn;
import org.hcaemu.prm.command.AllocPdOut;
import org.hcaemu.prm.mkey.CreateMkeyIn;
import org.hcaemu.prm.mkey.CreateMkeyOut;
import org.hcaemu.prm.mkey.MemoryKey;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.Trace;
import org.junit.jupiter.api.Test;

class DmaTransferTest {
    private static final int PAGE = HostMemory.PAGE_SIZE;
    private static final long START = 0x10_0000;

    private final HostMemory ram = new HostMemory();
    private final Awkwardness calm = new Awkwardness(0, 0);
    private final Inventory inventory = new Inventory(1 << 20, 0, calm);
    private final CommandTable commands = new CommandTable();
    private final Mkeys keys = new Mkeys(
            inventory,
            commands,
            new Domains(inventory, commands),
            new DeviceMemory(inventory, commands),
            new Placements(inventory, commands));
    private final UnsafeBuffer data = new UnsafeBuffer(new byte[2 * PAGE]);
    private final Mkey key;
    private final DmaTransfer transfer;

    /** A transfer over two pages of a key, of which the second is absent. */
    DmaTransferTest() {
        VirtualClock clock = new VirtualClock();
        Engine engine = new Engine(
                new BusMaster(ram), clock, new Scheduler(clock, calm), new Trace(clock), calm, false, Mishaps.NONE);
        engine.memory().enable(true);
        int pd = Firmwareless.run(commands, new AllocPdIn().allocate().opcode(AllocPdIn.OPCODE), new AllocPdOut())
                .pd();
        CreateMkeyIn in = new CreateMkeyIn().allocate().opcode(CreateMkeyIn.OPCODE);
        in.memoryKeyMkeyEntry()
                .accessMode1_0(MkeyAccessMode.MTT)
                .logPageSize(12)
                .lw(true)
                .pd(pd)
                .qpn(Mkey.ANY_QP)
                .startAddr(START)
                .len(2 * PAGE)
                .translationsOctwordSize(1);
        int lkey = new MemoryKey()
                .allocate()
                .index(Firmwareless.run(commands, in, new CreateMkeyOut()).mkeyIndex())
                .buffer()
                .getInt(0, ByteOrder.BIG_ENDIAN);
        key = keys.find(lkey);
        key.growTranslations(2 * Mtt.SIZE, inventory);
        map(0, 0x5000);
        data.setMemory(0, data.capacity(), (byte) 1);
        transfer = new KeyedMemory(engine, keys)
                .newTransfer()
                .pageable()
                .begin(new KeyUser(QueueKind.RECEIVE, 1, pd, false), Right.LOCAL_WRITE, lkey, START, 2 * PAGE);
    }

    private void map(int index, long address) {
        key.translations.putLong(index * Mtt.SIZE, address | Mtt.wrEnWord(true), ByteOrder.BIG_ENDIAN);
    }

    @Test
    void itStopsAtAnAbsentPageAndGoesOnFromThereOnceThatIsMapped() {
        assertThat(transfer.write(data, 0, PAGE + 4)).isEqualTo(DmaTransfer.End.ABSENT);
        assertThat(transfer.offset()).isEqualTo(PAGE);
        map(1, 0x9000);
        assertThat(transfer.write(data, PAGE, 4)).isEqualTo(DmaTransfer.End.DONE);
        assertThat(List.of(ram.readDword(0x5000 + PAGE - 4), ram.readDword(0x9000), ram.readDword(0x9004)))
                .containsExactly(0x01010101L, 0x01010101L, 0L);
    }

    @Test
    void itNoticesAnInvalidationWithinAPage() {
        assertThat(transfer.write(data, 0, 8)).isEqualTo(DmaTransfer.End.DONE);
        key.context.free(true);
        key.contextChanged();
        assertThat(transfer.write(data, 8, 8)).isEqualTo(DmaTransfer.End.REFUSED);
        assertThat(transfer.obstacle()).isEqualTo(Obstacle.FREE_KEY);
        assertThat(transfer.offset()).isEqualTo(8);
        assertThat(ram.readDword(0x5008)).isZero();
    }
}
