package org.hcaemu.trace.misuse;

import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.trace.KeyAccess;
import org.hcaemu.trace.KeyFault;
import org.hcaemu.trace.KeyRefused;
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
        String access = words(refused.access()) + " of " + range(refused.address(), refused.length());
        MkeyContext key = refused.context().length() == 0
                ? new MkeyContext().allocate()
                : new MkeyContext().wrap(refused.context().buffer(), 0);
        String swap = swap(refused, key);
        String seen = access + ": " + failedCheck(refused, key);
        String owner = owner(refused);
        if (swap == null || !owner.isEmpty()) {
            witness.report(Rule.MKEY_VIOLATION, object, seen + owner, refused.parts());
        } else {
            witness.report(Rule.BYTE_ORDER, object, seen + "; " + swap, refused.parts());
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

    private static String failedCheck(KeyRefused refused, MkeyContext key) {
        return switch (refused.fault()) {
            case UNKNOWN_KEY -> "unknown key: no key has this index";
            case STALE_VARIANT -> "stale variant byte: the key's is now " + Witness.hex(key.mkey7_0());
            case OTHER_PD ->
                "other PD: the key's is " + Witness.hex(key.pd()) + ", and the queue's " + Witness.hex(refused.pd());
            case OTHER_QP -> "the key is bound to QP " + Witness.hex(key.qpn());
            case MISSING_RIGHT -> "missing right: the key allows " + rights(key);
            case BOUNDS -> "out of bounds: the key covers " + range(key.startAddr(), key.len());
            default -> refused.fault().description();
        };
    }

    private static @Nullable String swap(KeyRefused refused, MkeyContext key) {
        if (refused.fault() == KeyFault.BOUNDS) {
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
        long offset = address - key.startAddr();
        return Long.compareUnsigned(offset, key.len()) <= 0 && Long.compareUnsigned(length, key.len() - offset) <= 0;
    }

    private static String range(long start, long length) {
        return Long.toUnsignedString(length) + " bytes, [" + Witness.hex(start) + ", " + Witness.hex(start + length)
                + ")";
    }

    private static String rights(MkeyContext key) {
        List<String> rights = Stream.of(KeyAccess.values())
                .filter(access -> switch (access) {
                    case LOCAL_READ -> key.lr();
                    case LOCAL_WRITE -> key.lw();
                    case REMOTE_READ -> key.rr();
                    case REMOTE_WRITE -> key.rw();
                    case REMOTE_ATOMIC -> key.a();
                })
                .map(KeyRules::words)
                .toList();
        return rights.isEmpty() ? "nothing" : "only " + String.join(", ", rights);
    }

    private static String words(KeyAccess access) {
        return access.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
