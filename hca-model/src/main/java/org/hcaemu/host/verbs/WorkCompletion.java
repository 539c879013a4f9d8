package org.hcaemu.host.verbs;

import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.Cqe128;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.wqe.TagCompletion;
import org.hcaemu.prm.wqe.TagCqe;
import org.hcaemu.prm.wqe.WqeOpcode;

/** A polled CQE. It keeps its value, unless its holder hands it to a CQ to be filled again. */
public final class WorkCompletion {
    /** What completed. */
    public enum Kind {
        SEND,
        RDMA_WRITE,
        RDMA_READ,
        COMPARE_AND_SWAP,
        FETCH_AND_ADD,
        /** A fast registration, a bind or a local invalidation. */
        UMR,
        NOP,
        MEMCPY,
        /** A WQE that was written by hand, with another opcode. */
        OTHER,
        RECEIVE,
        /** A receive that the peer's RDMA WRITE with immediate took. */
        RECEIVE_RDMA_WRITE,
        /** A message has matched a tag, and a further completion will tell of its data. */
        TAG_MATCH,
        /** A tag's buffer holds its message. */
        TAG_RECEIVE,
        /** A message that matched no tag is in a receive, with its header. */
        TAG_UNEXPECTED,
        /** A rendezvous has matched a tag, whose buffer holds its request, for software to finish. */
        TAG_INCOMPLETE,
        /** A message has matched a tag, and then its QP has failed. */
        TAG_CANCELLED,
        TAG_REMOVED
    }

    private final byte[] bytes = new byte[Cqe128.SIZE];
    private final UnsafeBuffer entry = new UnsafeBuffer(bytes, 0, Cqe.SIZE);
    private final Cqe cqe = new Cqe().wrap(entry, 0);
    private final ErrorCqe error = new ErrorCqe().wrap(entry, 0);
    private String cause = "";
    private long id;
    private long tag;
    private int index;

    /** What the driver makes of a CQE that is no error. */
    private CompletionStatus verdict = CompletionStatus.SUCCESS;

    /** A completion for {@link CompletionSource#poll(WorkCompletion)} to fill. Until then it has failed. */
    public WorkCompletion() {
        error.opcode(CqeOpcode.REQ_ERR);
    }

    /** The id that the request was posted with. */
    public long id() {
        return id;
    }

    public CompletionStatus status() {
        return isErrorCqe() ? CompletionStatus.of(error.syndrome()) : verdict;
    }

    public boolean succeeded() {
        return !isErrorCqe() && verdict == CompletionStatus.SUCCESS;
    }

    /**
     * Returns this completion if it is a success.
     *
     * @throws CompletionException if it is not
     */
    public WorkCompletion check() {
        if (!succeeded()) {
            throw new CompletionException(this);
        }
        return this;
    }

    /** Which check failed, on this host or its peer. It is empty for a success, and where only a card would know. */
    public String cause() {
        return cause;
    }

    /** The vendor's finer code of an error, or 0. */
    public int vendorSyndrome() {
        return isErrorCqe() ? error.vendorErrSynd() : 0;
    }

    /** Whether it is a receive that completed, and not a WQE of the send queue. */
    public boolean isReceive() {
        return !isRequester(cqe);
    }

    public Kind kind() {
        if (isReceive()) {
            return cqe.opcode() == CqeOpcode.RESP_WR_IMM ? Kind.RECEIVE_RDMA_WRITE : kindOfReceive();
        }
        return switch (cqe.sWqeOpcode()) {
            case WqeOpcode.SEND, WqeOpcode.SEND_IMM, WqeOpcode.SEND_INVAL -> Kind.SEND;
            case WqeOpcode.RDMA_WRITE, WqeOpcode.RDMA_WRITE_IMM -> Kind.RDMA_WRITE;
            case WqeOpcode.RDMA_READ -> Kind.RDMA_READ;
            case WqeOpcode.ATOMIC_CS, WqeOpcode.ATOMIC_MASKED_CS -> Kind.COMPARE_AND_SWAP;
            case WqeOpcode.ATOMIC_FA, WqeOpcode.ATOMIC_MASKED_FA -> Kind.FETCH_AND_ADD;
            case WqeOpcode.UMR, WqeOpcode.SET_PSV -> Kind.UMR;
            case WqeOpcode.NOP -> Kind.NOP;
            case WqeOpcode.MMO -> Kind.MEMCPY;
            default -> Kind.OTHER;
        };
    }

    private Kind kindOfReceive() {
        return switch (new TagCqe().wrap(entry, cqe.offset()).appOp()) {
            case TagCompletion.CONSUMED -> Kind.TAG_MATCH;
            case TagCompletion.CONSUMED_MSG, TagCompletion.EXPECTED -> Kind.TAG_RECEIVE;
            case TagCompletion.UNEXPECTED -> Kind.TAG_UNEXPECTED;
            case TagCompletion.CONSUMED_MSG_SW_RDNV -> Kind.TAG_INCOMPLETE;
            case TagCompletion.MSG_COMPLETION_CANCELED -> Kind.TAG_CANCELLED;
            case TagCompletion.REMOVE -> Kind.TAG_REMOVED;
            default -> Kind.RECEIVE;
        };
    }

    /** That of the message which has matched a tag of a {@link TagQueue}, and else 0. */
    public long tag() {
        return tag;
    }

    /** On InfiniBand, the port that a message came from. */
    public int sourceLid() {
        return cqe.slid();
    }

    public int qpNumber() {
        return cqe.qpn();
    }

    /** The bytes that were received or read. A datagram's include the 40 that are kept for its network header. */
    public long length() {
        return cqe.byteCnt();
    }

    public boolean hasImmediate() {
        return cqe.opcode() == CqeOpcode.RESP_SEND_IMM || cqe.opcode() == CqeOpcode.RESP_WR_IMM;
    }

    public int immediate() {
        return hasImmediate() ? cqe.immediate() : 0;
    }

    public boolean hasInvalidatedKey() {
        return cqe.opcode() == CqeOpcode.RESP_SEND_INV;
    }

    public int invalidatedKey() {
        return hasInvalidatedKey() ? cqe.invalRkey() : 0;
    }

    /** The QP that sent a datagram. */
    public int sourceQp() {
        return cqe.rqpn();
    }

    public boolean solicited() {
        return cqe.solicited();
    }

    /** The user index of the QP, or the number of an XRC SRQ. */
    public int userIndex() {
        return cqe.userIndex();
    }

    /** The adapter's internal timer when it made the CQE, in cycles of {@code device_frequency_khz}. */
    public long timestamp() {
        return cqe.timestamp();
    }

    /** The CQE as the device wrote it. Its buffer is the whole entry. */
    public Cqe cqe() {
        return cqe;
    }

    /** How many CQEs were polled before this one. */
    public int index() {
        return index;
    }

    /** A completion that stays as it is when this one is filled again. */
    public WorkCompletion copy() {
        WorkCompletion copy = new WorkCompletion();
        copy.fill(cqe, index);
        copy.id = id;
        copy.tag = tag;
        copy.cause = cause;
        copy.verdict = verdict;
        return copy;
    }

    @Override
    public String toString() {
        String detail =
                succeeded() ? length() + " bytes" : "vendor syndrome 0x" + Integer.toHexString(vendorSyndrome());
        return "%s %d on QP 0x%x: %s, %s".formatted(kind(), id, qpNumber(), status(), detail)
                + (cause.isEmpty() ? "" : ": " + cause);
    }

    static boolean isRequester(Cqe cqe) {
        int opcode = cqe.opcode();
        return opcode == CqeOpcode.REQ || opcode == CqeOpcode.REQ_ERR;
    }

    void fill(Cqe from, int newIndex) {
        int size = from.buffer().capacity();
        if (size != entry.capacity()) {
            entry.wrap(bytes, 0, size);
            cqe.wrap(entry, from.offset());
            error.wrap(entry, from.offset());
        }
        from.buffer().getBytes(0, bytes, 0, size);
        cause = "";
        index = newIndex;
        id = 0;
        tag = 0;
        verdict = CompletionStatus.SUCCESS;
    }

    void id(long requestId) {
        id = requestId;
    }

    void tag(long matched) {
        tag = matched;
    }

    /** The CQE held the message, and the WQE's keys did not take it. */
    void failLocally() {
        fail(
                CompletionStatus.LOCAL_PROT_ERR,
                "the message came in the CQE, and the WQE's keys do not allow it to be written where the WQE says");
    }

    void fail(CompletionStatus status, String why) {
        verdict = status;
        cause = why;
    }

    void cause(String text) {
        cause = text;
    }

    boolean isErrorCqe() {
        int opcode = cqe.opcode();
        return opcode == CqeOpcode.REQ_ERR || opcode == CqeOpcode.RESP_ERR;
    }
}
