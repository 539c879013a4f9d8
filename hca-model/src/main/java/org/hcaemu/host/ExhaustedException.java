package org.hcaemu.host;

import org.hcaemu.prm.Internal;

/** Something ran out. Nothing was changed, and the request may work once some of it is given back. */
public final class ExhaustedException extends HostException {
    /** What can run out. Releases add kinds. */
    public enum Resource {
        MEMORY,
        SEND_QUEUE,
        RECEIVE_QUEUE,
        COMMAND_SLOTS,
        GID_TABLE,
        FLOW_GROUP,
        POOL,
        KEYS,
        TAGS,

        CREDIT
    }

    private final Resource resource;
    private final long limit;

    @Internal
    public ExhaustedException(Resource resource, long limit, String message) {
        super(message);
        this.resource = resource;
        this.limit = limit;
    }

    public Resource resource() {
        return resource;
    }

    /** How much of the resource there is in all. */
    public long limit() {
        return limit;
    }
}
