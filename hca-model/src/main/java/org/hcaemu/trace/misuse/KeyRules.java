package org.hcaemu.trace.misuse;

import java.util.List;
import java.util.OptionalInt;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.trace.KeyAccess;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.trace.KeyRefused;
import org.hcaemu.trace.PacketRefused;
import org.hcaemu.trace.QueueKind;
import org.hcaemu.trace.SignatureFailed;
import org.jspecify.annotations.Nullable;

/** Says which check of a memory key failed, and whether the driver only had its bytes in the wrong order. */
final class KeyRules {
    private final Witness witness;
    private final KnownKeys own;
    private final List<KnownKeys> hosts;

    KeyRules(Witness witness, KnownKeys own, List<KnownKeys> hosts) {
        this.witness = witness;
        this.own = own;
        this.hosts = hosts;
    }

    void judge(KeyRefused refused) {
        String object =
                "key " + Witness.hex(refused.key()) + " on " + refused.kind().label(refused.number());
        String swap = swap(refused, refused.keyContext());
        String seen = refused.explanation();
        String owner = owner(refused);
        if (swap == null || !owner.isEmpty()) {
            witness.report(Rule.MKEY_VIOLATION, object, seen + owner, refused.parts());
        } else if (mayMeanItsLength(refused)) {
            String hint = "; or the length has the wrong byte order: " + swap;
            witness.report(Rule.MKEY_VIOLATION, object, seen + hint, refused.parts());
        } else {
            witness.report(Rule.BYTE_ORDER, object, seen + "; " + swap, refused.parts());
        }
    }

    void judge(PacketRefused refused) {
        if (refused.reason() == PacketRefused.Reason.NOT_INVALIDATED) {
            String object = "key " + Witness.hex(refused.seen()) + " on " + QueueKind.RECEIVE.label(refused.qpn());
            String seen = "a SEND asks to invalidate it, which takes a live key of the QP's PD that allows remote"
                    + " invalidation and is bound to no other QP";
            witness.report(Rule.MKEY_VIOLATION, object, seen, List.of());
        }
    }

    void judge(SignatureFailed failed) {
        if (failed.report() == SignatureFailed.Report.NOT_ARMED) {
            String object = "key " + Witness.hex(failed.key()) + " on " + QueueKind.SEND.label(failed.qpn());
            String seen = failed.explanation()
                    + "; no CQE tells of it, as expected_sigerr_count is not the low bit of the "
                    + "key's errors so far plus one";
            witness.report(Rule.SIGNATURE_NOT_ARMED, object, seen, List.of());
        }
    }

    /** Names the other host whose key or address was used here, if there is one. */
    private String owner(KeyRefused refused) {
        String place = refused.access() == KeyAccess.LOCAL_READ || refused.access() == KeyAccess.LOCAL_WRITE
                ? "a data segment takes the host's own"
                : "a remote address segment takes the target's";
        for (KnownKeys other : hosts) {
            if (other == own) {
                continue;
            }
            if (refused.fault() == KeyFault.UNKNOWN_KEY && other.has(refused.key())) {
                return "; it is a key of " + other.host() + ", not of " + own.host() + ", and " + place;
            }
            OptionalInt theirs =
                    refused.fault() == KeyFault.BOUNDS ? other.keyOver(refused.address()) : OptionalInt.empty();
            if (theirs.isPresent() && own.keyOver(refused.address()).isEmpty()) {
                return "; the address lies in key " + Witness.hex(theirs.getAsInt()) + " of " + other.host() + ", and "
                        + place;
            }
        }
        return "";
    }

    /** Usual sizes are each other swapped, such as 64 KiB and 256, or 1 MiB and 4 KiB. */
    private static boolean mayMeanItsLength(KeyRefused refused) {
        MkeyContext key = refused.keyContext();
        return refused.fault() == KeyFault.BOUNDS
                && covers(key, refused.address(), 1)
                && (refused.length() < 1 << 24 || Long.compareUnsigned(refused.length(), key.len()) <= 0);
    }

    private static @Nullable String swap(KeyRefused refused, MkeyContext key) {
        // The context of a signature key does not say which lengths fit.
        if (refused.fault() == KeyFault.BOUNDS && !key.bsfEn()) {
            long length = Integer.toUnsignedLong(Integer.reverseBytes((int) refused.length()));
            long address = Long.reverseBytes(refused.address());
            if (length > 0 && covers(key, refused.address(), length)) {
                return "swapped, the length is " + length + " and fits";
            }
            return covers(key, address, refused.length())
                    ? "swapped, the address is " + Witness.hex(address) + " and fits"
                    : null;
        }
        boolean wrongKey = refused.fault() == KeyFault.UNKNOWN_KEY || refused.fault() == KeyFault.STALE_VARIANT;
        return wrongKey && refused.swappedKeyExists()
                ? "swapped, it is the live key " + Witness.hex(Integer.reverseBytes(refused.key()))
                : null;
    }

    private static boolean covers(MkeyContext key, long address, long length) {
        return covers(KeyRefused.firstAddress(key), key.len(), address, length);
    }

    static boolean covers(long start, long size, long address, long length) {
        long offset = address - start;
        return Long.compareUnsigned(offset, size) <= 0 && Long.compareUnsigned(length, size - offset) <= 0;
    }
}
