package org.hcaemu.host.verbs;

import java.util.ArrayList;
import java.util.List;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.driver.CommandChannel;
import org.hcaemu.host.driver.RqProducer;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.prm.eq.Eqe;
import org.hcaemu.prm.mkey.Klm;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.PageFaultResumeIn;
import org.hcaemu.prm.mkey.PageFaultSubtype;
import org.hcaemu.prm.mkey.PageFaultType;
import org.hcaemu.prm.mkey.QueryMkeyIn;
import org.hcaemu.prm.mkey.QueryMkeyOut;
import org.hcaemu.prm.mkey.RdmaFaultEvent;
import org.hcaemu.prm.mkey.WqeFaultEvent;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.InlineSegment;
import org.hcaemu.prm.wqe.RemoteAddressSegment;
import org.hcaemu.prm.wqe.WqeOpcode;

/** One fault that the adapter has reported. As Linux does, the driver maps all that is left of the WQE or request. */
final class PageFault {
    /** Bytes under a key. */
    private record Range(int key, long address, long length) {}

    private final Paging paging;
    private final VerbsScope scope;
    private final PageFaultResumeIn resume = new PageFaultResumeIn().allocate().opcode(PageFaultResumeIn.OPCODE);
    private final List<Range> ranges = new ArrayList<>();
    /** The committed bytes that the ranges so far have not passed. */
    private long skip;

    private boolean metPagedRegion;

    /** Reads the WQE at once, as that of an SRQ is software's again. */
    PageFault(Paging paging, Eqe eqe) {
        this.paging = paging;
        scope = paging.scope;
        if (eqe.eventSubType() == PageFaultSubtype.RDMA) {
            RdmaFaultEvent fault = eqe.rdmaFault();
            resume.pageFaultType(fault.type()).wqNumber(fault.token()).faultToken(fault.token());
            skip = fault.bytesCommitted();
            add(fault.rKey(), fault.rdmaVa(), fault.rdmaOpLen());
        } else {
            WqeFaultEvent fault = eqe.wqeFault();
            resume.pageFaultType(fault.type()).wqNumber(fault.wqNumber()).faultToken(fault.token());
            skip = fault.bytesCommitted();
            readWqe(fault);
        }
    }

    /** A fault with no paged region behind it would only come again, so it fails too. */
    void resolve() {
        boolean mapped = ranges.stream().allMatch(range -> map(range, 0));
        scope.driver.commands().execute(resume.error(!mapped || !metPagedRegion));
    }

    private void readWqe(WqeFaultEvent fault) {
        int number = fault.wqNumber();
        if (fault.type() == PageFaultType.SHARED_RECEIVE) {
            scope.open(SharedReceiveQueue.class)
                    .filter(srq -> srq.number() == number)
                    .findFirst()
                    .ifPresent(srq -> readReceive(srq.receiveRing(), fault.wqeIndex()));
            return;
        }
        WorkQueues qp = scope.qps.get(number);
        if (qp != null && fault.type() == PageFaultType.RECEIVE) {
            readReceive(qp.receiveRing(), fault.wqeIndex());
        } else if (qp != null) {
            readSend(qp, fault.wqeIndex());
        }
    }

    private void readReceive(RqProducer receives, int index) {
        UnsafeBuffer wqe = new UnsafeBuffer(new byte[receives.ring().stride()]);
        receives.ring().readEntry(index, wqe);
        addSegments(wqe, receives.scatterListOffset());
    }

    private void readSend(WorkQueues qp, int counter) {
        ControlSegment control = new ControlSegment().allocate();
        qp.sendRing().ring().readEntry(counter, control.mutableBuffer());
        UnsafeBuffer wqe = new UnsafeBuffer(new byte[control.ds() * SqProducer.SEGMENT]);
        qp.sendRing().ring().read(counter, wqe, 0, wqe.capacity());
        int opcode = control.opcode();
        boolean sends = opcode == WqeOpcode.SEND || opcode == WqeOpcode.SEND_IMM || opcode == WqeOpcode.SEND_INVAL;
        addSegments(
                wqe,
                qp.type().headerSize() + (sends ? 0 : RemoteAddressSegment.SIZE + SendRequest.operandSize(opcode)));
    }

    private void addSegments(DirectBuffer wqe, int start) {
        DataSegment segment = new DataSegment();
        for (int at = start; at < wqe.capacity(); ) {
            if (segment.wrap(wqe, at).inline()) {
                int length = new InlineSegment().wrap(wqe, at).byteCount();
                skip = Math.max(0, skip - length);
                at += BitUtil.align(InlineSegment.SIZE + length, DataSegment.SIZE);
            } else if (segment.lkey() == RqProducer.END_OF_LIST) {
                return;
            } else {
                add(segment.lkey(), segment.addr(), segment.byteCount());
                at += DataSegment.SIZE;
            }
        }
    }

    private void add(int key, long address, long length) {
        if (length > skip) {
            ranges.add(new Range(key, address + skip, length - skip));
        }
        skip = Math.max(0, skip - length);
    }

    /** False if a paged region has no memory for some of the range. */
    private boolean map(Range range, int depth) {
        PagedRegion region = paging.region(range.key());
        if (region != null) {
            metPagedRegion = true;
            return region.map(range.address(), range.length(), region.access().contains(Access.LOCAL_WRITE));
        }
        return depth == scope.driver.capabilities().maxIndirection()
                || within(range).stream().allMatch(inner -> map(inner, depth + 1));
    }

    /** The ranges behind one of a window or an indirect key, by the KLMs that the adapter has. */
    private List<Range> within(Range range) {
        MkeyContext context = query(range.key(), 0).memoryKeyMkeyEntry();
        int count = context.accessMode1_0() == MkeyAccessMode.KLMS ? (int) context.translationsOctwordSize() : 0;
        DirectBuffer list = (count == 0 ? context : query(range.key(), count * Klm.SIZE)).buffer();
        List<Range> inner = new ArrayList<>();
        long offset = range.address() - context.startAddr();
        long left = range.length();
        for (int i = 0; i < count && left > 0 && offset >= 0; i++) {
            Klm klm = new Klm().wrap(list, QueryMkeyOut.BSF0_KLM0_PAS_MTT0_1_OFFSET + i * Klm.SIZE);
            long step = Math.min(left, klm.bcount() - offset);
            if (step > 0) {
                inner.add(new Range(klm.key(), klm.va() + offset, step));
                left -= step;
            }
            offset = Math.max(0, offset - klm.bcount());
        }
        return inner;
    }

    /** A key that this driver has not made, or has destroyed, has a context of zeros. */
    private QueryMkeyOut query(int key, int listBytes) {
        QueryMkeyOut out = CommandChannel.withTail(new QueryMkeyOut(), listBytes);
        int index = scope.regions.indexOf(key);
        return scope.regions.has(index)
                ? scope.driver
                        .commands()
                        .execute(
                                new QueryMkeyIn()
                                        .allocate()
                                        .opcode(QueryMkeyIn.OPCODE)
                                        .mkeyIndex(index),
                                out)
                : out;
    }
}
