package org.hcaemu.bus;

/** What an adapter's port speaks, and with it its cable and the switch. */
public enum LinkLayer {
    /** Frames between MAC addresses, with RDMA as RoCE. */
    ETHERNET,
    /** Packets between LIDs, which a subnet manager hands out. */
    INFINIBAND
}
