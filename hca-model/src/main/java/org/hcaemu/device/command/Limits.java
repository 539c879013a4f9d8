package org.hcaemu.device.command;

import org.hcaemu.bus.Wrapping;

/** The device's limits, which the capabilities advertise and the commands enforce. Most are a ConnectX-5's. */
public final class Limits {
    /** The unit of page sizes in contexts, of firmware pages and of UARs. */
    public static final int LOG_PAGE = 12;

    /** The bits of an object's number. */
    public static final int LOG_NUMBERS = 24;

    public static final int LOG_QPS = 18;
    public static final int LOG_CQS = 24;
    public static final int LOG_MKEYS = 24;
    public static final int LOG_PDS = 23;
    public static final int LOG_SRQS = 23;
    public static final int LOG_EQS = 7;
    public static final int LOG_XRCDS = 24;
    public static final int LOG_TRANSPORT_DOMAINS = 16;
    public static final int LOG_USER_CONTEXTS = 15;
    public static final int LOG_UMEMS = 20;
    public static final int LOG_MULTICAST_GROUPS = 21;
    public static final int QPS_PER_MULTICAST_GROUP = 240;
    public static final int Q_COUNTER_SETS = 255;

    public static final int LOG_CQ_SIZE = 22;
    public static final int LOG_EQ_SIZE = 22;
    public static final int LOG_WQ_SIZE = 15;
    public static final int SEND_WQE_BYTES = 1024;
    public static final int LOG_RECEIVE_WQE_BYTES = 9;
    public static final int LOG_MESSAGE = 30;
    public static final int LOG_READS_AND_ATOMICS = 4;
    public static final int LOG_DCI_STREAMS = 8;
    public static final int INDIRECTION = 4;
    public static final int LOG_KLMS = 16;

    /** Log of the most bytes that an MMO WQE copies. */
    public static final int LOG_COPY = 21;

    public static final int ROCE_ADDRESSES = 255;
    /** Linux's implicit key has a KSM for each GiB of the address space. */
    public static final int LOG_KSMS = 22;

    /** Log of BAR 0's size. */
    public static final int LOG_BAR = 25;

    /** The pages below this UAR hold the init segment and the MSI-X table. */
    public static final int FIRST_UAR = 16;

    public static final int MSIX_VECTORS = 64;

    private Limits() {}

    /** How many numbers of 24 bits lie from {@code first} on, up to a limit. The highest is kept to mean "none". */
    public static int numbers(int first, int logLimit) {
        return Math.min(1 << logLimit, Wrapping.to24(-1) - first);
    }
}
