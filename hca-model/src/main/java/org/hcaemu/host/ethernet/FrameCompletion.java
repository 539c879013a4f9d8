package org.hcaemu.host.ethernet;

import java.util.Arrays;
import org.agrona.ExpandableArrayBuffer;
import org.hcaemu.host.HostException;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;

/** The completion of a sent WQE or of a received frame. It stays valid, unless it is given to a queue to fill again. */
public final class FrameCompletion {
    private final Cqe cqe = new Cqe().allocate();
    private final ExpandableArrayBuffer frame = new ExpandableArrayBuffer(0);
    private int length;
    private boolean compressed;

    /** An empty one, for {@link RawQueue#poll(FrameCompletion)} and {@link RawQueue#await(FrameCompletion)} to fill. */
    public FrameCompletion() {}

    /** Starts again, with this CQE and no frame. */
    void reset(Cqe source, boolean wasCompressed) {
        cqe.copy(source);
        length = 0;
        compressed = wasCompressed;
    }

    void readFrame(HostBuffer from, long offset, int bytes) {
        frame.checkLimit(bytes);
        from.get(offset, frame, 0, bytes);
        length = bytes;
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
        return Arrays.copyOf(frame.byteArray(), length);
    }

    /** The length of the received frame; 0 for a send or an error. */
    public int length() {
        return length;
    }

    /** Copies the received frame to the start of an array, and returns its length. */
    public int copyTo(byte[] array) {
        if (array.length < length) {
            throw new IllegalArgumentException(
                    "a frame of " + length + " bytes does not fit an array of " + array.length);
        }
        frame.getBytes(0, array, 0, length);
        return length;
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
