package org.hcaemu.cli.decode;

import java.nio.ByteOrder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.cli.report.Advice;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.cq.ErrorCqe;

/** What a failed completion's status and syndromes mean. */
final class CompletionError {
    private static final int GENERAL_ERROR = 21;
    private static final String VENDOR = "vendor_err_synd";

    /** A vendor error that does not fit a CQE's byte. */
    private static final String FOREIGN = "foreign vendor error";

    /** The verbs' status that Linux and rdma-core report for a syndrome. */
    private static final Map<Integer, Integer> STATUSES = Map.ofEntries(
            Map.entry(CqeSyndrome.LOCAL_LENGTH_ERR, 1),
            Map.entry(CqeSyndrome.LOCAL_QP_OP_ERR, 2),
            Map.entry(CqeSyndrome.LOCAL_PROT_ERR, 4),
            Map.entry(CqeSyndrome.WR_FLUSH_ERR, 5),
            Map.entry(CqeSyndrome.MW_BIND_ERR, 6),
            Map.entry(CqeSyndrome.BAD_RESP_ERR, 7),
            Map.entry(CqeSyndrome.LOCAL_ACCESS_ERR, 8),
            Map.entry(CqeSyndrome.REMOTE_INVAL_REQ_ERR, 9),
            Map.entry(CqeSyndrome.REMOTE_ACCESS_ERR, 10),
            Map.entry(CqeSyndrome.REMOTE_OP_ERR, 11),
            Map.entry(CqeSyndrome.TRANSPORT_RETRY_EXC_ERR, 12),
            Map.entry(CqeSyndrome.RNR_RETRY_EXC_ERR, 13),
            Map.entry(CqeSyndrome.REMOTE_ABORTED_ERR, 16));

    private CompletionError() {}

    /** Derives the status from the syndrome or the other way round, and returns whether they are an error's. */
    static boolean complete(Facts facts) {
        if (facts.has("s_wqe_opcode_qpn")) {
            UnsafeBuffer entry = new UnsafeBuffer(new byte[ErrorCqe.SIZE]);
            entry.putInt(ErrorCqe.QPN_OFFSET, (int) facts.remove("s_wqe_opcode_qpn"), ByteOrder.BIG_ENDIAN);
            ErrorCqe error = new ErrorCqe().wrap(entry, 0);
            facts.put("s_wqe_opcode", error.sWqeOpcode()).put("qpn", error.qpn());
        }
        long syndrome = facts.get("syndrome");
        if (facts.has("syndrome")) {
            facts.put("status", STATUSES.getOrDefault((int) syndrome, GENERAL_ERROR));
        }
        if (syndrome > 0xff || syndrome == 0) {
            return false;
        }
        STATUSES.forEach((known, status) -> {
            if (status == facts.get("status")) {
                facts.put("syndrome", known);
            }
        });
        boolean hasVendor = facts.has(VENDOR);
        settleVendor(facts);
        return !Names.of("status").namesOf(facts.get("status")).isEmpty() || (hasVendor && facts.get("status") != 0);
    }

    /** Sets aside what can't be mlx5's, and reads bare digits as hex if only that makes a known code. */
    private static void settleVendor(Facts facts) {
        String digits = facts.words(Facts.BARE_DIGITS);
        if (facts.has(VENDOR) && Long.compareUnsigned(facts.get(VENDOR), 0xff) > 0) {
            facts.put(FOREIGN, Decoded.hex(facts.remove(VENDOR)));
        } else if (!digits.isEmpty()
                && !isKnown(facts, facts.get(VENDOR))
                && isKnown(facts, Long.parseLong(digits, 16))) {
            facts.put(VENDOR, Long.parseLong(digits, 16));
        }
    }

    private static boolean isKnown(Facts facts, long vendor) {
        Advice advice = Advice.on("syndrome " + Decoded.hex(facts.get("syndrome")) + " vendor " + Decoded.hex(vendor));
        return !advice.says().isEmpty() || !advice.causes().isEmpty();
    }

    /** Explains a completion that a log tells of in words, whose codes no CQE's table shows. */
    static void explainWords(Facts facts, Decoded decoded) {
        explain(facts, decoded);
        if (!facts.words("segments").isEmpty()) {
            decoded.say("UCX describes the WQE as: " + facts.words("segments"));
        }
        decoded.show(ErrorCqe.layout(), facts);
    }

    /** Says what happened to the WQE, and adds causes and checks from the most specific to the least. */
    static void explain(Facts facts, Decoded decoded) {
        long syndrome = facts.get("syndrome");
        long status = facts.get("status");
        List<String> names = Names.of("status").namesOf(status);
        boolean known = CqeSyndrome.enumeration().find(syndrome) != null;
        String outcome = outcomeOf(facts, known, names);
        decoded.say(subject(facts) + " failed: " + outcome + ".")
                .say((known ? Decoded.meaning(CqeSyndrome.enumeration(), syndrome) + " " : "")
                        + (names.isEmpty()
                                ? ""
                                : "The verbs report this as status " + status + ", " + names.get(0) + ". ")
                        + codes(facts));
        String general = "syndrome " + Decoded.hex(syndrome);
        String vendor = " vendor " + Decoded.hex(facts.get(VENDOR));
        String hardware = " hardware " + Decoded.hex(facts.get("hw_error_syndrome"));
        decoded.advise(general + vendor + hardware)
                .advise(general + hardware)
                .advise(general + vendor)
                .advise(general)
                .advise(general + (isReceive(facts) ? " receive" : " opcode " + Decoded.hex(facts.get("s_wqe_opcode"))))
                .advise("status " + status);
        boolean vendorTells = facts.has(VENDOR) && syndrome != CqeSyndrome.WR_FLUSH_ERR;
        String label = outcome + (vendorTells ? ", vendor syndrome " + Decoded.hex(facts.get(VENDOR)) : "");
        decoded.fails(FailureKind.FAILED_COMPLETION, facts, label, roleOf(syndrome));
    }

    private static String outcomeOf(Facts facts, boolean knownSyndrome, List<String> names) {
        if (facts.has("syndrome") && !knownSyndrome) {
            return "unknown syndrome " + Decoded.hex(facts.get("syndrome"));
        }
        if (!facts.has("status")) {
            return "a syndrome that the log does not name";
        }
        return names.isEmpty() ? "status " + facts.get("status") + ", which mlx5 never reports" : names.get(1);
    }

    private static Failure.Role roleOf(long syndrome) {
        return switch ((int) syndrome) {
            case CqeSyndrome.WR_FLUSH_ERR -> Failure.Role.CONSEQUENCE;
            case CqeSyndrome.TRANSPORT_RETRY_EXC_ERR, CqeSyndrome.REMOTE_OP_ERR, CqeSyndrome.REMOTE_ABORTED_ERR ->
                Failure.Role.SYMPTOM;
            default -> Failure.Role.CAUSE;
        };
    }

    private static boolean isReceive(Facts facts) {
        return facts.get("opcode") == CqeOpcode.RESP_ERR;
    }

    private static String subject(Facts facts) {
        StringJoiner subject = new StringJoiner(" ").add(facts.has("wqe_counter") ? "The" : "A");
        if (isReceive(facts)) {
            subject.add("receive WQE");
        } else {
            subject.add(facts.has("s_wqe_opcode") ? WqeShape.nameOf((int) facts.get("s_wqe_opcode")) : "work request");
        }
        if (facts.has("wqe_counter")) {
            subject.add("with counter " + facts.get("wqe_counter"));
        }
        if (facts.has("qpn")) {
            subject.add("on " + queue(facts) + " " + Decoded.hex(facts.get("qpn")));
        }
        if (!facts.words("peer").isEmpty()) {
            subject.add("for peer " + facts.words("peer"));
        }
        return subject.toString();
    }

    private static String queue(Facts facts) {
        String transport = facts.words("transport");
        return switch (transport) {
            case "ethernet" -> isReceive(facts) ? "Ethernet receive queue" : "Ethernet queue";
            case "dci" -> "DC initiator";
            case "rc", "uc", "ud" -> transport.toUpperCase(Locale.ROOT) + " QP";
            default -> "QP";
        };
    }

    private static String codes(Facts facts) {
        if (!facts.has(VENDOR) && !facts.words(FOREIGN).isEmpty()) {
            return "The vendor error " + facts.words(FOREIGN) + " is none of mlx5's, which have one byte.";
        }
        if (!facts.has(VENDOR)) {
            return "The log gives no vendor error, which would narrow it down.";
        }
        return "The vendor syndrome is " + bothWays(facts.get(VENDOR))
                + (facts.get("hw_error_syndrome") > 0
                        ? ", and the hardware syndrome " + bothWays(facts.get("hw_error_syndrome"))
                        : "")
                + ".";
    }

    /** NCCL and UCX print these codes in decimal, and the drivers in hex. */
    private static String bothWays(long code) {
        return Decoded.hex(code) + " (" + code + " in decimal)";
    }
}
