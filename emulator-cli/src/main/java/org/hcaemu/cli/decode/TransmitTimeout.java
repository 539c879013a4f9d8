package org.hcaemu.cli.decode;

import java.util.Locale;

/** What it means when the network stack's watchdog finds that an Ethernet send queue has stopped. */
final class TransmitTimeout {
    private TransmitTimeout() {}

    static void explain(Facts facts, Decoded decoded) {
        String queue = facts.has("queue") ? "Transmit queue " + facts.get("queue") : "A transmit queue";
        decoded.say(queue + " timed out" + (facts.has("sqn") ? ": " + backlog(facts) : "") + ".");
        if (facts.get("recovered") > 0) {
            decoded.say("The driver then found " + facts.get("recovered") + " events waiting on EQ "
                            + Decoded.hex(facts.get("eqn")) + ": the adapter had done its part.")
                    .advise("tx timeout lost interrupt");
        } else {
            decoded.advise("tx timeout");
        }
        if (facts.has("irq")) {
            decoded.checks.add("See whether IRQ " + facts.get("irq") + ", that of EQ " + Decoded.hex(facts.get("eqn"))
                    + ", advances in /proc/interrupts, and what its CPU is doing.");
        }
        decoded.fails(FailureKind.TX_TIMEOUT, facts, "TX timeout", Failure.Role.SYMPTOM);
    }

    private static String backlog(Facts facts) {
        int outstanding = Short.toUnsignedInt((short) (facts.get("producer") - facts.get("consumer")));
        String time = facts.has("microseconds")
                ? String.format(Locale.ROOT, " for %.1f s", facts.get("microseconds") / 1e6)
                : "";
        return "SQ " + Decoded.hex(facts.get("sqn")) + " has had " + outstanding + " WQEBBs outstanding" + time
                + ", which complete on CQ " + Decoded.hex(facts.get("cqn"));
    }
}
