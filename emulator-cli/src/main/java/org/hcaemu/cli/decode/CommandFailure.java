package org.hcaemu.cli.decode;

import java.util.List;
import java.util.Locale;
import org.hcaemu.cli.report.Advice;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandOut;
import org.hcaemu.prm.command.CommandStatus;

/** What a failed command's status and syndrome mean, or the error of a command that the firmware never judged. */
final class CommandFailure {
    private static final int TIMED_OUT = 110;
    private static final int CANCELLED = 125;

    private CommandFailure() {}

    static String nameOf(long opcode) {
        Enumeration.Value named = CommandOpcode.enumeration().find(opcode);
        return named == null ? "command " + Decoded.hex(opcode) : named.name() + " (" + Decoded.hex(opcode) + ")";
    }

    /** Finds the opcode behind the words of a DEVX call, such as obj_create and QP, or "SQ modify". */
    static boolean complete(Facts facts) {
        String object = facts.words("object").replaceFirst(" \\w+=.*", "").replace('_', ' ');
        String verb = facts.words("call").substring(facts.words("call").lastIndexOf('_') + 1);
        if (object.matches("(0x)?\\d\\p{XDigit}{2}")) {
            facts.put("opcode", Long.parseLong(object.replace("0x", ""), 16));
        }
        String reversed = object.replaceFirst("(\\w+) (\\w+)", "$2 $1");
        for (String words : List.of(verb + " " + object, object, reversed)) {
            Enumeration.Value named =
                    CommandOpcode.enumeration().find(words.replace(' ', '_').toUpperCase(Locale.ROOT));
            long opcode = named == null ? Names.of("command").number(words) : named.number();
            if (opcode != Facts.NOT_GIVEN && !facts.has("opcode")) {
                facts.put("opcode", opcode);
            }
        }
        return true;
    }

    static void explainWords(Facts facts, Decoded decoded) {
        if (facts.get("status") > 0 || facts.get("syndrome") > 0) {
            explain(facts, decoded);
        } else {
            explainUnjudged(facts, decoded);
        }
        decoded.show(CommandIn.layout(), facts).show(CommandOut.layout(), facts);
    }

    /** Explains a command that the firmware refused. */
    static void explain(Facts facts, Decoded decoded) {
        long status = facts.get("status");
        String syndrome = "syndrome " + Decoded.hex(facts.get("syndrome"));
        String codes = status > 0
                ? "status " + Decoded.hex(status) + ", " + CommandStatus.nameOf(status) + ", and " + syndrome
                : syndrome;
        // A syndrome names the very check, so its cause overrules what the status usually means.
        boolean statusTells =
                status > 0 && Advice.on("command " + syndrome).causes().isEmpty();
        decoded.say("The firmware refused " + subject(facts) + " with " + codes
                + (status > 0 ? "." : "; the status is not printed.")
                + (statusTells ? " " + Decoded.meaning(CommandStatus.enumeration(), status) : ""));
        decoded.advise(Advice.all().containsKey("command " + syndrome) ? "command " + syndrome : "command syndrome");
        if (statusTells) {
            decoded.advise("command status " + Decoded.hex(status));
        } else if (status <= 0) {
            decoded.advise("command without status");
        }
        decoded.fails(
                FailureKind.FAILED_COMMAND,
                facts,
                subject(facts) + " refused with " + codes,
                status == CommandStatus.BAD_OP_ERR ? Failure.Role.SYMPTOM : Failure.Role.CAUSE);
    }

    private static void explainUnjudged(Facts facts, Decoded decoded) {
        long errno = facts.get("errno");
        List<String> words = Names.of("errno").namesOf(errno);
        String outcome = errno <= 0 ? " failed" : " failed: " + (words.isEmpty() ? "errno " + errno : words.get(0));
        String advice = "command without syndrome";
        Failure.Role role = Failure.Role.CAUSE;
        if (facts.has("recovered")) {
            outcome = " was answered, but its interrupt never came";
            advice = "command recovered";
            role = Failure.Role.SYMPTOM;
        } else if (errno == TIMED_OUT) {
            outcome = " timed out";
            advice = "command timeout";
            role = Failure.Role.SYMPTOM;
        } else if (errno == CANCELLED) {
            outcome = " was cancelled";
            advice = "command cancelled";
            role = Failure.Role.CONSEQUENCE;
        }
        String what = subject(facts) + outcome;
        decoded.say((facts.has("opcode") ? "" : "The ") + what.replaceFirst("^the ", "") + ".")
                .advise(advice)
                .advise("command errno " + errno)
                .fails(FailureKind.FAILED_COMMAND, facts, what, role);
    }

    private static String subject(Facts facts) {
        if (facts.has("opcode")) {
            return nameOf(facts.get("opcode"));
        }
        String object = facts.words("object");
        if (facts.words("call").isEmpty()) {
            return "the DEVX command" + (object.isEmpty() ? "" : " \"" + object + "\"");
        }
        return "the call mlx5dv_devx_" + facts.words("call") + "(" + object + ")";
    }
}
