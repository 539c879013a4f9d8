package org.hcaemu.cli.decode;

import java.util.List;
import org.hcaemu.prm.cq.SignatureErrorCqe;
import org.hcaemu.prm.mkey.SignatureSyndrome;

/** What it means when a block does not match its protection information (T10-DIF). */
final class SignatureError {
    private SignatureError() {}

    /** Reads the CQE as Linux does, and so takes a field for T10-DIF. A CRC's error is one of the guard. */
    static void explain(SignatureErrorCqe cqe, Decoded decoded) {
        Facts facts =
                new Facts().put("mkey", Integer.toUnsignedLong(cqe.mkey())).put("err_offset", cqe.errOffset());
        if ((cqe.syndrome() & SignatureSyndrome.GUARD) != 0) {
            facts.put("err_type", 0)
                    .put("expected", cqe.expectedTransSig() >>> Short.SIZE)
                    .put("actual", cqe.actualTransSig() >>> Short.SIZE);
        } else if ((cqe.syndrome() & SignatureSyndrome.REFTAG) != 0) {
            facts.put("err_type", 1)
                    .put("expected", Integer.toUnsignedLong(cqe.expectedReftag()))
                    .put("actual", Integer.toUnsignedLong(cqe.actualReftag()));
        } else if ((cqe.syndrome() & SignatureSyndrome.APPTAG) != 0) {
            facts.put("err_type", 2)
                    .put("expected", (char) cqe.expectedTransSig())
                    .put("actual", (char) cqe.actualTransSig());
        } else {
            decoded.say("The syndrome names no part of the field.")
                    .advise("signature")
                    .fails(FailureKind.SIGNATURE_ERROR, facts, "signature error (T10-DIF)", Failure.Role.CAUSE);
            return;
        }
        explain(facts, decoded);
        decoded.advise("cqe signature error");
    }

    static void explain(Facts facts, Decoded decoded) {
        long type = facts.get("err_type");
        List<String> names = Names.of("protection").namesOf(type);
        String part = names.isEmpty() ? "protection field" : names.get(0);
        decoded.say("A block has a bad " + part + " (type " + type + ")"
                        + (facts.has("mkey") ? " through key " + Decoded.hex(facts.get("mkey")) : "")
                        + (facts.has("err_offset") ? " at offset " + Decoded.hex(facts.get("err_offset")) : "")
                        + (facts.has("sector") ? " in sector " + Decoded.hex(facts.get("sector")) : "")
                        + ": " + Decoded.hex(facts.get("expected")) + " expected, "
                        + Decoded.hex(facts.get("actual")) + " found.")
                .advise("signature")
                .advise("signature " + part)
                .fails(FailureKind.SIGNATURE_ERROR, facts, "bad " + part + " (T10-DIF)", Failure.Role.CAUSE);
    }
}
