package org.hcaemu.exec.cm;

import java.util.Arrays;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.exec.card.Route;
import org.hcaemu.exec.os.Errno;
import org.hcaemu.exec.os.StructReader;
import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.trace.Bytes;
import org.jspecify.annotations.Nullable;

/** What one end offers for a connection: a {@code struct rdma_ucm_conn_param}. */
record Terms(
        int qpn,
        int qkey,
        Bytes privateData,
        boolean srq,
        int responderResources,
        int initiatorDepth,
        boolean flowControl,
        int retryCount,
        int rnrRetryCount) {
    static final int PRIVATE_ROOM = 256;
    static final int MOST_RETRIES = 7;

    /** Terms that have nothing but the program's own bytes. */
    static Terms of(byte[] privateData) {
        return forDatagrams(0, 0, privateData);
    }

    static Terms forDatagrams(int qpn, int qkey, byte[] privateData) {
        return new Terms(qpn, qkey, Bytes.copyOf(privateData), false, 0, 0, false, 0, 0);
    }

    /** Returns null if they are marked as not valid. */
    static @Nullable Terms read(StructReader in) {
        Terms terms = new Terms(
                Wrapping.to24(in.u32()),
                in.u32(),
                Bytes.copyOf(Arrays.copyOf(in.bytes(PRIVATE_ROOM), in.u8())),
                in.u8() != 0,
                in.u8(),
                in.u8(),
                in.u8() != 0,
                Math.min(in.u8(), MOST_RETRIES),
                Math.min(in.u8(), MOST_RETRIES));
        return in.u8() != 0 ? terms : null;
    }

    /** The same, with the depths that this end has chosen. */
    Terms withDepthsOf(Terms own) {
        return new Terms(
                qpn,
                qkey,
                privateData,
                srq,
                own.responderResources,
                own.initiatorDepth,
                flowControl,
                retryCount,
                rnrRetryCount);
    }

    StructWriter write(StructWriter out) {
        out.u32(qpn)
                .u32(qkey)
                .bytes(privateData(PRIVATE_ROOM))
                .u8(privateData.length())
                .u8(srq);
        return out.u8(responderResources)
                .u8(initiatorDepth)
                .u8(flowControl)
                .u8(retryCount)
                .u8(rnrRetryCount)
                .u8(0);
    }

    /** Writes a {@code struct rdma_ucm_ud_param}. */
    StructWriter writeForDatagrams(StructWriter out, @Nullable Route route) {
        out.u32(qpn).u32(qkey);
        (route == null ? out.zeros(Route.AH_ATTR) : route.writeAhAttr(out)).bytes(privateData(PRIVATE_ROOM));
        return out.u8(privateData.length());
    }

    /** The program's bytes, as a message has room for them. */
    byte[] privateData(int room) {
        Errno.within("private_data_len", privateData.length(), 0, room);
        return Arrays.copyOf(privateData.toArray(), room);
    }
}
