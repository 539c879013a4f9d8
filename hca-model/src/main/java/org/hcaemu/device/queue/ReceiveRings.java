package org.hcaemu.device.queue;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.RingMap;
import org.hcaemu.device.command.Limits;
import org.hcaemu.device.engine.Engine;
import org.hcaemu.device.memory.KeyUser;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.ScatterList;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.ListKey;
import org.hcaemu.prm.wqe.NextSegment;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.WqeFetched;

/** Makes the receive rings of a function, and reads their WQEs, one at a time, into a copy of its own. */
public final class ReceiveRings {
    final Engine engine;
    final Flushing flushing;

    private final KeyedMemory memory;

    private final UnsafeBuffer copy = new UnsafeBuffer(new byte[1 << Limits.LOG_RECEIVE_WQE_BYTES]);
    private final NextSegment next = new NextSegment().wrap(copy, 0);
    private final DataSegment data = new DataSegment();

    public ReceiveRings(Engine engine, KeyedMemory memory, Flushing flushing) {
        this.engine = engine;
        this.memory = memory;
        this.flushing = flushing;
    }

    /** Room for a WQE that is taken from any of the rings. */
    public ReceiveWqe newWqe() {
        return new ReceiveWqe(memory);
    }

    /** A ring that is not yet open. A WQE may have at most {@code 1 << Limits.LOG_RECEIVE_WQE_BYTES} bytes. */
    public ReceiveRing create(KeyUser owner, RingMap map, long doorbellRecord, ReceiveRing.Form form) {
        return new ReceiveRing(this, owner, map, doorbellRecord, form);
    }

    /** Lists the pieces of the WQE at {@code wqe.counter}. Returns the index that it links to, if it is readable. */
    int read(KeyUser owner, RingMap ring, ReceiveRing.Form form, ReceiveWqe wqe) {
        int stride = ring.stride();
        ScatterList pieces = wqe.transfer.pieces;
        pieces.clear();
        wqe.readable = ring.read(engine.memory(), wqe.counter, copy, 0, stride);
        if (!wqe.readable) {
            return wqe.counter;
        }
        int first = form == ReceiveRing.Form.CYCLIC ? 0 : NextSegment.SIZE;
        for (int at = first; at < stride && data.wrap(copy, at).lkey() != ListKey.TERMINATOR; at += DataSegment.SIZE) {
            pieces.add(data.lkey(), data.addr(), SendWqe.lengthOf(data));
        }
        if (engine.trace().wants(Topic.WQE)) {
            int format = first == 0 ? WqeFetched.CYCLIC : WqeFetched.LINKED;
            engine.trace()
                    .emit(new WqeFetched(
                            owner.kind(), owner.number(), wqe.counter, format, Bytes.copyOf(copy, 0, stride)));
        }
        return ring.index(next.nextWqeIndex());
    }
}
