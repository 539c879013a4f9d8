package org.hcaemu.exec.card;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The bits of {@code ibv_qp_attr_mask}, which say what a change of a QP takes. */
public final class QpMask {
    public static final int STATE = 1;
    public static final int CUR_STATE = 1 << 1;
    public static final int EN_SQD_ASYNC_NOTIFY = 1 << 2;
    public static final int ACCESS_FLAGS = 1 << 3;
    public static final int PKEY_INDEX = 1 << 4;
    public static final int PORT = 1 << 5;
    public static final int QKEY = 1 << 6;
    public static final int AV = 1 << 7;
    public static final int PATH_MTU = 1 << 8;
    public static final int TIMEOUT = 1 << 9;
    public static final int RETRY_CNT = 1 << 10;
    public static final int RNR_RETRY = 1 << 11;
    public static final int RQ_PSN = 1 << 12;
    public static final int MAX_QP_RD_ATOMIC = 1 << 13;
    public static final int ALT_PATH = 1 << 14;
    public static final int MIN_RNR_TIMER = 1 << 15;
    public static final int SQ_PSN = 1 << 16;
    public static final int MAX_DEST_RD_ATOMIC = 1 << 17;
    public static final int PATH_MIG_STATE = 1 << 18;
    public static final int DEST_QPN = 1 << 20;
    public static final int RATE_LIMIT = 1 << 25;

    /** The names of the bits, from bit 0. */
    private static final List<String> NAMES = List.of(("STATE CUR_STATE EN_SQD_ASYNC_NOTIFY ACCESS_FLAGS"
                    + " PKEY_INDEX PORT QKEY AV PATH_MTU TIMEOUT RETRY_CNT RNR_RETRY RQ_PSN MAX_QP_RD_ATOMIC"
                    + " ALT_PATH MIN_RNR_TIMER SQ_PSN MAX_DEST_RD_ATOMIC PATH_MIG_STATE CAP DEST_QPN")
            .split(" ", -1));

    private QpMask() {}

    /** A mask as a C program writes it. */
    public static String describe(int mask) {
        return IntStream.range(0, Integer.SIZE)
                .filter(bit -> (mask >>> bit & 1) != 0)
                .mapToObj(bit -> bit < NAMES.size() ? "IBV_QP_" + NAMES.get(bit) : "1 << " + bit)
                .collect(Collectors.joining(" | "));
    }
}
