package org.hcaemu.exec.cm;

import org.hcaemu.exec.os.StructWriter;
import org.hcaemu.trace.Bytes;

/**
 * An event that waits to be read.
 *
 * @param counted the ID whose destruction waits for its acknowledgement: for a request, the listener
 * @param uid the library's name for that ID, or for a multicast group
 */
record CmEvent(Type type, CmId id, CmId counted, long uid, int status, Bytes parameters) {
    /** The kinds, with their numbers in {@code rdma_cm_event_type}. */
    enum Type {
        ADDR_RESOLVED(0),
        ADDR_ERROR(1),
        ROUTE_RESOLVED(2),
        CONNECT_REQUEST(4),
        CONNECT_RESPONSE(5),
        UNREACHABLE(7),
        REJECTED(8),
        ESTABLISHED(9),
        DISCONNECTED(10),
        MULTICAST_JOIN(12),
        TIMEWAIT_EXIT(15);

        private final int number;

        Type(int number) {
            this.number = number;
        }
    }

    /** A {@code struct rdma_ucm_event_resp}. */
    StructWriter write() {
        return new StructWriter()
                .u64(uid)
                .u32(id.handle)
                .u32(type.number)
                .u32(status)
                .bytes(parameters.toArray());
    }
}
