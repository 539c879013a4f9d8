package org.hcaemu.device.queue;

import org.hcaemu.device.memory.Obstacle;
import org.hcaemu.device.memory.Umr;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.VendorSyndrome;
import org.jspecify.annotations.Nullable;

/** The syndromes of an error CQE. {@code docs/fidelity.md} says which of these are seen on hardware. */
public record WqeError(int syndrome, int vendor, int hardware, int hardwareType) {
    /** The control segment is not that of a WQE for this place. */
    public static final WqeError MALFORMED = of(CqeSyndrome.LOCAL_QP_OP_ERR, VendorSyndrome.MALFORMED_WQE, 0x01);

    public static final WqeError UMR_MISALIGNED = of(CqeSyndrome.LOCAL_QP_OP_ERR, VendorSyndrome.MALFORMED_WQE, 0x86);
    public static final WqeError UMR_KEY = of(CqeSyndrome.MW_BIND_ERR, VendorSyndrome.UMR_REFUSED, 0x08);
    public static final WqeError UMR_LIST = of(CqeSyndrome.MW_BIND_ERR, VendorSyndrome.UMR_REFUSED, 0x0f);

    /** An Ethernet send lacks the inline header that the vport demands. */
    public static final WqeError NO_INLINE_HEADER =
            new WqeError(CqeSyndrome.LOCAL_LENGTH_ERR, VendorSyndrome.MALFORMED_WQE, 0x60, 1);

    public static final WqeError TOO_LONG = of(CqeSyndrome.LOCAL_LENGTH_ERR, VendorSyndrome.MESSAGE_LENGTH, 0x60);
    public static final WqeError TOO_SHORT = of(CqeSyndrome.LOCAL_LENGTH_ERR, VendorSyndrome.RECEIVE_LENGTH, 0x60);
    public static final WqeError UNREADABLE = protection(VendorSyndrome.GATHER_DMA, 0x02);
    public static final WqeError UNWRITABLE = protection(VendorSyndrome.SCATTER_DMA, 0xa9);
    public static final WqeError GATHER_REFUSED = protection(VendorSyndrome.KEY_PROTECTION, 0x9d);
    /** The key of a WRITE with immediate refuses, and the receive WQE tells. */
    public static final WqeError WRITE_REFUSED =
            of(CqeSyndrome.LOCAL_ACCESS_ERR, VendorSyndrome.SCATTER_PROTECTION, 0x9d);

    public static final WqeError BAD_RESPONSE = of(CqeSyndrome.BAD_RESP_ERR, VendorSyndrome.MALFORMED_WQE, 0x01);

    // What the peer or the network causes has no hardware syndrome.
    public static final WqeError REMOTE_INVALID_REQUEST =
            of(CqeSyndrome.REMOTE_INVAL_REQ_ERR, VendorSyndrome.NAK_INVALID_REQUEST, 0);
    public static final WqeError REMOTE_ACCESS = of(CqeSyndrome.REMOTE_ACCESS_ERR, VendorSyndrome.NAK_REMOTE_ACCESS, 0);
    public static final WqeError REMOTE_OPERATION =
            of(CqeSyndrome.REMOTE_OP_ERR, VendorSyndrome.NAK_REMOTE_OPERATION, 0);
    public static final WqeError RETRY_EXCEEDED =
            of(CqeSyndrome.TRANSPORT_RETRY_EXC_ERR, VendorSyndrome.RETRY_EXCEEDED, 0);
    public static final WqeError RNR_RETRY_EXCEEDED =
            of(CqeSyndrome.RNR_RETRY_EXC_ERR, VendorSyndrome.RNR_RETRY_EXCEEDED, 0);

    /** The flush of a queue that a command or its CQ has failed. */
    public static final WqeError FLUSHED = of(CqeSyndrome.WR_FLUSH_ERR, VendorSyndrome.FLUSHED, 0);

    /** The flush of a send WQE that is posted after a command has failed its QP. */
    public static final WqeError POSTED_IN_ERROR = of(CqeSyndrome.WR_FLUSH_ERR, VendorSyndrome.POSTED_IN_ERROR, 0);

    /** A DC target gives back a receive WQE whose initiator has failed or gone. */
    public static final WqeError ABANDONED = of(CqeSyndrome.REMOTE_ABORTED_ERR, VendorSyndrome.DC_ABANDONED, 0);

    /** A page is absent. Only an SRQ's WQE completes with this; any other waits. */
    public static final WqeError PAGE_FAULT = of(CqeSyndrome.REMOTE_ABORTED_ERR, VendorSyndrome.PAGE_FAULT, 0);

    private static final int NO_SUCH_KEY = 0x92;
    private static final int FREE_KEY = 0x93;

    private static WqeError of(int syndrome, int vendor, int hardware) {
        return new WqeError(syndrome, vendor, hardware, 0);
    }

    private static WqeError protection(int vendor, int hardware) {
        return of(CqeSyndrome.LOCAL_PROT_ERR, vendor, hardware);
    }

    /** Of the data that a send WQE gathers. */
    public static WqeError ofGather(Obstacle obstacle) {
        if (obstacle.isInvalidKey()) {
            return protection(VendorSyndrome.KEY_NOT_VALID, ofInvalidKey(obstacle));
        }
        return obstacle == Obstacle.UNMAPPED ? UNREADABLE : GATHER_REFUSED;
    }

    /** Of a READ's response, an atomic's, or an Ethernet packet. */
    public static WqeError ofScatter(Obstacle obstacle) {
        if (obstacle.isInvalidKey()) {
            return protection(VendorSyndrome.SCATTER_KEY_NOT_VALID, ofInvalidKey(obstacle));
        }
        return obstacle == Obstacle.UNMAPPED ? UNWRITABLE : protection(VendorSyndrome.SCATTER_PROTECTION, 0x9d);
    }

    /** Of a message to a QP's receive WQE. */
    public static WqeError ofReceive(Obstacle obstacle) {
        return obstacle == Obstacle.FREE_KEY ? ofGather(obstacle) : ofScatter(obstacle);
    }

    private static int ofInvalidKey(Obstacle obstacle) {
        return obstacle == Obstacle.FREE_KEY ? FREE_KEY : NO_SUCH_KEY;
    }

    /** Null if the UMR is done. */
    public static @Nullable WqeError ofUmr(Umr.Result result) {
        return switch (result) {
            case DONE -> null;
            case TOO_SHORT, UNSUPPORTED, BAD_FORMAT, NO_ROOM_FOR_FORMAT -> MALFORMED;
            case MISALIGNED -> UMR_MISALIGNED;
            case NOT_CHANGEABLE, UNPRIVILEGED, WRONG_STATE, BAD_VALUES, NO_SUCH_PSV -> UMR_KEY;
            case TOO_MANY_TRANSLATIONS -> UMR_LIST;
            case UNREADABLE -> GATHER_REFUSED;
        };
    }

    /** The flushes that follow an error repeat its hardware syndrome. */
    public WqeError flush() {
        return new WqeError(CqeSyndrome.WR_FLUSH_ERR, VendorSyndrome.FLUSHED, hardware, hardwareType);
    }

    @Override
    public String toString() {
        return CqeSyndrome.nameOf(syndrome);
    }
}
