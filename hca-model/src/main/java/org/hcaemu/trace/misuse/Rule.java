package org.hcaemu.trace.misuse;

import java.util.Locale;

/** A kind of mistake. Releases add rules. */
public enum Rule {
    CQ_NOT_INITIALISED("Set every entry's opcode to 0xF (invalid) before the first completion is due."),
    CQ_CONSUMER_AHEAD("Count only the entries that have been polled, from 0."),
    CQ_OVERRUN("Write update_ci after polling, and give the CQ room for all that can be outstanding."),
    CQ_ARM_STALE("Add one to cmd_sn for each completion event that is handled."),
    CQ_NOT_POLLED("After arming, poll again until the CQ is empty."),
    SQ_OVERRUN("Signal a WQE before the ring fills, and reuse WQEBBs only when a CQE has covered them."),
    WQE_CHANGED_IN_FLIGHT("Leave a WQE and its payload alone from its doorbell to its completion."),
    DOORBELL_BEFORE_WQE("Write the WQE, then the doorbell record, then the doorbell, with barriers between them."),
    DOORBELL_MISSING("After the doorbell record, write the WQE's first 8 bytes to the queue's UAR page."),
    DOORBELL_BEFORE_RTS("Bring a QP to RTS before ringing its doorbell."),
    DBREC_NOT_ZEROED("Zero a doorbell record before its queue is first used, and count from 0 after a reset."),
    DBREC_WRONG_WORD("Write the send counter to the record's second dword; the first is the receive counter."),
    BLUEFLAME_MISMATCH("Copy to BlueFlame exactly the WQE that is in the ring."),
    WQE_WRAP_OR_SIZE("Set ds to the WQE's size in units of 16 bytes, and go on at the ring's start at its end."),
    WQE_MALFORMED("Give a WQE an opcode that its queue runs, with the segments and values that the opcode takes."),
    POST_AFTER_ERROR("Check the opcode of every CQE, and after an error reset the QP before posting again."),
    MKEY_VIOLATION("Use a live key of the queue's PD, within its range and its rights."),
    DEVICE_MEMORY_MISSED("Stay within an allocation, store whole dwords, and use an alias only as it was mapped."),

    SIGNATURE_NOT_ARMED(
            "Poll a signature error's CQE before the key's next UMR, and set expected_sigerr_count in that."),
    BYTE_ORDER("Write every field big-endian."),
    BAD_COMMAND_OR_TRANSITION("Send well-formed commands in an order that the states allow; destroy users first."),
    PEER_MISMATCH("Give both ends one path MTU and one kind of address, and each the other's QP number and first PSN."),
    WRONG_LID("Address the LID that the peer's port has once it is active, in the host's byte order for verbs."),
    WRONG_PKEY("Put both QPs in one partition, of which at least one port is a full member."),
    WRONG_DC_KEY("Put the target's access key, big-endian, into the address vector of each WQE for it."),
    MTU_ABOVE_PORT("Take the path MTU from the active MTU of both ports, or raise the ports' MTU."),
    RECEIVE_MISSING_OR_SHORT("Post a receive WQE with room for the longest message before the peer sends."),
    UNMAPPED_WHILE_REGISTERED("Deregister memory before it is freed; a card would go on using the old pages."),
    PAGE_FAULT_UNSERVED("Give each MTT its rights; or take page faults on an EQ, map the pages by UMR, and resume."),
    PAGE_FAULT_OUTLASTS_RETRIES("Set rnr_retry to 7, which is for ever, on a QP whose peer has paged memory."),
    RESET_UNDER_DRIVER("Unload the driver before a PCI reset, or have it bring the adapter up again before all else."),
    FAULT_NEVER_STRIKES("Inject a fault before what it is to strike, and aim it where that will pass.");

    private final String advice;

    Rule(String advice) {
        this.advice = advice;
    }

    /** The rule's name in reports, such as {@code cq-overrun}. */
    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** What a correct driver does, in a sentence. */
    public String advice() {
        return advice;
    }

    @Override
    public String toString() {
        return id();
    }
}
