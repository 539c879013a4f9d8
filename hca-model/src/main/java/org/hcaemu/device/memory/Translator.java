package org.hcaemu.device.memory;

import org.hcaemu.bus.PageList;
import org.hcaemu.device.command.Limits;
import org.hcaemu.prm.mkey.Ksm;
import org.hcaemu.prm.mkey.MemoryKey;
import org.hcaemu.prm.mkey.MkeyAccessMode;
import org.hcaemu.trace.KeyAccess;
import org.hcaemu.trace.KeyFault;

/** Checks an access against its key, and finds the host memory at its start. The result stays until the next call. */
final class Translator {
    private final Mkeys keys;

    private final Ksm ksm = new Ksm();

    /** The host address of the access's first byte. */
    long address;

    /** How many of its bytes follow on from there. */
    long contiguous;

    /** The key has no memory behind it: writes vanish, and reads give zeros. */
    boolean nowhere;

    Translator(Mkeys keys) {
        this.keys = keys;
    }

    KeyFault translate(KeyUser user, int key, long at, long length, KeyAccess access) {
        return translate(user, key, at, length, access, 0);
    }

    private KeyFault translate(KeyUser user, int key, long at, long length, KeyAccess access, int depth) {
        Mkey mkey = keys.find(key);
        if (mkey == null) {
            return special(user, key, at, length, access);
        }
        KeyFault fault = check(mkey, user, key, access);
        if (fault != KeyFault.NONE) {
            return fault;
        }
        if (!mkey.covers(at, length)) {
            return KeyFault.BOUNDS;
        }
        return switch (mkey.mode) {
            case MkeyAccessMode.PA -> found(at, length);
            case MkeyAccessMode.MTT -> paged(mkey, at, length);
            default -> indirect(mkey, user, at, length, access, depth);
        };
    }

    private static KeyFault check(Mkey mkey, KeyUser user, int key, KeyAccess access) {
        if (mkey.free) {
            return KeyFault.FREE;
        }
        if (mkey.variant != MemoryKey.variantIn(key)) {
            return KeyFault.STALE_VARIANT;
        }
        if (!user.reaches(mkey.pd)) {
            return KeyFault.OTHER_PD;
        }
        if (mkey.qpn != Mkey.ANY_QP && mkey.qpn != user.number()) {
            return KeyFault.OTHER_QP;
        }
        return mkey.allows(access) ? KeyFault.NONE : KeyFault.MISSING_RIGHT;
    }

    private KeyFault special(KeyUser user, int key, long at, long length, KeyAccess access) {
        boolean reserved = key == SpecialKeys.RESERVED;
        if (!reserved && key != SpecialKeys.NULL && key != SpecialKeys.DUMP_FILL) {
            return KeyFault.UNKNOWN_KEY;
        }
        if (access != local(access) || (reserved && !user.reservedLkey())) {
            return KeyFault.MISSING_RIGHT;
        }
        found(at, length);
        nowhere = !reserved;
        return KeyFault.NONE;
    }

    private KeyFault paged(Mkey mkey, long at, long length) {
        PageList umem = mkey.umemPages;
        if (umem != null) {
            return found(umem.address(at - mkey.start), Math.min(length, umem.contiguous(at - mkey.start)));
        }
        long index = (at >>> mkey.pageShift) - (mkey.start >>> mkey.pageShift);
        if (Mkey.atMost(mkey.mtts, index)) {
            return KeyFault.NO_TRANSLATION;
        }
        long pageSize = 1L << mkey.pageShift;
        long inPage = at & (pageSize - 1);
        return found(mkey.page((int) index) + inPage, Math.min(length, pageSize - inPage));
    }

    /** The rights of the outer key decide what a peer may do; the inner key must allow the same locally. */
    private KeyFault indirect(Mkey mkey, KeyUser user, long at, long length, KeyAccess access, int depth) {
        if (depth == Limits.INDIRECTION) {
            return KeyFault.TOO_DEEP;
        }
        long offset = at - mkey.start;
        if (mkey.mode == MkeyAccessMode.KLMS) {
            KlmList list = mkey.klms();
            return list.find(offset)
                    ? translate(
                            user, list.key, list.address, Math.min(length, list.remaining), local(access), depth + 1)
                    : KeyFault.NO_TRANSLATION;
        }
        long index = offset >>> mkey.pageShift;
        if (index < 0 || index >= mkey.translations.capacity() / Ksm.SIZE) {
            return KeyFault.NO_TRANSLATION;
        }
        long size = 1L << mkey.pageShift;
        long into = offset & (size - 1);
        ksm.wrap(mkey.translations, (int) index * Ksm.SIZE);
        return translate(user, ksm.key(), ksm.va() + into, Math.min(length, size - into), local(access), depth + 1);
    }

    private static KeyAccess local(KeyAccess access) {
        return access == KeyAccess.LOCAL_READ || access == KeyAccess.REMOTE_READ
                ? KeyAccess.LOCAL_READ
                : KeyAccess.LOCAL_WRITE;
    }

    private KeyFault found(long hostAddress, long bytes) {
        address = hostAddress;
        contiguous = bytes;
        nowhere = false;
        return KeyFault.NONE;
    }
}
