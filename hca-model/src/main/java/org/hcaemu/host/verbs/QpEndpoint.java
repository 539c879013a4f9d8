package org.hcaemu.host.verbs;

/**
 * What one end tells the other in order to connect, or to be sent datagrams. {@code psn} is the first that it sends.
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
}
