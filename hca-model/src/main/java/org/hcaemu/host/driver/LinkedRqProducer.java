package org.hcaemu.host.driver;

import org.agrona.MutableDirectBuffer;
import org.hcaemu.host.memory.DoorbellRecord;
import org.hcaemu.host.memory.Ring;
import org.hcaemu.prm.wqe.NextSegment;

/**
 * A receive queue whose WQEs each name the next, as those of an SRQ do, since they complete in any order. A completed
 * WQE joins the end of the list. One WQE always stays unposted, so that the list has an end to join.
 */
public final class LinkedRqProducer extends RqProducer {
    private final NextSegment link = new NextSegment();
    private final char[] next;
    private int first;
    private int last;

    public LinkedRqProducer(Ring ring, DoorbellRecord record) {
        super(ring, record);
        next = new char[ring.size()];
        for (int slot = 0; slot < next.length; slot++) {
            next[slot] = (char) ring.slot(slot + 1);
        }
        last = ring.size() - 1;
    }

    @Override
    public int capacity() {
        return ring().size() - 1;
    }

    @Override
    public int scatterListOffset() {
        return NextSegment.SIZE;
    }

    @Override
    int prepare(MutableDirectBuffer wqe) {
        link.wrap(wqe, 0).nextWqeIndex(next[first]);
        return first;
    }

    @Override
    void written() {
        first = next[first];
    }

    @Override
    int release(int wqeCounter) {
        int slot = ring().slot(wqeCounter);
        next[last] = (char) slot;
        last = slot;
        return tail() + 1;
    }
}
