package org.hcaemu.kit.rig;

import static org.hcaemu.kit.rig.Expect.same;

import java.util.function.Consumer;
import org.hcaemu.prm.cq.CqContext;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.qp.QpContext;
import org.hcaemu.prm.qp.ReceiveQueueType;
import org.hcaemu.prm.wqe.CreateXrqIn;
import org.hcaemu.prm.wqe.CreateXrqOut;
import org.hcaemu.prm.wqe.TagCompletion;
import org.hcaemu.prm.wqe.TagCqe;
import org.hcaemu.prm.wqe.TagHeader;
import org.hcaemu.prm.wqe.TagMessage;
import org.hcaemu.prm.wqe.TagOperation;
import org.hcaemu.prm.wqe.TagSegment;
import org.hcaemu.prm.wqe.WqType;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.prm.wqe.XrqContext;

/** An XRQ that matches tags, with the QP that changes its list. */
public final class RigTags {
    private static final int LOG_ENTRIES = 4;
    private static final int LOG_STRIDE = 6;
    private static final int LOG_TAGS = 5;

    public final int number;
    public final RigCq cq;
    public final RigReceiveQueue rq;
    public final RigQp commandQp;

    /** The unexpected messages that the next operation on the list tells of. */
    public int seen;

    private int next;

    public RigTags(Rig rig, Consumer<CqContext> change) {
        cq = rig.cq(change);
        PagedArea area = rig.area(1 << (LOG_ENTRIES + LOG_STRIDE), 0, 0);
        CreateXrqIn in = new CreateXrqIn().allocate();
        XrqContext context = in.xrqContext().topology(1).offload(1).cqn(cq.number);
        context.tagMatchingTopologyContext().logMatchingListSz(LOG_TAGS);
        context.wq()
                .wqType(WqType.LINKED_LIST)
                .pd(rig.pd)
                .logWqSz(LOG_ENTRIES)
                .logWqStride(LOG_STRIDE)
                .dbrAddr(rig.doorbellRecord());
        number = rig.firmware.run(in, area.pageList(), new CreateXrqOut()).xrqn();
        rq = new RigReceiveQueue(
                rig, area, LOG_ENTRIES, LOG_STRIDE, context.wq().dbrAddr(), true);
        commandQp = rig.looped(rig.cq(change), this::serve);
    }

    /** Makes a QP receive from here. */
    public void serve(QpContext context) {
        context.rqType(ReceiveQueueType.SRQ).srqnRmpnXrqn(number).offloadType(1);
    }

    /** Returns the tag's entry of the list. */
    public int add(long tag, long mask, Extent buffer) {
        int index = next;
        next = (next + 1) % (1 << LOG_TAGS);
        commandQp.sq.run(wqe(segment -> segment.operation(TagOperation.APPEND)
                        .index(next)
                        .appendTag(tag)
                        .appendMask(mask))
                .add(buffer.segment()));
        next(CqeOpcode.NO_PACKET, TagCompletion.APPEND);
        return index;
    }

    /** Returns whether the tag was still there. */
    public boolean remove(int index) {
        commandQp.sq.run(wqe(segment -> segment.operation(TagOperation.REMOVE).index(index)));
        return next(CqeOpcode.NO_PACKET, TagCompletion.REMOVE).success();
    }

    public void sync() {
        commandQp.sq.run(wqe(segment -> {}));
        next(CqeOpcode.NO_PACKET, TagCompletion.NOOP);
    }

    /** Takes the next CQE, which must have this {@link TagCompletion}. */
    public TagCqe next(int opcode, int completion) {
        Cqe cqe = cq.next(opcode);
        TagCqe tagCqe = new TagCqe().wrap(cqe.buffer(), cqe.offset());
        same("the CQE's app_op", TagCompletion.nameOf(completion), TagCompletion.nameOf(tagCqe.appOp()));
        return tagCqe;
    }

    /** A message of a {@link TagMessage}. */
    public static byte[] message(int kind, long tag, byte[] rest) {
        return Flyweights.join(
                Flyweights.bytes(new TagHeader().allocate().kind(kind).tag(tag)), rest);
    }

    private RawWqe wqe(Consumer<TagSegment> change) {
        TagSegment segment =
                new TagSegment().allocate().wantsCqe(true).hasCount(true).swCnt(seen);
        change.accept(segment);
        return new RawWqe(WqeOpcode.TAG_MATCHING).signalled(false).add(segment);
    }
}
