package org.hcaemu.exec.card;

import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.host.verbs.CompletionQueue;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.QpOptions;
import org.hcaemu.host.verbs.QpType;
import org.hcaemu.host.verbs.QueuePair;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.qp.ServiceType;
import org.hcaemu.prm.wqe.CompletionMode;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.MkeyMaskBit;
import org.hcaemu.prm.wqe.UmrControlSegment;
import org.hcaemu.prm.wqe.WqeOpcode;

/** The kernel's QP for UMRs, by which a key changes and keeps its number. */
public final class KeyChanges {
    /** The most pages that one WQE carries. */
    public static final int MOST_PAGES = 64;

    private static final int CONTEXT = ControlSegment.SIZE + UmrControlSegment.SIZE;
    private static final int PAGES = CONTEXT + MkeyContext.SIZE;
    private static final long FIELDS = MkeyMaskBit.LEN
            | MkeyMaskBit.PAGE_SIZE
            | MkeyMaskBit.START_ADDR
            | MkeyMaskBit.PD
            | MkeyMaskBit.LW
            | MkeyMaskBit.RR
            | MkeyMaskBit.RW
            | MkeyMaskBit.A;

    private final CompletionQueue cq;
    private final QueuePair qp;

    KeyChanges(RdmaDevice device) {
        cq = device.createCq(1);
        qp = device.allocatePd().createQp(new QpOptions(QpType.RC, cq).edit(context -> context.st(ServiceType.REG_UMR)
                .fre(true)));
        qp.toInit(new ConnectionOptions());
        qp.toReadyToReceive(qp.endpoint(), new ConnectionOptions());
        qp.toReadyToSend(new ConnectionOptions());
    }

    /** Gives a key the range, PD and rights of a context, and these pages. */
    public void change(int key, MkeyContext wanted, long[] pages) {
        int list = BitUtil.align(pages.length * Mtt.SIZE, SqProducer.WQEBB);
        UnsafeBuffer wqe = new UnsafeBuffer(new byte[PAGES + list]);
        SqProducer ring = qp.sendRing();
        new ControlSegment()
                .wrap(wqe, 0)
                .opcode(WqeOpcode.UMR)
                .wqeIndex(ring.head())
                .qpn(qp.number())
                .ds(wqe.capacity() / SqProducer.SEGMENT)
                .ce(CompletionMode.ALWAYS)
                .umrMkey(key);
        new UmrControlSegment()
                .wrap(wqe, ControlSegment.SIZE)
                .inline(true)
                .xltOctowords(list / SqProducer.SEGMENT)
                .mkeyMask(FIELDS);
        new MkeyContext().wrap(wqe, CONTEXT).copy(wanted);
        PageLists.putMtts(wqe, PAGES, pages);
        ring.write(wqe, 0, wqe.capacity(), 0);
        qp.ringDoorbell();
        cq.await().check();
    }
}
