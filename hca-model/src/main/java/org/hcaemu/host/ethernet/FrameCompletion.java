package org.hcaemu.host.ethernet;

import org.hcaemu.host.HostException;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;

/** The completion of a sent WQE or of a received frame. It stays valid. */
public final class FrameCompletion {
    private final Cqe cqe;
    private final byte[] bytes;
    private final boolean compressed;

    FrameCompletion(Cqe source, byte[] bytes, boolean compressed) {
        cqe = new Cqe().allocate().copy(source);
        this.bytes = bytes;
        this.compressed = compressed;
    }

    static boolean isError(Cqe cqe) {
        return cqe.opcode() == CqeOpcode.REQ_ERR || cqe.opcode() == CqeOpcode.RESP_ERR;
    }

    static int syndromeOf(Cqe cqe) {
        return isError(cqe) ? new ErrorCqe().wrap(cqe.buffer(), cqe.offset()).syndrome() : 0;
    }

    /** The CQE, with a received frame's hash, checksum, header types, VLAN tag and flow tag. */
    public Cqe cqe() {
        return cqe;
    }

    /** A copy of the received frame; empty for a send or an error. */
    public byte[] bytes() {
        return bytes.clone();
    }

    /** Whether it was rebuilt from a title and a mini CQE. The hash or the checksum is then zero. */
    public boolean wasCompressed() {
        return compressed;
    }

    public boolean succeeded() {
        return !isError(cqe);
    }

    /** The {@link CqeSyndrome} of an error, or 0. */
    public int syndrome() {
        return syndromeOf(cqe);
    }

    /**
     * Returns this completion.
     *
     * @throws HostException if it is an error
     */
    public FrameCompletion check() {
        if (!succeeded()) {
            throw new HostException("WQE " + cqe.wqeCounter() + " failed with " + CqeSyndrome.nameOf(syndrome()));
        }
        return this;
    }

    @Override
    public String toString() {
        return succeeded()
                ? cqe.toString()
                : new ErrorCqe().wrap(cqe.buffer(), 0).toString();
    }
}
