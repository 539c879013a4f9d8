package org.hcaemu.kit.rig;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.NextSegment;
import org.hcaemu.prm.wqe.QpDoorbellRecord;

/** A ring of receive WQEs: cyclic, or a linked list whose free WQEs are chained in any order. */
public final class RigReceiveQueue {
    /** The lkey that ends a list, in Linux and rdma-core. */
    private static final int TERMINATOR = 0x100;

    /** The count of WQEs that were posted. */
    public int producer;

    private final Rig rig;
    private final PagedArea area;
    private final int entries;
    private final int stride;
    private final long record;
    private final boolean linked;
    private final List<Integer> free = new ArrayList<>();
    private int head;

    RigReceiveQueue(Rig rig, PagedArea area, int logEntries, int logStride, long record, boolean linked) {
        this.rig = rig;
        this.area = area;
        this.record = record;
        this.linked = linked;
        entries = 1 << logEntries;
        stride = 1 << logStride;
        IntStream.range(1, linked ? entries : 0).forEach(free::add);
    }

    public int post(Extent buffer) {
        return post(List.of(buffer));
    }

    /** Returns what the WQE's CQE must have as its {@code wqe_counter}. */
    public int post(List<Extent> pieces) {
        rig.device.note("post a receive WQE");
        return post(pieces.stream()
                .filter(piece -> piece.length() > 0)
                .map(piece -> Flyweights.bytes(piece.segment()))
                .reduce(new byte[0], Flyweights::join));
    }

    public int post(byte[] segments) {
        return post(segments, linked);
    }

    /** Posts in the order of the ring, with no next segment. */
    public int postCyclic(byte[] segments) {
        return post(segments, false);
    }

    public long address(int counter) {
        return area.address(counter % entries * stride);
    }

    private int post(byte[] segments, boolean chained) {
        int counter = chained ? head : producer;
        byte[] wqe = Flyweights.join(
                segments, Flyweights.bytes(new DataSegment().allocate().lkey(TERMINATOR)));
        if (chained) {
            head = rig.any.of(free);
            free.remove(Integer.valueOf(head));
            wqe = Flyweights.join(Flyweights.bytes(new NextSegment().allocate().nextWqeIndex(head)), wqe);
        }
        area.write(counter % entries * stride, Arrays.copyOf(wqe, stride));
        producer = Wrapping.to16(producer + 1);
        writeRecord();
        return counter;
    }

    /** Puts a linked WQE that has completed back among the free ones. */
    public void release(int index) {
        free.add(index);
    }

    public void writeRecord() {
        QpDoorbellRecord both = new QpDoorbellRecord().allocate().receiveCounter(producer);
        rig.device.write(record, Flyweights.bytes(both.buffer(), 0, Integer.BYTES));
    }
}
