package org.hcaemu.device.memory;

import java.util.Objects;
import org.hcaemu.bus.Extents;
import org.hcaemu.bus.PageList;
import org.hcaemu.device.command.Limits;
import org.hcaemu.prm.mkey.Ksm;
import org.hcaemu.prm.mkey.MemoryKey;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.prm.mkey.Mtt;
import org.hcaemu.trace.QueueKind;
import org.jspecify.annotations.Nullable;

/** Checks an access against its key, and against each key within it, and finds the host memory at its start. */
final class Translator {
    /** The host memory of a train. One list serves all transfers, as none runs inside another. */
    final Extents extents = new Extents();

    private final Mkeys keys;
    private final Ksm ksm = new Ksm();

    Translator(Mkeys keys) {
        this.keys = keys;
    }

    /** Narrows a span under a key to its first contiguous bytes, or returns what prevents that. */
    @Nullable
    Obstacle translate(KeyUser user, Right right, Span span) {
        Obstacle obstacle = step(user, right, span, 0);
        for (int depth = 1; obstacle == null && span.place == Span.UNDER_KEY; depth++) {
            span.isInner = true;
            obstacle = step(user, right.local(), span, depth);
        }
        return obstacle;
    }

    /**
     * Adds a span in host memory to {@link #extents}, and the later pages of its key that were wanted, up to one that
     * is absent. The span's length becomes the bytes that were added.
     */
    void list(Span span, Right right) {
        int added = extents.add(span.address, (int) span.length);
        long wanted = span.length + span.beyond;
        Mkey mkey = keys.find(span.key);
        for (int next = span.page + 1; mkey != null && added < wanted && next < mkey.mtts; next++) {
            long mtt = mkey.mtt(next);
            if ((mtt & right.mttBit) == 0 || extents.isFull()) {
                break;
            }
            added += extents.add(Mkey.addressOf(Mtt.pageIn(mtt)), (int) Math.min(wanted - added, 1L << mkey.pageShift));
        }
        span.length = added;
    }

    /** Finds the memory at an offset of the translations of a span's signature key. */
    @Nullable
    Obstacle beneath(Span signed, KeyUser user, Right right, long offset, Span span) {
        if (!Objects.requireNonNull(signed.signatureKey).klms().find(offset, span)) {
            return Obstacle.NO_TRANSLATION;
        }
        signed.isInner = true;
        Obstacle obstacle = null;
        for (int depth = signed.signatureDepth + 1; obstacle == null && span.place == Span.UNDER_KEY; depth++) {
            obstacle = step(user, right, span, depth);
        }
        // A page fault would name offsets on the wire, from which no driver could find the page.
        return span.place == Span.SIGNED || obstacle == Obstacle.ABSENT_PAGE ? Obstacle.SIGNATURE : obstacle;
    }

    private @Nullable Obstacle step(KeyUser user, Right right, Span span, int depth) {
        Mkey mkey = keys.find(span.key);
        if (mkey == null) {
            return special(user, right, span);
        }
        Obstacle obstacle = check(mkey, user, right, span);
        if (obstacle != null) {
            return obstacle;
        }
        if (mkey.mode == MkeyAccessMode.MTT) {
            return paged(mkey, right, span);
        }
        if (mkey.mode == MkeyAccessMode.PA) {
            span.place = Span.IN_HOST;
            return null;
        }
        if (mkey.onCard != null) {
            span.place = Span.ON_CARD;
            span.onCard = mkey.onCard;
            span.address += mkey.onCardOffset;
            return null;
        }
        if (depth == Limits.INDIRECTION) {
            return Obstacle.TOO_DEEP;
        }
        SignatureFormat format = mkey.signature;
        if (format != null) {
            span.signed(mkey, format, depth);
            boolean ethernet = user.kind() == QueueKind.ETHERNET_SEND || user.kind() == QueueKind.ETHERNET_RECEIVE;
            return ethernet || right == Right.REMOTE_ATOMIC ? Obstacle.SIGNATURE : null;
        }
        long offset = span.address - mkey.start;
        boolean found = mkey.mode == MkeyAccessMode.KLMS ? mkey.klms().find(offset, span) : findKsm(mkey, offset, span);
        return found ? null : Obstacle.NO_TRANSLATION;
    }

    private static @Nullable Obstacle check(Mkey mkey, KeyUser user, Right right, Span span) {
        if (mkey.free) {
            return Obstacle.FREE_KEY;
        }
        if (mkey.variant != MemoryKey.variantIn(span.key)) {
            return Obstacle.STALE_VARIANT;
        }
        if (!user.reaches(mkey.pd)) {
            return Obstacle.OTHER_PD;
        }
        if (mkey.qpn != Mkey.ANY_QP && mkey.qpn != user.number()) {
            return Obstacle.OTHER_QP;
        }
        if (!mkey.allows(right)) {
            return Obstacle.MISSING_RIGHT;
        }
        if (mkey.inReadOnlyUmem && right.local() == Right.LOCAL_WRITE) {
            return Obstacle.READ_ONLY_UMEM;
        }
        return mkey.covers(span.address, span.length) ? null : Obstacle.BOUNDS;
    }

    private static @Nullable Obstacle special(KeyUser user, Right right, Span span) {
        boolean reserved = span.key == SpecialKeys.RESERVED;
        if (!reserved && span.key != SpecialKeys.NULL && span.key != SpecialKeys.DUMP_FILL) {
            return Obstacle.UNKNOWN_KEY;
        }
        if (right != right.local() || (reserved && !user.reservedLkey())) {
            return Obstacle.MISSING_RIGHT;
        }
        if (span.key == SpecialKeys.NULL) {
            return Obstacle.ABSENT_PAGE;
        }
        span.place = reserved ? Span.IN_HOST : Span.NOWHERE;
        return null;
    }

    private static @Nullable Obstacle paged(Mkey mkey, Right right, Span span) {
        long at = span.address;
        PageList umem = mkey.umemPages;
        if (umem != null) {
            span.inHost(umem.address(at - mkey.start), umem.contiguous(at - mkey.start));
            return null;
        }
        long index = (at >>> mkey.pageShift) - (mkey.start >>> mkey.pageShift);
        if (Mkey.atMost(mkey.mtts, index)) {
            return Obstacle.NO_TRANSLATION;
        }
        long mtt = mkey.mtt((int) index);
        if ((mtt & right.mttBit) == 0) {
            return Obstacle.ABSENT_PAGE;
        }
        long pageSize = 1L << mkey.pageShift;
        long inPage = at & (pageSize - 1);
        span.page = (int) index;
        span.beyond = Math.max(0, span.length - (pageSize - inPage));
        span.inHost(Mkey.addressOf(Mtt.pageIn(mtt)) + inPage, pageSize - inPage);
        return null;
    }

    private boolean findKsm(Mkey mkey, long offset, Span span) {
        long index = offset >>> mkey.pageShift;
        if (index < 0 || index >= mkey.translations.capacity() / Ksm.SIZE) {
            return false;
        }
        long size = 1L << mkey.pageShift;
        long into = offset & (size - 1);
        ksm.wrap(mkey.translations, (int) index * Ksm.SIZE);
        span.under(ksm.key(), ksm.va() + into, size - into);
        return true;
    }
}
