package org.hcaemu.host.verbs;

import java.util.Set;
import org.agrona.BitUtil;
import org.agrona.DirectBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.host.driver.PageLists;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.prm.mkey.Klm;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.MkeyMaskBit;
import org.hcaemu.prm.wqe.UmrCheck;
import org.hcaemu.prm.wqe.UmrControlSegment;

/** The WQEs that change keys: a control segment, a UMR control segment, an mkey context, and any translations. */
final class UmrRequests {
    private static final int CONTEXT = ControlSegment.SIZE + UmrControlSegment.SIZE;
    static final int TRANSLATIONS = CONTEXT + MkeyContext.SIZE;

    /** A longer page list is passed by pointer. */
    private static final int MAX_INLINE = SqProducer.WQEBB;

    static final long RANGE_AND_RIGHTS = MkeyMaskBit.FREE
            | MkeyMaskBit.KEY
            | MkeyMaskBit.START_ADDR
            | MkeyMaskBit.LEN
            | MkeyMaskBit.LW
            | MkeyMaskBit.RR
            | MkeyMaskBit.RW
            | MkeyMaskBit.A;

    private UmrRequests() {}

    static SendRequest register(SendRequest request, FastRegion region, BufferSlice range, Set<Access> access) {
        long[] pages = region.pagesOf(range);
        int bytes = BitUtil.align(pages.length * Mtt.SIZE, SqProducer.WQEBB);
        boolean inline = bytes <= MAX_INLINE;
        MutableDirectBuffer wqe = request.startUmr(region.lkey(), TRANSLATIONS + (inline ? bytes : DataSegment.SIZE));
        control(wqe)
                .inline(inline)
                .checkFree(UmrCheck.MUST_BE_FREE)
                .xltOctowords(bytes / PageLists.OCTOWORD)
                .mkeyMask(RANGE_AND_RIGHTS | MkeyMaskBit.LR | MkeyMaskBit.PAGE_SIZE | MkeyMaskBit.EN_RINVAL);
        region.fill(context(wqe).enRinval(true).logPageSize(range.buffer().pageShift()), range, access);
        if (inline) {
            PageLists.putMtts(wqe, TRANSLATIONS, pages);
        } else {
            UnsafeBuffer list = new UnsafeBuffer(new byte[bytes]);
            PageLists.putMtts(list, 0, pages);
            region.translations().put(0, list, 0, pages.length * Mtt.SIZE);
            new DataSegment()
                    .wrap(wqe, TRANSLATIONS)
                    .byteCount(bytes)
                    .lkey(region.scope.driver.reservedLkey())
                    .addr(region.translations().deviceAddress(0));
        }
        return request.done();
    }

    static SendRequest bind(
            SendRequest request, int qpn, MemoryWindow window, IndirectRegion.Part part, Set<Access> access) {
        boolean toQp = window.type() == MemoryWindow.Type.TWO;
        MutableDirectBuffer wqe = request.startUmr(window.rkey(), TRANSLATIONS + SqProducer.WQEBB);
        control(wqe)
                .inline(true)
                .translationOffsetEn(true)
                .checkFree(toQp ? UmrCheck.MUST_BE_FREE : UmrCheck.NONE)
                .xltOctowords(SqProducer.WQEBB / PageLists.OCTOWORD)
                .mkeyMask(RANGE_AND_RIGHTS | (toQp ? MkeyMaskBit.QPN : 0));
        window.renew(
                context(wqe).qpn(toQp ? qpn : Region.ANY_QP),
                part.region().address() + part.offset(),
                part.length(),
                access);
        part.writeTo(new Klm().wrap(wqe, TRANSLATIONS));
        return request.done();
    }

    /** Replaces translations of a key that is in use, from an offset of its list on. */
    static SendRequest translate(SendRequest request, int key, long offset, DirectBuffer list) {
        MutableDirectBuffer wqe = request.startUmr(key, TRANSLATIONS + list.capacity());
        long octoword = offset / PageLists.OCTOWORD;
        control(wqe)
                .inline(true)
                .checkFree(UmrCheck.MUST_BE_IN_USE)
                .xltOctowords(list.capacity() / PageLists.OCTOWORD)
                .translationOffsetEn(true)
                .xltOffset(Wrapping.to16((int) octoword))
                .xltOffset47_16((int) (octoword >>> Short.SIZE));
        wqe.putBytes(TRANSLATIONS, list, 0, list.capacity());
        return request.done();
    }

    static SendRequest invalidate(SendRequest request, Region region) {
        boolean fromQp = region instanceof MemoryWindow window && window.type() == MemoryWindow.Type.TWO;
        MutableDirectBuffer wqe = request.startUmr(region.lkey(), TRANSLATIONS);
        control(wqe).inline(true).checkQpn(fromQp).mkeyMask(MkeyMaskBit.FREE | (fromQp ? MkeyMaskBit.QPN : 0));
        context(wqe).free(true);
        return request.done();
    }

    static UmrControlSegment control(MutableDirectBuffer wqe) {
        return new UmrControlSegment().wrap(wqe, ControlSegment.SIZE);
    }

    static MkeyContext context(MutableDirectBuffer wqe) {
        return new MkeyContext().wrap(wqe, CONTEXT).qpn(Region.ANY_QP);
    }
}
