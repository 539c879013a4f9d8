package org.hcaemu.trace;

import java.util.List;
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
}
