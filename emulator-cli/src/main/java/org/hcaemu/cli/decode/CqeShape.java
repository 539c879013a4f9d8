package org.hcaemu.cli.decode;

import java.util.Arrays;
import org.hcaemu.bus.Signatures;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.cq.Cqe;
import org.hcaemu.prm.cq.CqeFormat;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;
import org.hcaemu.prm.cq.InlineCqe;
import org.hcaemu.prm.cq.SignatureErrorCqe;
import org.hcaemu.prm.cq.VendorSyndrome;
import org.hcaemu.prm.mkey.SignatureSyndrome;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.jspecify.annotations.Nullable;

/** Completion queue entries. */
final class CqeShape implements Shape {
    /** DPDK writes this into a CQE before it prints it, from the second byte on. */
    private static final String DPDK_MARK = "007365656e";

    private static final int ROW = 16;

    @Override
    public String name() {
        return "CQE";
    }

    @Override
    public Fit fit(Bytes start, @Nullable Announcement announcement) {
        if (start.length() < Cqe.SIZE) {
            return Fit.NONE;
        }
        Fit fit = fitOf(start.slice(0, Cqe.SIZE), announcement);
        // Half of all bytes are a CQE's opcode, so a fit that rests on that needs the reserved dword to be clear too.
        boolean reservedClear = start.buffer().getInt(Cqe.IMMEDIATE_OFFSET + Integer.BYTES) == 0;
        return fit == Fit.POSSIBLE && announcement == null && !reservedClear ? Fit.NONE : fit;
    }

    private static Fit fitOf(Bytes bytes, @Nullable Announcement announcement) {
        Cqe cqe = new Cqe().wrap(bytes.buffer(), 0);
        if (isError(cqe.opcode())) {
            for (int end = ROW; end < Cqe.SIZE; end += ROW) {
                if (endsLikeError(bytes.slice(0, end))) {
                    return Fit.NONE; // it holds the last row of another CQE
                }
            }
            int vendor = new ErrorCqe().wrap(bytes.buffer(), 0).vendorErrSynd();
            Fit plausible = VendorSyndrome.enumeration().find(vendor) == null ? Fit.LIKELY : Fit.CERTAIN;
            return isPlausibleError(bytes) ? plausible : Fit.POSSIBLE;
        }
        boolean otherAnnounced = announcement != null
                && (announcement.kind() != Announcement.Kind.CQE
                        || announcement.text().contains("error"));
        return otherAnnounced || CqeOpcode.enumeration().find(cqe.opcode()) == null
                ? Fit.NONE
                : fitOfSuccess(cqe, bytes);
    }

    private static Fit fitOfSuccess(Cqe cqe, Bytes bytes) {
        if (cqe.opcode() == CqeOpcode.INVALID || cqe.opcode() == CqeOpcode.RESIZE_CQ) {
            return isZero(bytes, Cqe.SIZE - 2) ? Fit.CERTAIN : Fit.POSSIBLE;
        }
        if (cqe.opcode() == CqeOpcode.SIG_ERR) {
            return fitOfSignatureError(bytes);
        }
        boolean request = cqe.opcode() == CqeOpcode.REQ;
        if (request && (cqe.qpn() == 0 || WqeOpcode.enumeration().find(cqe.sWqeOpcode()) == null)) {
            return Fit.NONE;
        }
        boolean quietStart = isZero(bytes, request ? InlineCqe.INLINE_DATA_COUNT : ROW);
        boolean sane = cqe.qpn() != 0 && cqe.lroNumSeg() == 0 && cqe.byteCnt() <= Integer.MAX_VALUE;
        return quietStart && sane && cqe.cqeFormat() == CqeFormat.NO_INLINE_DATA ? Fit.LIKELY : Fit.POSSIBLE;
    }

    private static Fit fitOfSignatureError(Bytes bytes) {
        int syndrome = new SignatureErrorCqe().wrap(bytes.buffer(), 0).syndrome();
        return isZero(bytes, ROW) && SignatureSyndrome.enumeration().find(syndrome) != null
                ? Fit.CERTAIN
                : Fit.POSSIBLE;
    }

    private static boolean isError(int opcode) {
        return opcode == CqeOpcode.REQ_ERR || opcode == CqeOpcode.RESP_ERR;
    }

    /** Judges the last row alone, and for a requester the zeros that real adapters leave where its length would be. */
    private static boolean isPlausibleError(Bytes bytes) {
        ErrorCqe error = new ErrorCqe().wrap(bytes.buffer(), 0);
        Cqe cqe = new Cqe().wrap(bytes.buffer(), 0);
        boolean opcodeFits = error.opcode() == CqeOpcode.RESP_ERR
                ? error.sWqeOpcode() == 0
                : cqe.byteCnt() == 0 && cqe.immediate() == 0;
        return isError(error.opcode())
                && opcodeFits
                && error.cqeFormat() == CqeFormat.NO_INLINE_DATA
                && CqeSyndrome.enumeration().find(error.syndrome()) != null;
    }

    /** Whether the bytes end as an error CQE does. */
    static boolean endsLikeError(Bytes bytes) {
        if (bytes.length() < ROW) {
            return false;
        }
        byte[] entry = new byte[Cqe.SIZE];
        bytes.buffer().getBytes(bytes.length() - ROW, entry, Cqe.SIZE - ROW, ROW);
        for (WordOrder order : WordOrder.candidates(HexRow.DWORD)) {
            Bytes restored = order.restore(Bytes.copyOf(entry));
            ErrorCqe error = new ErrorCqe().wrap(restored.buffer(), 0);
            boolean usual = VendorSyndrome.enumeration().find(error.vendorErrSynd()) != null
                    && WqeOpcode.enumeration().find(error.sWqeOpcode()) != null;
            if (isPlausibleError(restored)
                    && (usual || new Cqe().wrap(restored.buffer(), 0).timestamp() >>> Integer.SIZE == 0)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the bytes start as nearly every error CQE does. */
    static boolean startsLikeError(Bytes bytes) {
        return isZero(bytes, ROW) || bytes.toString().startsWith(DPDK_MARK);
    }

    private static boolean isZero(Bytes bytes, int length) {
        return Arrays.equals(bytes.slice(0, length).toArray(), new byte[length]);
    }

    @Override
    public int needs(Bytes start, @Nullable Announcement announcement) {
        return Cqe.SIZE;
    }

    @Override
    public Decoded decode(Bytes bytes, @Nullable Announcement announcement) {
        Cqe cqe = new Cqe().wrap(bytes.buffer(), 0);
        Decoded decoded = new Decoded("cqe", bytes);
        Structure structure = Cqe.layout();
        if (isError(cqe.opcode())) {
            structure = ErrorCqe.layout();
            explainError(new ErrorCqe().wrap(bytes.buffer(), 0), announcement, decoded);
        } else if (cqe.opcode() == CqeOpcode.SIG_ERR) {
            structure = SignatureErrorCqe.layout();
            SignatureError.explain(new SignatureErrorCqe().wrap(bytes.buffer(), 0), decoded);
        } else {
            structure = cqe.cqeFormat() == CqeFormat.INLINE_32 ? InlineCqe.layout() : structure;
            decoded.say(describeSuccess(cqe));
        }
        remarkOnSignature(bytes, announcement == null ? -1 : announcement.number("\\bci"), decoded);
        return decoded.show("", new Event.Part(structure, bytes));
    }

    private static String describeSuccess(Cqe cqe) {
        String meaning = Decoded.meaning(CqeOpcode.enumeration(), cqe.opcode());
        String owner = " Its owner bit is " + cqe.owner() + ", so it is software's on "
                + (cqe.owner() == 0 ? "the first, third" : "the second, fourth") + " and so on pass round the ring.";
        String queue = " on QP " + Decoded.hex(cqe.qpn());
        if (cqe.opcode() == CqeOpcode.INVALID || CqeOpcode.enumeration().find(cqe.opcode()) == null) {
            return "CQE opcode " + CqeOpcode.nameOf(cqe.opcode()) + ". " + meaning;
        }
        if (cqe.cqeFormat() == CqeFormat.COMPRESSED) {
            return "The title of " + cqe.byteCnt() + " compressed completions, whose mini CQEs follow it." + owner;
        }
        return switch (cqe.opcode()) {
            case CqeOpcode.REQ ->
                "Success: the " + WqeOpcode.nameOf(cqe.sWqeOpcode()) + " with counter " + cqe.wqeCounter() + queue
                        + " completed, and so did all WQEs before it." + owner;
            case CqeOpcode.RESIZE_CQ -> meaning + owner;
            default ->
                "Success: " + cqe.byteCnt() + " bytes for receive WQE " + cqe.wqeCounter() + queue + ". " + meaning
                        + owner;
        };
    }

    private static void explainError(ErrorCqe error, @Nullable Announcement announcement, Decoded decoded) {
        Facts facts = new Facts()
                .put("opcode", error.opcode())
                .put("syndrome", error.syndrome())
                .put("vendor_err_synd", error.vendorErrSynd())
                .put("hw_error_syndrome", error.hwErrorSyndrome())
                .put("s_wqe_opcode", error.sWqeOpcode())
                .put("qpn", error.qpn())
                .put("wqe_counter", error.wqeCounter());
        long queue = announcement == null ? -1 : announcement.number("\\bs?qn");
        if (queue >= 0) {
            facts.put("qpn", queue).put("transport", "ethernet");
        }
        CompletionError.complete(facts);
        CompletionError.explain(announcement == null ? facts : facts.from(announcement.text()), decoded);
    }

    private static void remarkOnSignature(Bytes bytes, long index, Decoded decoded) {
        if (bytes.toString().startsWith(DPDK_MARK)) {
            decoded.say("DPDK wrote \"seen\" into bytes 1 to 4 before it printed the entry; the adapter did not.");
        } else if (index >= 0
                && (Signatures.xor(bytes.buffer(), 0, Cqe.SIZE) ^ Signatures.xor(index)) == Signatures.VALID) {
            decoded.say("The signature is right for entry " + index + " of its CQ.");
        }
    }
}
