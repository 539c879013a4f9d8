package org.hcaemu.host.verbs;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.hcaemu.bus.Wrapping;
import org.hcaemu.host.driver.RqProducer;
import org.hcaemu.trace.AdapterFaulted;
import org.hcaemu.trace.Event;
import org.hcaemu.trace.RingFailed;

/** Says why a CQ has nothing to poll, from the driver's own rings and from what the adapters have refused. */
final class Stall {
    /** Of so many QPs the state is told. */
    private static final int SHOWN = 3;

    private Stall() {}

    static String of(CompletionSource cq) {
        AdapterFaulted death = cq.scope.neighbour.incidents().death();
        if (death != null) {
            return "the adapter " + FailureCauses.refused(death);
        }
        RingFailed failed = cq.scope.neighbour.incidents().failureOfCq(cq.number());
        if (failed != null) {
            return failed.summary() + ", so it takes no more completions";
        }
        if (cq.ring.isLapped()) {
            return cq + " was overrun: it ignores overruns, and the adapter has gone round its " + cq.size()
                    + " entries and overwritten some that were not polled";
        }
        Set<Integer> numbers = new TreeSet<>(cq.sendingQps());
        numbers.addAll(cq.receivingQps());
        List<WorkQueues> qps =
                numbers.stream().map(cq.scope.qps::get).filter(Objects::nonNull).toList();
        List<String> states = new ArrayList<>();
        List<String> waits = new ArrayList<>();
        for (WorkQueues qp : qps) {
            describe(cq, qp, states, waits);
        }
        cq.scope.dcTargets.values().stream()
                .filter(target -> target.completesOn(cq))
                .forEach(target -> waits.add(describe(target)));
        states.addAll(waits);
        List<String> clauses = new ArrayList<>(states.subList(0, Math.min(SHOWN, states.size())));
        if (states.size() > SHOWN) {
            clauses.add((states.size() - SHOWN) + " more queues wait");
        }
        if (states.isEmpty()) {
            clauses.add(idle(qps) + " and " + history(cq));
        }
        elsewhere(cq).ifPresent(clauses::add);
        return String.join("; ", clauses);
    }

    /** Adds what is wrong with a QP's part in this CQ to {@code troubles}, and its mere waiting to {@code waits}. */
    private static void describe(CompletionSource cq, WorkQueues qp, List<String> troubles, List<String> waits) {
        boolean sending =
                qp.hasSendRing() && qp.sendRing().head() != qp.sendRing().tail();
        if (sending && qp.sendCq == cq) {
            troubles.add(qp + " " + SendBacklog.of(qp).describe());
        } else if (sending) {
            troubles.add("the sends of " + qp + " complete on " + qp.sendCq);
        }
        RqProducer receives = qp.anyReceiveRing();
        int posted = receives == null ? 0 : Wrapping.to16(receives.head() - receives.tail());
        if (qp.receiveCq != cq) {
            if (posted > 0) {
                waits.add("the receives of " + qp + " complete on " + qp.receiveCq);
            }
            return;
        }
        Event refusal = qp.scope.neighbour.incidents().current(qp.number()).refusal;
        if (receives != null && receives.hasUnannounced()) {
            troubles.add(qp + " has receives that its doorbell record does not count yet");
        } else if (refusal != null && !sending) {
            troubles.add(qp + " " + FailureCauses.refused(refusal));
        } else if (posted > 0) {
            waits.add(qp + " has " + count(posted, "receive") + " posted, and no message has come for "
                    + (posted == 1 ? "it" : "them") + sender(qp));
        }
    }

    private static String describe(DcTarget target) {
        Event refusal = target.scope.neighbour.incidents().latest(target.number()).refusal;
        return target + (refusal == null ? " has no new message" : " last " + FailureCauses.refused(refusal));
    }

    private static String sender(WorkQueues qp) {
        WorkQueues.Peer peer = qp.peer;
        Neighbour far = qp.scope.neighbour.hostOf(peer);
        WorkQueues sender = peer == null || far == null ? null : far.qp(peer.qpn());
        if (far == null || sender == null || !sender.hasSendRing()) {
            return "";
        }
        return ": its peer, " + far.nameOf(sender.number()) + ", "
                + SendBacklog.of(sender).describeToReceiver();
    }

    private static String idle(List<WorkQueues> qps) {
        if (qps.size() > 1) {
            return "none of its " + qps.size() + " QPs has anything outstanding";
        }
        return qps.isEmpty() ? "no QP completes there" : qps.get(0) + " has nothing outstanding";
    }

    private static String history(CompletionSource cq) {
        int polled = cq.ring.consumerCounter();
        if (polled == 0) {
            return cq + " has never been written";
        }
        return polled == 1
                ? "the one completion of " + cq + " has been polled"
                : "all " + Integer.toUnsignedString(polled) + " completions of " + cq + " have been polled";
    }

    /** Another CQ of the host that holds a completion. */
    private static Optional<String> elsewhere(CompletionSource cq) {
        return cq.scope
                .open(CompletionSource.class)
                .filter(other -> other != cq)
                .flatMap(other -> Stream.ofNullable(other.ring.peek())
                        .map(cqe -> "a completion of " + VerbsObject.named("QP", cqe.qpn()) + " waits on another CQ, "
                                + other))
                .findFirst();
    }

    static String count(long number, String noun) {
        return number + " " + noun + (number == 1 ? "" : "s");
    }
}
