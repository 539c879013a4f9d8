package org.hcaemu.trace;

import java.util.List;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.Cqe128;
import org.hcaemu.prm.cq.CqeFormat;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.cq.InlineCqe;
import org.hcaemu.prm.cq.SignatureErrorCqe;
import org.hcaemu.prm.mkey.SignatureSyndrome;
import org.hcaemu.prm.wqe.TagCompletion;
import org.hcaemu.prm.wqe.TagCqe;

/**
 * The device is about to write a CQE; memory still holds the entry's old bytes.
 *
 * @param counter the CQE's number in its CQ, in 24 bits
 * @param index its place in the ring
 * @param entry 64 bytes, or 128 if the first half of a larger entry is written too
 */
public record CqeWritten(int cqn, int counter, int index, Bytes entry) implements Event {
    @Override
    public Topic topic() {
        return Topic.CQE;
    }

    /** The CQE proper. */
    public Cqe cqe() {
        return new Cqe().wrap(entry.buffer(), entry.length() - Cqe.SIZE);
    }

    private boolean failed() {
        int opcode = cqe().opcode();
        return opcode == CqeOpcode.REQ_ERR || opcode == CqeOpcode.RESP_ERR;
    }

    private boolean isOfTags() {
        Cqe cqe = cqe();
        TagCqe tags = new TagCqe().wrap(cqe.buffer(), cqe.offset());
        return !failed() && tags.app() == 1 && TagCompletion.enumeration().find(tags.appOp()) != null;
    }

    @Override
    public Severity severity() {
        return failed() || cqe().opcode() == CqeOpcode.SIG_ERR ? Severity.ERROR : Severity.NORMAL;
    }

    @Override
    public String summary() {
        Cqe cqe = cqe();
        String head = "CQE " + QueueKind.CQ.label(cqn) + " [" + index + "] owner=" + cqe.owner() + " "
                + CqeOpcode.nameOf(cqe.opcode());
        if (cqe.opcode() == CqeOpcode.RESIZE_CQ) {
            return head;
        }
        if (cqe.opcode() == CqeOpcode.SIG_ERR) {
            SignatureErrorCqe error = new SignatureErrorCqe().wrap(cqe.buffer(), cqe.offset());
            return head + " qpn=0x" + Integer.toHexString(cqe.qpn()) + " mkey=0x" + Integer.toHexString(error.mkey())
                    + " " + SignatureSyndrome.nameOf(error.syndrome()) + " err_offset=" + error.errOffset();
        }
        if (cqe.cqeFormat() == CqeFormat.COMPRESSED) {
            return head + ", title of " + cqe.byteCnt() + " mini CQEs";
        }
        String wqe = head + " qpn=0x" + Integer.toHexString(cqe.qpn()) + " wqe_counter=" + cqe.wqeCounter();
        if (failed()) {
            ErrorCqe error = new ErrorCqe().wrap(cqe.buffer(), cqe.offset());
            return wqe + " " + CqeSyndrome.nameOf(error.syndrome()) + " (vendor 0x"
                    + Integer.toHexString(error.vendorErrSynd()) + ")";
        }
        if (isOfTags()) {
            TagCqe tags = new TagCqe().wrap(cqe.buffer(), cqe.offset());
            return wqe + " byte_cnt=" + cqe.byteCnt() + " " + TagCompletion.nameOf(tags.appOp()) + " app_info="
                    + tags.appInfo();
        }
        String inline = cqe.cqeFormat() == CqeFormat.NO_INLINE_DATA ? "" : " " + CqeFormat.nameOf(cqe.cqeFormat());
        return wqe + " byte_cnt=" + cqe.byteCnt() + inline;
    }

    @Override
    public List<Part> parts() {
        if (entry.length() > Cqe.SIZE) {
            return List.of(new Part(Cqe128.layout(), entry));
        }
        if (cqe().cqeFormat() == CqeFormat.INLINE_32) {
            return List.of(new Part(InlineCqe.layout(), entry));
        }
        if (cqe().opcode() == CqeOpcode.SIG_ERR) {
            return List.of(new Part(SignatureErrorCqe.layout(), entry));
        }
        return List.of(new Part(failed() ? ErrorCqe.layout() : isOfTags() ? TagCqe.layout() : Cqe.layout(), entry));
    }
}
