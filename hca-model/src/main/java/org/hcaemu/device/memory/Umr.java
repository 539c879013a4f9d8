package org.hcaemu.device.memory;

import org.agrona.DirectBuffer;
import org.hcaemu.device.command.DeviceObject;
import org.hcaemu.device.command.Domains;
import org.hcaemu.device.command.Inventory;
import org.hcaemu.prm.mkey.Bsf;
import org.hcaemu.prm.mkey.MemoryKey;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.prm.wqe.ControlSegment;
import org.hcaemu.prm.wqe.DataSegment;
import org.hcaemu.prm.wqe.MkeyMaskBit;
import org.hcaemu.prm.wqe.UmrCheck;
import org.hcaemu.prm.wqe.UmrControlSegment;
import org.hcaemu.prm.wqe.WqeOpcode;

/** Changes keys from a send queue: fast registration, the binding of windows, and invalidation. */
public final class Umr {
    private static final int CONTEXT_OFFSET = ControlSegment.SIZE + UmrControlSegment.SIZE;
    private static final int LIST_OFFSET = CONTEXT_OFFSET + MkeyContext.SIZE;
    private static final int LIST_ALIGNMENT = 4;

    /** Growing a list copies it, so this bounds the work of one WQE. It is 32 GiB in pages of 4 KiB. */
    private static final long MAX_LIST_BYTES = 64 << 20;

    private static final long RIGHTS =
            MkeyMaskBit.LR | MkeyMaskBit.LW | MkeyMaskBit.RR | MkeyMaskBit.RW | MkeyMaskBit.A;
    private static final long SHAPE = MkeyMaskBit.LEN | MkeyMaskBit.START_ADDR | MkeyMaskBit.PAGE_SIZE;

    private static final long IDENTITY =
            MkeyMaskBit.PD | MkeyMaskBit.KEY | MkeyMaskBit.QPN | MkeyMaskBit.FREE | MkeyMaskBit.EN_RINVAL;
    private static final long HINTS = MkeyMaskBit.SMALL_FENCE | MkeyMaskBit.RELAXED_ORDERING_WRITE;
    private static final long SUPPORTED =
            RIGHTS | SHAPE | IDENTITY | HINTS | MkeyMaskBit.BSF_EN | MkeyMaskBit.EN_SIGERR;

    /** How a UMR ends. */
    public enum Result {
        DONE(""),
        TOO_SHORT("ds does not cover the UMR's segments and translations"),
        MISALIGNED("xlt_octowords or xlt_offset is not a multiple of 4"),
        UNSUPPORTED("it has a check_free or a bit of mkey_mask that is not supported, or a BSF not of 64 inline bytes"),
        BAD_FORMAT("its BSF has a size, a block size or a kind of signature that is not supported"),
        NO_ROOM_FOR_FORMAT("it enables or brings a BSF, and the key was created without bsf_octword_size"),
        NO_SUCH_PSV("it names a PSV that does not exist, or belongs to another PD"),
        NOT_CHANGEABLE("the key does not exist, lacks umr_en, or belongs to another PD or QP"),
        UNPRIVILEGED("it loads physical addresses, and the QP's context lacks fre"),
        WRONG_STATE("the key is free and must be in use, or the reverse"),
        BAD_VALUES("the new PD or page size is not valid"),
        TOO_MANY_TRANSLATIONS("the translations do not fit in the key"),
        UNREADABLE("the translations can't be read through their key");

        private final String cause;

        Result(String cause) {
            this.cause = cause;
        }

        public String cause() {
            return cause;
        }
    }

    private final Mkeys keys;
    private final DmaTransfer list;
    private final Domains domains;
    private final Inventory inventory;
    private final ControlSegment control = new ControlSegment();
    private final UmrControlSegment umr = new UmrControlSegment();
    private final MkeyContext wanted = new MkeyContext();
    private final Bsf bsf = new Bsf();
    private final DataSegment pointer = new DataSegment();

    public Umr(Mkeys keys, KeyedMemory memory, Domains domains, Inventory inventory) {
        this.keys = keys;
        list = memory.newTransfer();
        this.domains = domains;
        this.inventory = inventory;
    }

    /**
     * Runs the UMR or SET_PSV of this many bytes at the buffer's start. Only a privileged queue may name physical
     * memory.
     */
    public Result execute(DirectBuffer wqe, int size, KeyUser user, boolean privileged) {
        if (control.wrap(wqe, 0).opcode() == WqeOpcode.SET_PSV) {
            return keys.psvs.set(wqe, size, user);
        }
        if (size < LIST_OFFSET) {
            return Result.TOO_SHORT;
        }
        umr.wrap(wqe, ControlSegment.SIZE);
        wanted.wrap(wqe, CONTEXT_OFFSET);
        Result result = checkForm(size);
        if (result != Result.DONE) {
            return result;
        }
        Mkey key = keys.find(control.umrMkey());
        if (key == null || !mayChange(key, user)) {
            return Result.NOT_CHANGEABLE;
        }
        if (!privileged && loadsPhysicalAddresses(key)) {
            return Result.UNPRIVILEGED;
        }
        if (umr.checkFree() == (key.free ? UmrCheck.MUST_BE_IN_USE : UmrCheck.MUST_BE_FREE)) {
            return Result.WRONG_STATE;
        }
        DeviceObject pd = changes(MkeyMaskBit.PD) ? domains.pds().find(wanted.pd()) : key.protectionDomain;
        if (pd == null || !user.reaches(pd.number()) || !leavesValidPageSize(key)) {
            return Result.BAD_VALUES;
        }
        return change(key, wqe, user, pd);
    }

    /** The key stays as it was unless all is well. */
    private Result change(Mkey key, DirectBuffer wqe, KeyUser user, DeviceObject pd) {
        Result result = loadFormat(key, wqe, pd, false);
        if (result == Result.DONE && umr.xltOctowords() > 0) {
            result = copyTranslations(key, wqe, user);
        }
        if (result == Result.DONE) {
            loadFormat(key, wqe, pd, true);
            applySignature(key);
            key.holdInstead(key.protectionDomain, pd);
            key.protectionDomain = pd;
            applyIdentity(key.context.pd(pd.number()));
            applyAccess(key.context);
            key.contextChanged();
        }
        return result;
    }

    /** Frees a key for a peer's SEND with invalidate. False if the key does not allow that. */
    public boolean invalidateForPeer(int rkey, KeyUser user) {
        Mkey key = keys.find(rkey);
        if (key == null
                || key.variant != MemoryKey.variantIn(rkey)
                || !key.context.enRinval()
                || key.pd != user.pd()
                || (key.qpn != Mkey.ANY_QP && key.qpn != user.number())) {
            return false;
        }
        key.context.free(true).qpn(Mkey.ANY_QP);
        key.contextChanged();
        return true;
    }

    private Result checkForm(int size) {
        if (umr.xltOctowords() % LIST_ALIGNMENT != 0 || firstOctword() % LIST_ALIGNMENT != 0) {
            return Result.MISALIGNED;
        }
        int listBytes = umr.inline() ? umr.xltOctowords() * Mkey.OCTWORD : DataSegment.SIZE;
        if (size < LIST_OFFSET + (umr.xltOctowords() > 0 ? listBytes : 0) + bsfOctwords() * Mkey.OCTWORD) {
            return Result.TOO_SHORT;
        }
        boolean oddFormat = bsfOctwords() != 0 && (bsfOctwords() != Mkeys.BSF_OCTWORDS || !umr.inline());
        return oddFormat || changes(~SUPPORTED) || umr.checkFree() > UmrCheck.MUST_BE_IN_USE
                ? Result.UNSUPPORTED
                : Result.DONE;
    }

    private int bsfOctwords() {
        return umr.translationOffsetEn() ? 0 : umr.bsfOctowords();
    }

    /** The BSF follows the translations. */
    private Result loadFormat(Mkey key, DirectBuffer wqe, DeviceObject pd, boolean apply) {
        boolean brings = bsfOctwords() != 0;
        if (key.context.bsfOctwordSize() == 0 && (brings || (changes(MkeyMaskBit.BSF_EN) && wanted.bsfEn()))) {
            return Result.NO_ROOM_FOR_FORMAT;
        }
        return brings
                ? SignatureFormat.load(
                        bsf.wrap(wqe, LIST_OFFSET + umr.xltOctowords() * Mkey.OCTWORD),
                        key,
                        pd.number(),
                        keys.psvs,
                        apply)
                : Result.DONE;
    }

    private void applySignature(Mkey key) {
        if (changes(MkeyMaskBit.BSF_EN)) {
            key.context.bsfEn(wanted.bsfEn());
        }
        if (changes(MkeyMaskBit.EN_SIGERR)) {
            key.context.expectedSigerrCount(wanted.expectedSigerrCount());
        }
        key.toldOfError = false;
        if (key.format != null) {
            key.format.startAnew();
        }
    }

    private boolean mayChange(Mkey key, KeyUser user) {
        boolean reshapes = changes(SHAPE) || umr.xltOctowords() > 0;
        return key.context.umrEn()
                && user.reaches(key.pd)
                && (!umr.checkQpn() || key.qpn == Mkey.ANY_QP || key.qpn == user.number())
                && (key.umemPages == null || !reshapes);
    }

    private boolean loadsPhysicalAddresses(Mkey key) {
        return key.mode == MkeyAccessMode.PA
                ? changes(SHAPE)
                : key.mode == MkeyAccessMode.MTT && umr.xltOctowords() > 0;
    }

    private boolean leavesValidPageSize(Mkey key) {
        boolean free = changes(MkeyMaskBit.FREE) ? wanted.free() : key.free;
        int shift = changes(MkeyMaskBit.PAGE_SIZE) ? wanted.logPageSize() : key.pageShift;
        return free || key.umemPages != null || Mkeys.isValidPageShift(key.mode, shift);
    }

    private long firstOctword() {
        return umr.translationOffsetEn()
                ? Integer.toUnsignedLong(umr.xltOffset47_16()) << Short.SIZE | umr.xltOffset()
                : 0;
    }

    private Result copyTranslations(Mkey key, DirectBuffer wqe, KeyUser user) {
        long at = firstOctword() * Mkey.OCTWORD;
        int bytes = umr.xltOctowords() * Mkey.OCTWORD;
        long room = (key.context.translationsOctwordSize() + LIST_ALIGNMENT - 1) & -LIST_ALIGNMENT;
        if (at + bytes > Math.min(room * Mkey.OCTWORD, MAX_LIST_BYTES)
                || !key.growTranslations((int) at + bytes, inventory)) {
            return Result.TOO_MANY_TRANSLATIONS;
        }
        if (umr.inline()) {
            key.translations.putBytes((int) at, wqe, LIST_OFFSET, bytes);
            return Result.DONE;
        }
        pointer.wrap(wqe, LIST_OFFSET);
        // The list may not come through the key that it changes, so the key is free while it is read.
        boolean free = key.free;
        key.free = true;

        DmaTransfer.End end = list.begin(user, Right.LOCAL_READ, pointer.lkey(), pointer.addr(), bytes)
                .read(key.translations, (int) at, bytes);
        key.free = free;
        return end == DmaTransfer.End.DONE ? Result.DONE : Result.UNREADABLE;
    }

    private void applyIdentity(MkeyContext context) {
        if (changes(MkeyMaskBit.LEN)) {
            context.len(wanted.len()).length64(wanted.length64());
        }
        if (changes(MkeyMaskBit.PAGE_SIZE)) {
            context.logPageSize(wanted.logPageSize());
        }
        if (changes(MkeyMaskBit.START_ADDR)) {
            context.startAddr(wanted.startAddr());
        }
        if (changes(MkeyMaskBit.KEY)) {
            context.mkey7_0(wanted.mkey7_0());
        }
        if (changes(MkeyMaskBit.QPN)) {
            context.qpn(wanted.qpn());
        }
        if (changes(MkeyMaskBit.FREE)) {
            context.free(wanted.free());
        }
        if (changes(MkeyMaskBit.EN_RINVAL)) {
            context.enRinval(wanted.enRinval());
        }
    }

    private void applyAccess(MkeyContext context) {
        if (changes(RIGHTS)) {
            context.lr((changes(MkeyMaskBit.LR) ? wanted : context).lr())
                    .lw((changes(MkeyMaskBit.LW) ? wanted : context).lw())
                    .rr((changes(MkeyMaskBit.RR) ? wanted : context).rr())
                    .rw((changes(MkeyMaskBit.RW) ? wanted : context).rw())
                    .a((changes(MkeyMaskBit.A) ? wanted : context).a());
        }
    }

    private boolean changes(long fields) {
        return (umr.mkeyMask() & fields) != 0;
    }
}
