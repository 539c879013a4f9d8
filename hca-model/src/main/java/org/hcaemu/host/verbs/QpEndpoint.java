package org.hcaemu.host.verbs;

import org.hcaemu.host.Checks;
import org.hcaemu.wire.Lids;

/**
 * What one end tells the other in order to connect, or to be sent datagrams.
 *
 * @param psn the first that it sends
 * @param mac its port's address on the link, which on InfiniBand is the LID
 */
public record QpEndpoint(int qpn, int psn, Gid gid, long mac, int qkey) {
    private static final int MULTICAST_QPN = 0xffffff;

    /** A multicast group, as the destination of datagrams. */
    public static QpEndpoint multicast(Gid group, int qkey) {
        if (!group.isMulticast()) {
            throw new IllegalArgumentException(group + " is not a multicast address");
        }
        return new QpEndpoint(MULTICAST_QPN, 0, group, group.multicastMac(), qkey);
    }

    /** The LID, on InfiniBand. All groups have the first multicast one, which the built-in manager floods. */
    int lid() {
        return qpn == MULTICAST_QPN
                ? Lids.FIRST_MULTICAST
                : Checks.within("a LID", (int) Math.min(mac, Integer.MAX_VALUE), 0, Lids.PERMISSIVE);
    }
}
