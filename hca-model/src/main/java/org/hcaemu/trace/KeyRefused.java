package org.hcaemu.trace;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.hcaemu.prm.Internal;
import org.hcaemu.prm.mkey.MkeyContext;

/**
 * A memory key did not allow an access.
 *
 * @param pd the protection domain of the queue
 * @param context the key's mkey context, or no bytes if there is no such key
 * @param swappedKeyExists the key with its bytes reversed is a valid one
 */
public record KeyRefused(
        QueueKind kind,
        int number,
        int pd,
        int key,
        long address,
        long length,
        KeyAccess access,
        KeyFault fault,
        Bytes context,
        boolean swappedKeyExists)
        implements Event {
    @Override
    public Topic topic() {
        return Topic.FAULT;
    }

    @Override
    public Severity severity() {
        return Severity.ERROR;
    }

    @Override
    public String summary() {
        return kind.label(number) + ": key 0x" + Integer.toHexString(key) + " refused " + access + " of " + length
                + " bytes at 0x" + Long.toHexString(address) + ": " + fault.description();
    }

    @Override
    public List<Part> parts() {
        return context.length() == 0 ? List.of() : List.of(new Part(MkeyContext.layout(), context));
    }

    /** The key's context, which is all zero if there is no such key. */
    public MkeyContext keyContext() {
        return context.length() == 0 ? new MkeyContext().allocate() : new MkeyContext().wrap(context.buffer(), 0);
    }

    /** The access, and the check that it failed, with the values of both sides. */
    public String explanation() {
        return words(access) + " of " + range(address, length) + ": " + failedCheck(keyContext());
    }

    private String failedCheck(MkeyContext mkey) {
        return switch (fault) {
            case UNKNOWN_KEY -> "unknown key: no key has this index";
            case STALE_VARIANT -> "stale variant byte: the key's is now " + hex(mkey.mkey7_0());
            case OTHER_PD -> "other PD: the key's is " + hex(mkey.pd()) + ", and the queue's " + hex(pd);
            case OTHER_QP -> "the key is bound to QP " + hex(mkey.qpn());
            case MISSING_RIGHT -> "missing right: the key allows " + rights(mkey);
            case BOUNDS ->
                "out of bounds: the key covers " + range(firstAddress(mkey), mkey.len())
                        + (mkey.accessMode4_2() == 0 ? "" : ", as a key on device memory is addressed from 0")
                        + (mkey.bsfEn()
                                ? " of memory; a request through a signature key counts the bytes on the wire, "
                                        + "with the wire's fields and without memory's"
                                : "");
            default -> fault.description();
        };
    }

    /**
     * The address of a key's first byte. That of one on device memory is 0, and its {@code start_addr} a place in the
     * BAR.
     */
    @Internal
    public static long firstAddress(MkeyContext mkey) {
        return mkey.accessMode4_2() == 0 ? mkey.startAddr() : 0;
    }

    private static String range(long start, long length) {
        return Long.toUnsignedString(length) + " bytes, [" + hex(start) + ", " + hex(start + length) + ")";
    }

    private static String rights(MkeyContext mkey) {
        List<String> rights = Stream.of(KeyAccess.values())
                .filter(access -> switch (access) {
                    case LOCAL_READ -> mkey.lr();
                    case LOCAL_WRITE -> mkey.lw();
                    case REMOTE_READ -> mkey.rr();
                    case REMOTE_WRITE -> mkey.rw();
                    case REMOTE_ATOMIC -> mkey.a();
                })
                .map(KeyRefused::words)
                .toList();
        return rights.isEmpty() ? "nothing" : "only " + String.join(", ", rights);
    }

    private static String words(KeyAccess access) {
        return access.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }

    private static String hex(long value) {
        return "0x" + Long.toHexString(value);
    }
}
