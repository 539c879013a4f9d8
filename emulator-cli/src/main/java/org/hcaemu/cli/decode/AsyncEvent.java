package org.hcaemu.cli.decode;

import java.util.List;
import java.util.Map;
import org.hcaemu.cli.report.Advice;
import org.hcaemu.prm.eq.CqErrorSyndrome;
import org.hcaemu.prm.eq.EventType;

/** What an asynchronous event means. */
final class AsyncEvent {
    /** The verbs' event that Linux makes of each of the adapter's. */
    private static final Map<Integer, Integer> EVENTS = Map.ofEntries(
            Map.entry(EventType.CQ_ERROR, 0),
            Map.entry(EventType.WQ_CATAS_ERROR, 1),
            Map.entry(EventType.WQ_INVAL_REQ_ERROR, 2),
            Map.entry(EventType.WQ_ACCESS_ERROR, 3),
            Map.entry(EventType.COMM_EST, 4),
            Map.entry(EventType.SQ_DRAINED, 5),
            Map.entry(EventType.PATH_MIG, 6),
            Map.entry(EventType.PATH_MIG_FAILED, 7),
            Map.entry(EventType.INTERNAL_ERROR, 8),
            Map.entry(EventType.SRQ_CATAS_ERROR, 14),
            Map.entry(EventType.SRQ_RQ_LIMIT, 15),
            Map.entry(EventType.SRQ_LAST_WQE, 16));

    private AsyncEvent() {}

    /** Derives the verbs' event from the adapter's, and returns whether it is known. */
    static boolean complete(Facts facts) {
        if (facts.has("event_type")) {
            facts.put("event", EVENTS.getOrDefault((int) facts.get("event_type"), (int) Facts.NOT_GIVEN));
        }
        return !Names.of("event").namesOf(facts.get("event")).isEmpty();
    }

    static void explain(Facts facts, Decoded decoded) {
        List<String> names = Names.of("event").namesOf(facts.get("event"));
        String subject = "event " + names.get(0);
        String label = names.get(0) + " (" + names.get(1) + ")";
        decoded.say("The asynchronous event " + label + place(facts) + ".");
        if (facts.has("syndrome")) {
            long syndrome = facts.get("syndrome");
            String name = CqErrorSyndrome.nameOf(syndrome);
            boolean known = CqErrorSyndrome.enumeration().find(syndrome) != null;
            decoded.say("Its syndrome, " + syndrome + ", is a CQ's and not a CQE's"
                    + (known ? ": MLX5_CQ_ERROR_SYNDROME_" + name : "") + ". "
                    + Decoded.meaning(CqErrorSyndrome.enumeration(), syndrome));
            label += ", " + name;
            subject += known ? " " + name : "";
        }
        // An event that only informs, such as a port's coming up, has nothing to be blamed on.
        Failure.Role role = Advice.on(subject).causes().isEmpty() ? Failure.Role.NOTICE : Failure.Role.CAUSE;
        decoded.advise(subject).fails(FailureKind.ASYNC_EVENT, facts, label, role);
    }

    private static String place(Facts facts) {
        if (facts.has("cqn")) {
            return " on CQ " + Decoded.hex(facts.get("cqn"));
        }
        if (facts.has("qpn")) {
            return " on QP " + Decoded.hex(facts.get("qpn"));
        }
        if (facts.has("srqn")) {
            return " on SRQ " + Decoded.hex(facts.get("srqn"));
        }
        return facts.has("port") ? " on port " + facts.get("port") : "";
    }
}
