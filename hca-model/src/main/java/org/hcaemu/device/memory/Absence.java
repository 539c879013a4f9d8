package org.hcaemu.device.memory;

import org.hcaemu.trace.KeyAccess;

/**
 * Where a {@link Transfer} has met an absent page.
 *
 * @param key the key of the message's piece, which has this address and length
 * @param intoPiece the bytes of that piece before the page
 * @param intoMessage the bytes of the message before the page
 */
public record Absence(Right right, int key, long address, long length, long intoPiece, long intoMessage) {
    public KeyAccess access() {
        return right.traced;
    }
}
