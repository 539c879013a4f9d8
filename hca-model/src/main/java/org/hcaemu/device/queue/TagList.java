package org.hcaemu.device.queue;

import java.util.ArrayList;
import java.util.List;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.ListKey;
import org.hcaemu.prm.wqe.TagCompletion;
import org.hcaemu.prm.wqe.TagCqe;
import org.hcaemu.prm.wqe.TagMatchingTopologyContext;
import org.hcaemu.prm.wqe.TagOperation;
import org.hcaemu.prm.wqe.TagSegment;
import org.hcaemu.prm.wqe.XrqContext;
import org.jspecify.annotations.Nullable;

/**
 * The tags of an XRQ, oldest first. Software may add a tag while an unexpected message that should get it is still on
 * its way to software. So a new tag matches nothing until software has said that it has seen all such messages.
 */
public final class TagList {
    /** One tag and its buffer. */
    public record Entry(int index, long tag, long mask, int key, long address, long length) {}

    /** Where its messages and its operations complete. */
    public final Inlet inlet;

    /** Whether the device fetches the data of a rendezvous. */
    public final boolean fetches;

    private final List<Entry> entries = new ArrayList<>();
    private final int size;
    private final TagCqe cqe = new TagCqe();

    /** So many of the oldest entries may match. */
    private int active;

    private int next;
    private int softwareCount;
    private int hardwareCount;

    TagList(Inlet inlet, XrqContext created) {
        this.inlet = inlet;
        fetches = created.offload() != 0;
        TagMatchingTopologyContext list = created.tagMatchingTopologyContext();
        size = 1 << list.logMatchingListSz();
        next = list.appendNextIndex();
        softwareCount = list.swPhaseCnt();
        hardwareCount = list.hwPhaseCnt();
    }

    /** Takes out the oldest tag that matches, if there is one. */
    public @Nullable Entry take(long tag) {
        for (int i = 0; i < active; i++) {
            Entry entry = entries.get(i);
            if (((tag ^ entry.tag()) & entry.mask()) == 0) {
                active--;
                return entries.remove(i);
            }
        }
        return null;
    }

    /** Counts an unexpected message that has begun, or takes one back that software will never see. */
    public void countUnexpected(int change) {
        hardwareCount = Wrapping.to16(hardwareCount + change);
        catchUp();
    }

    /** Runs a TAG_MATCHING WQE of a QP. Returns what is wrong with it, or null. */
    public @Nullable String run(SendWqe wqe, int qpn) {
        TagSegment segment = new TagSegment().wrap(wqe.buffer, ControlSegment.SIZE);
        String flaw = check(segment, wqe.size());
        if (flaw != null) {
            return flaw;
        }
        int index = segment.operation() == TagOperation.APPEND ? next : segment.index();
        boolean success = segment.operation() != TagOperation.REMOVE || remove(index);
        if (segment.operation() == TagOperation.APPEND) {
            append(segment, new DataSegment().wrap(wqe.buffer, ControlSegment.SIZE + TagSegment.SIZE));
        }
        softwareCount = segment.hasCount() ? segment.swCnt() : softwareCount;
        catchUp();
        if (segment.wantsCqe()) {
            int reported =
                    switch (segment.operation()) {
                        case TagOperation.APPEND -> TagCompletion.APPEND;
                        case TagOperation.REMOVE -> TagCompletion.REMOVE;
                        default -> TagCompletion.NOOP;
                    };
            mark(inlet.cq().begin(CqeOpcode.NO_PACKET, qpn, wqe.counter(), inlet.indexInCqe()), reported, index)
                    .success(success)
                    .hwPhaseCnt(hardwareCount);
            inlet.cq().complete(false);
        }
        return null;
    }

    /** Makes a CQE that has been begun one of tag matching, with a {@link TagCompletion}. */
    public TagCqe mark(Cqe begun, int completion, int index) {
        return cqe.wrap(begun.buffer(), begun.offset()).app(1).appOp(completion).appInfo(index);
    }

    void describe(TagMatchingTopologyContext out) {
        out.appendNextIndex(next).swPhaseCnt(softwareCount).hwPhaseCnt(hardwareCount);
    }

    private @Nullable String check(TagSegment segment, int bytes) {
        boolean appends = segment.operation() == TagOperation.APPEND;
        int due = ControlSegment.SIZE + TagSegment.SIZE + (appends ? DataSegment.SIZE : 0);
        if (bytes != due) {
            return "its ds should be " + due / SendWqe.UNIT;
        }
        if (segment.operation() > TagOperation.REMOVE) {
            return "the list has no operation " + segment.operation();
        }
        if (segment.operation() != TagOperation.NOP && segment.index() >= size) {
            return "its index is " + segment.index() + ", and the list has " + size + " entries";
        }
        return appends && placeOf(next) >= 0 ? "it appends at entry " + next + ", which holds a tag" : null;
    }

    private void append(TagSegment segment, DataSegment buffer) {
        long length = buffer.lkey() == ListKey.TERMINATOR ? 0 : SendWqe.lengthOf(buffer);
        entries.add(new Entry(next, segment.appendTag(), segment.appendMask(), buffer.lkey(), buffer.addr(), length));
        next = segment.index();
    }

    private boolean remove(int index) {
        int place = placeOf(index);
        if (place >= 0) {
            entries.remove(place);
            active -= place < active ? 1 : 0;
        }
        return place >= 0;
    }

    private int placeOf(int index) {
        for (int i = 0; i < entries.size(); i++) {
            if (entries.get(i).index() == index) {
                return i;
            }
        }
        return -1;
    }

    private void catchUp() {
        active = softwareCount == hardwareCount ? entries.size() : active;
    }
}
