package org.hcaemu.device.transport;

import java.util.Objects;
import org.hcaemu.device.memory.DmaTransfer;
import org.hcaemu.device.memory.KeyedMemory;
import org.hcaemu.device.memory.Right;
import org.hcaemu.device.queue.CompletionRing;
import org.hcaemu.device.queue.TagList;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.wqe.RendezvousHeader;
import org.hcaemu.prm.wqe.TagCompletion;
import org.hcaemu.prm.wqe.TagCqe;
import org.hcaemu.prm.wqe.TagHeader;
import org.hcaemu.prm.wqe.TagMessage;
import org.hcaemu.trace.PacketRefused.Reason;
import org.hcaemu.wire.Opcodes;
import org.hcaemu.wire.Packet;
import org.jspecify.annotations.Nullable;

/** Matches one peer's SENDs against the tags of an XRQ. A message that matches goes to its tag's buffer. */
final class TagMatcher {
    /** The longest request for a rendezvous that the device serves itself. */
    private static final int LONGEST_REQUEST = 64;

    private final Qp qp;
    private final TagList list;
    private final DmaTransfer transfer;
    private final TagHeader header = new TagHeader().allocate();
    private final TagHeader arriving = new TagHeader();

    /** The tag whose buffer the current message is filling. */
    private TagList.@Nullable Entry matched;

    private boolean unexpected;
    private boolean counted;

    TagMatcher(Qp qp, TagList list, KeyedMemory memory) {
        this.qp = qp;
        this.list = list;
        transfer = memory.newTransfer().forResponder(qp);
    }

    /** Whether a packet of a SEND is of a message that has matched. The first one decides. */
    boolean matches(Packet packet, boolean starts) {
        if (starts) {
            int kind = packet.payload.capacity() < TagHeader.SIZE
                    ? TagMessage.NO_TAG
                    : arriving.wrap(packet.payload, 0).kind();
            boolean tagged = kind == TagMessage.EAGER || kind == TagMessage.RENDEZVOUS;
            matched = tagged ? list.take(header.copy(arriving).tag()) : null;
            unexpected = tagged && matched == null;
        }
        return matched != null;
    }

    /** Takes a packet that {@link #matches}. */
    Outcome take(Packet packet, boolean starts, boolean ends) {
        TagList.Entry tag = Objects.requireNonNull(matched);
        boolean eager = header.kind() == TagMessage.EAGER;
        if (!eager && starts && ends && fetch(tag, packet)) {
            return Outcome.DONE;
        }
        if (starts) {
            transfer.begin(list.inlet.source().keyUser(), Right.LOCAL_WRITE, tag.key(), tag.address(), tag.length());
        }
        if (starts && eager && !ends) {
            report(CqeOpcode.NO_PACKET, TagCompletion.CONSUMED, tag, packet, 0);
        }
        if (!store(packet, starts && eager ? TagHeader.SIZE : 0, eager)) {
            return Outcome.VIOLATION;
        }
        if (ends) {
            int whole = starts ? TagCompletion.CONSUMED_MSG : TagCompletion.EXPECTED;
            finish(eager ? whole : TagCompletion.CONSUMED_MSG_SW_RDNV, tag, packet);
        }
        return Outcome.DONE;
    }

    private void finish(int completion, TagList.Entry tag, Packet last) {
        int opcode = Opcodes.hasImmediate(last.opcode) ? CqeOpcode.RESP_SEND_IMM : CqeOpcode.RESP_SEND;
        report(opcode, completion, tag, last, transfer.offset());
        matched = null;
    }

    /** Eager data must fit. Of a rendezvous that is left to software, the buffer gets what it has room for. */
    private boolean store(Packet packet, int skipped, boolean eager) {
        int length = packet.payload.capacity() - skipped;
        if (Opcodes.hasInvalidate(packet.opcode)) {
            qp.refuse(packet, Reason.NOT_ENABLED, 0, 0);
            return false;
        }
        if (eager && length > transfer.remaining()) {
            qp.refuse(packet, Reason.RECEIVE_TOO_SHORT, transfer.offset() + length, transfer.pieces.length());
            return false;
        }
        return transfer.write(packet.payload, skipped, (int) Math.min(length, transfer.remaining()))
                == DmaTransfer.End.DONE;
    }

    /** Hands a rendezvous to the QP's requester, if the device can finish it. */
    private boolean fetch(TagList.Entry tag, Packet request) {
        int length = request.payload.capacity();
        Requester requester = qp.requester();
        if (requester == null
                || !list.fetches
                || qp.context.offloadType() == 0
                || length < TagHeader.SIZE + RendezvousHeader.SIZE
                || length > LONGEST_REQUEST) {
            return false;
        }
        RendezvousHeader data = new RendezvousHeader().wrap(request.payload, TagHeader.SIZE);
        long bytes = data.length();
        if (bytes > tag.length() || bytes > qp.service.longestMessage(qp)) {
            return false;
        }
        report(CqeOpcode.NO_PACKET, TagCompletion.CONSUMED, tag, request, 0);
        matched = null;
        requester.offload(Offload.read(data, tag, arrived -> {
            int completion = arrived ? TagCompletion.EXPECTED : TagCompletion.MSG_COMPLETION_CANCELED;
            report(CqeOpcode.RESP_SEND, completion, tag, null, arrived ? bytes : 0);
        }));
        requester.offload(Offload.fin(request.payload));
        return true;
    }

    /** The first packet of a message that has not matched is in a receive WQE. */
    void onUnmatchedStart() {
        counted = unexpected;
        list.countUnexpected(unexpected ? 1 : 0);
    }

    /** Marks the CQE of a receive WQE. */
    void markUnmatched(Cqe cqe, boolean isSend) {
        list.mark(cqe, isSend && unexpected ? TagCompletion.UNEXPECTED : TagCompletion.NO_TAG, 0);
        counted = false;
    }

    /** The current message will not end. Software hears of that for a tag, unless the QP is being reset. */
    void abandon(boolean tells) {
        if (matched != null && tells) {
            report(CqeOpcode.RESP_SEND, TagCompletion.MSG_COMPLETION_CANCELED, matched, null, 0);
        }
        list.countUnexpected(counted ? -1 : 0);
        matched = null;
        counted = false;
    }

    /** Only the CQE that tells of the match has the message's header. */
    private void report(int opcode, int completion, TagList.Entry tag, @Nullable Packet packet, long bytes) {
        CompletionRing cq = list.inlet.cq();
        Cqe cqe = cq.begin(opcode, qp.number(), 0, list.inlet.indexInCqe()).byteCnt(bytes);
        TagCqe marked = list.mark(cqe, completion, tag.index());
        if (packet != null) {
            cqe.immediate(Opcodes.hasImmediate(packet.opcode) ? packet.immediate : 0)
                    .solicited(packet.solicited);
        }
        if (packet != null && completion != TagCompletion.EXPECTED) {
            marked.header().copy(header);
        }
        cq.complete(false);
    }
}
