package org.hcaemu.host.driver;

import org.agrona.MutableDirectBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.wqe.QpDoorbellRecord;
import org.jspecify.annotations.Nullable;

/** Software's end of a receive queue whose WQEs are taken in the ring's order. */
public class RqProducer {
    /** The lkey that ends a scatter list which is shorter than its WQE. */
    public static final int END_OF_LIST = 0x100;

    private final Ring ring;
    private final DoorbellRecord record;

    private long @Nullable [] ids;
    private int posted;
    private int completed;

    public RqProducer(Ring ring, DoorbellRecord record) {
        this.ring = ring;
        this.record = record;
    }

    public final Ring ring() {
        return ring;
    }

    public final DoorbellRecord record() {
        return record;
    }

    /** The 16-bit count of WQEs written. */
    public final int head() {
        return posted;
    }

    /** The 16-bit count of WQEs completed. */
    public final int tail() {
        return completed;
    }

    /** The most WQEs that can be outstanding. */
    public int capacity() {
        return ring.size();
    }

    public final int room() {
        return capacity() - Wrapping.to16(posted - completed);
    }

    /** Where in a WQE its data segments start. */
    public int scatterListOffset() {
        return 0;
    }

    /** Copies a WQE of one stride to the ring, whether or not there is room. */
    public final void write(MutableDirectBuffer wqe, long id) {
        int index = prepare(wqe);
        ring.write(index, wqe, 0, ring.stride());
        written();
        ids()[ring.slot(index)] = id;
        posted = Wrapping.to16(posted + 1);
    }

    /** Writes the count to the doorbell record, which is all that a receive queue has for a doorbell. */
    public final void storeRecord() {
        record.store(QpDoorbellRecord.RECEIVE_COUNTER_OFFSET, QpDoorbellRecord.receiveCounterWord(posted));
    }

    /** Whether a WQE has been written that the doorbell record does not count. */
    public final boolean hasUnannounced() {
        return record.load(new QpDoorbellRecord().allocate()).receiveCounter() != posted;
    }

    /** Frees the WQE that a CQE names, and returns its id. */
    public final long complete(int wqeCounter) {
        completed = Wrapping.to16(release(wqeCounter));
        return ids()[ring.slot(wqeCounter)];
    }

    /** Starts again, empty, at this counter. */
    public final void restartAt(int counter) {
        posted = counter;
        completed = counter;
    }

    /** Returns the index of the next WQE, and fills in what precedes its data segments. */
    int prepare(MutableDirectBuffer wqe) {
        return posted;
    }

    /** The WQE that was prepared is in the ring, which it need not be if RAM has run out. */
    void written() {}

    /** Frees a WQE, and returns the new count of those completed. */
    int release(int wqeCounter) {
        return wqeCounter + 1;
    }

    private long[] ids() {
        if (ids == null) {
            ids = new long[ring.size()];
        }
        return ids;
    }
}
