package org.hcaemu.cli.serve.qtest;

import java.time.Duration;
import org.hcaemu.fabric.Fault;
import org.hcaemu.fabric.Link;

/** The requests that shape a host's link to the switch. */
final class LinkRequests {
    private static final Duration LONGEST_REORDERING = Duration.ofNanos(100_000);
    private static final long LONGEST_DELAY = Duration.ofDays(1).toNanos();
    private static final int PERCENT = 100;

    private LinkRequests() {}

    static void perform(RequestLine request, Link link) throws BadRequest {
        switch (request.verb()) {
            case "fault" ->
                link.inject(kind(request.takes("KIND", "FIRST", "COUNT")).nth(count(request, 2), count(request, 3)));
            case "fault_chance" ->
                link.inject(kind(request.takes("KIND", "PERCENT"))
                        .withProbability((double) request.number(2, PERCENT) / PERCENT));
            case "link_delay" -> link.delay(Duration.ofNanos(request.takes("NS").number(1, LONGEST_DELAY)));
            case "link_up" -> link.up(request.takes("0|1").number(1, 1) == 1);
            default -> {
                request.takes();
                link.clearFaults();
            }
        }
    }

    private static Fault kind(RequestLine request) throws BadRequest {
        return switch (request.word(1)) {
            case "drop" -> Fault.drop();
            case "duplicate" -> Fault.duplicate();
            case "corrupt" -> Fault.corrupt();
            case "reorder" -> Fault.reorder(LONGEST_REORDERING);
            default ->
                throw new BadRequest(
                        "a fault is drop, duplicate, corrupt or reorder, not " + RequestLine.quote(request.word(1)));
        };
    }

    private static long count(RequestLine request, int index) throws BadRequest {
        long count = request.number(index, Long.MAX_VALUE);
        if (count == 0) {
            throw new BadRequest("frames are counted from 1");
        }
        return count;
    }
}
