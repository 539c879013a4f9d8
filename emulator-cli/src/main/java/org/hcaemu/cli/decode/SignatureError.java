package org.hcaemu.cli.decode;

import java.util.List;

/** What it means when a block does not match its protection information (T10-DIF). */
final class SignatureError {
    private SignatureError() {}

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
