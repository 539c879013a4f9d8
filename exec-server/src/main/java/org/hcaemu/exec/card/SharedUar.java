package org.hcaemu.exec.card;

import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.exec.process.Client;
import org.hcaemu.host.driver.UarRegisters;
import org.hcaemu.prm.cq.CqArmDoorbell;
import org.hcaemu.prm.cq.CqDoorbellRecord;
import org.hcaemu.prm.ethernet.ModifySqIn;
import org.hcaemu.prm.qp.Qp2rstIn;
import org.hcaemu.prm.wqe.BlueflameBuffer;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.hcaemu.prm.wqe.SendDoorbell;
import org.hcaemu.prm.wqe.UarPage;

/**
 * A UAR page that is plain shared memory, and so keeps only the last doorbell in each place. When any is found, the
 * doorbell records of the page's queues tell which others were overwritten.
 */
public final class SharedUar {
    /** No request to arm has all of its bits set, while a CQ's first one may have none. */
    private static final int NEVER_ARMED = -1;

    private record RecordPage(Client client, long address) {}

    /** A queue whose doorbells come through the page. */
    public static final class Watch {
        private final int number;
        private final RecordPage recordPage;
        private final int offset;
        private final Map<RecordPage, List<Watch>> kind;
        private int seen;

        private Watch(int number, Client client, long address, Map<RecordPage, List<Watch>> kind) {
            this.number = number;
            this.kind = kind;
            recordPage = new RecordPage(client, address & -Libc.PAGE);
            offset = (int) (address - recordPage.address());
            kind.computeIfAbsent(recordPage, key -> new ArrayList<>()).add(this);
        }

        /** Hears of a command that has changed the send queue, which may count from 0 again. */
        public void onCommand(int opcode) {
            if (opcode == Qp2rstIn.OPCODE) {
                forgetCounter();
            } else if (opcode == ModifySqIn.OPCODE) {
                seen = 0;
            }
        }

        /**
         * The QP has been reset. UCX leaves its last counter in the record, which a card reads only at a doorbell.
         * Here it would pass for one, so it is zeroed, as libmlx5 does for its own QPs.
         */
        private void forgetCounter() {
            seen = 0;
            try {
                recordPage.client().copyOut(recordPage.address() + offset, new byte[Integer.BYTES]);
            } catch (Errno unmapped) {
                // A record that is gone can't pass for a doorbell either.
            }
        }

        public void close() {
            kind.computeIfPresent(
                    recordPage, (key, watches) -> watches.remove(this) && watches.isEmpty() ? null : watches);
        }
    }

    private final UarRegisters registers;
    private final UnsafeBuffer page;
    private final UnsafeBuffer records;
    private final Map<RecordPage, List<Watch>> sendQueues = new LinkedHashMap<>();
    private final Map<RecordPage, List<Watch>> cqs = new LinkedHashMap<>();
    private final SendDoorbell send = new SendDoorbell().allocate();
    private final CqArmDoorbell arm = new CqArmDoorbell().allocate();
    private final long[] found = new long[UarPage.BLUEFLAME_COUNT];

    SharedUar(UarRegisters registers, UnsafeBuffer page, UnsafeBuffer records) {
        this.registers = registers;
        this.page = page;
        this.records = records;
    }

    public int number() {
        return registers.number();
    }

    /** Watches a QP or SQ, whose doorbell record lies at this address of a process. */
    public Watch watchSendQueue(int number, Client client, long record) {
        return new Watch(number, client, record + QpDoorbellRecord.SEND_COUNTER_OFFSET, sendQueues);
    }

    /** Watches a CQ. This writes to the half of its record that only a request to arm is meant to use. */
    public Watch watchCq(int number, Client client, long record) {
        long address = record + CqDoorbellRecord.CQ_CI_OFFSET;
        client.copyOut(address, new StructWriter().u32(NEVER_ARMED).toArray());
        Watch watch = new Watch(number, client, address, cqs);
        watch.seen = NEVER_ARMED;
        return watch;
    }

    boolean hasQueues() {
        return !sendQueues.isEmpty() || !cqs.isEmpty();
    }

    int forward() {
        int count = 0;
        for (int i = 0; i < found.length; i++) {
            long doorbell = take(UarPage.BLUEFLAME_OFFSET + i * BlueflameBuffer.SIZE);
            if (doorbell != 0) {
                found[count++] = doorbell;
            }
        }
        if (count > 0) {
            forwardSends(count);
        }
        if (take(UarPage.CQ_ARM_OFFSET) != 0) {
            count++;
            scan(cqs, this::armAgain);
        }
        return count;
    }

    private long take(int offset) {
        return page.getLongVolatile(offset) == 0 ? 0 : page.getAndSetLong(offset, 0);
    }

    /** The records are read first, so the adapter, which reads them again, sees at least as much. */
    private void forwardSends(int count) {
        scan(sendQueues, watch -> {
            if (!isAmong(watch.number, count)) {
                // The WQE's own first bytes are lost. A doorbell with a counter and a number alone works as well.
                send.clear()
                        .wqeIndex(QpDoorbellRecord.sendCounterIn(watch.seen))
                        .qpn(watch.number);
                registers.ring(send.buffer().getLong(0, ByteOrder.LITTLE_ENDIAN));
            }
        });
        for (int i = 0; i < count; i++) {
            registers.ring(found[i]);
        }
    }

    private boolean isAmong(int number, int count) {
        for (int i = 0; i < count; i++) {
            send.mutableBuffer().putLong(0, found[i], ByteOrder.LITTLE_ENDIAN);
            if (send.qpn() == number) {
                return true;
            }
        }
        return false;
    }

    /** The record's word is a copy of the doorbell's first. */
    private void armAgain(Watch watch) {
        arm.mutableBuffer().putInt(0, watch.seen, ByteOrder.BIG_ENDIAN);
        registers.armCq(arm.cqn(watch.number));
    }

    private void scan(Map<RecordPage, List<Watch>> kind, Consumer<Watch> moved) {
        kind.forEach((recordPage, watches) -> {
            if (recordPage.client().read(recordPage.address(), records, Libc.PAGE) == Libc.PAGE) {
                for (Watch watch : watches) {
                    int word = records.getInt(watch.offset, ByteOrder.BIG_ENDIAN);
                    if (word != watch.seen) {
                        watch.seen = word;
                        moved.accept(watch);
                    }
                }
            }
        });
    }
}
