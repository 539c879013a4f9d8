package org.hcaemu.cli.scenario.steps;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Bounds;
import org.hcaemu.cli.scenario.Expectations;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.fabric.Fault;
import org.hcaemu.fabric.Link;
import org.hcaemu.fabric.Traffic;
import org.hcaemu.trace.FrameFaulted;

/** Steps that shape a host's link to the switch, and make it fail. */
public final class LinkSteps implements Family {
    private static final long MAX_TIME = Duration.ofDays(1).toNanos();
    private static final long MIN_RATE = 1000;
    private static final long MAX_24_BITS = 0xff_ffff;
    private static final int MAX_FLAPS = 1_000_000;
    private static final long DEFAULT_HOLD = 10_000;

    @Override
    public List<String> signatures() {
        return List.of(
                "link: host rate delay queue up",
                "fault: host do probability traffic direction qpn psn nth count every time",
                "clear_faults: host",
                "clear_outages: host",
                "outage: host after time",
                "flap: host times up down",
                "expect_link: host up frames");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        List<ScenarioHost> hosts = new ArrayList<>();
        for (YamlNode name : keys.optional("host").items()) {
            hosts.add(scope.host(name));
        }
        if (hosts.isEmpty()) {
            hosts.add(scope.host(keys));
        }
        if (keys.name().equals("clear_faults")) {
            return () -> hosts.forEach(host -> {
                host.link().clearFaults();
                host.adapter().faults().clear();
            });
        }
        Consumer<Link> action =
                switch (keys.name()) {
                    case "link" -> shape(keys);
                    case "fault" -> {
                        Supplier<Fault> fault = fault(keys, scope);
                        yield link -> link.inject(fault.get());
                    }

                    case "clear_outages" -> Link::clearOutages;
                    case "outage" -> {
                        Duration after = keys.has("after") ? time(keys, "after") : Duration.ZERO;
                        Duration length = time(keys, "time");
                        yield link -> link.outage(after, length);
                    }
                    case "flap" -> {
                        int times = (int) Quantities.number(keys.get("times"), 1, MAX_FLAPS);
                        Duration up = time(keys, "up");
                        Duration down = time(keys, "down");
                        yield link -> link.flap(times, up, down);
                    }
                    default -> expectation(keys, scope);
                };
        return () -> hosts.forEach(host -> action.accept(host.link()));
    }

    private static Duration time(Keys keys, String key) {
        long nanos = Quantities.duration(keys.get(key));
        if (nanos > MAX_TIME) {
            throw keys.get(key).error("a time on a link is at most a day");
        }
        return Duration.ofNanos(nanos);
    }

    private static Consumer<Link> shape(Keys keys) {
        Consumer<Link> action = link -> {};
        if (keys.has("rate")) {
            boolean unlimited = keys.get("rate").isKeyword("rate", "unlimited");
            long rate = unlimited ? Link.UNLIMITED : Quantities.rate(keys.get("rate"));
            if (!unlimited && rate < MIN_RATE) {
                throw keys.get("rate").error("a link's rate is at least 1kb/s");
            }
            action = action.andThen(link -> link.rate(rate));
        }
        if (keys.has("delay")) {
            Duration delay = time(keys, "delay");
            action = action.andThen(link -> link.delay(delay));
        }
        if (keys.has("queue") && keys.get("queue").isKeyword("queue", "unlimited")) {
            action = action.andThen(Link::noQueueLimit);
        } else if (keys.has("queue")) {
            long bytes = keys.number("queue", 0, 0, Scope.MAX_MEMORY);
            action = action.andThen(link -> link.queueLimit(bytes));
        }
        if (keys.has("up")) {
            boolean up = keys.get("up").flag();
            action = action.andThen(link -> link.up(up));
        }
        return action;
    }

    private static Supplier<Fault> fault(Keys keys, Scope scope) {
        Fault fault = effect(keys);
        if (keys.choice("direction", "out", "in").equals("in")) {
            fault = fault.inbound();
        }
        if (keys.has("traffic")) {
            fault = fault.only(keys.get("traffic").choice("traffic", Traffic.values()));
        }
        if (keys.has("probability")) {
            fault = fault.withProbability(Quantities.probability(keys.get("probability")));
        }
        Fault unaimed = counted(fault, keys);
        LongSupplier qpn = scope.value(keys, "qpn", 0, MAX_24_BITS);
        LongSupplier psn = scope.value(keys, "psn", 0, MAX_24_BITS);
        return () -> {
            Fault aimed = keys.has("qpn") ? unaimed.toQp((int) qpn.getAsLong()) : unaimed;
            return keys.has("psn") ? aimed.withPsn((int) psn.getAsLong()) : aimed;
        };
    }

    private static Fault counted(Fault fault, Keys keys) {
        long every = keys.number("every", 1, 1, Long.MAX_VALUE);
        long nth = keys.number("nth", every, 1, Long.MAX_VALUE);
        Fault spaced = keys.has("every") ? fault.every(every) : fault;
        if (keys.has("count")) {
            return spaced.nth(nth, keys.number("count", 1, 1, Long.MAX_VALUE));
        }
        return keys.has("nth") ? spaced.nth(nth) : spaced;
    }

    private static Fault effect(Keys keys) {
        String effect = keys.get("do").choice("fault", List.of("drop", "duplicate", "corrupt", "delay", "reorder"));
        if (effect.equals("delay") || effect.equals("reorder")) {
            Duration time = keys.has("time") ? time(keys, "time") : Duration.ofNanos(DEFAULT_HOLD);
            return effect.equals("delay") ? Fault.delay(time) : Fault.reorder(time);
        }
        keys.refuse("is only for 'delay' and 'reorder'", "time");
        return switch (effect) {
            case "drop" -> Fault.drop();
            case "duplicate" -> Fault.duplicate();
            default -> Fault.corrupt();
        };
    }

    private static Consumer<Link> expectation(Keys keys, Scope scope) {
        if (!keys.has("up") && !keys.has("frames")) {
            throw keys.node().error("expect_link needs one of the keys up, frames");
        }
        Map<FrameFaulted.Fate, Bounds> counts = new LinkedHashMap<>();
        for (YamlNode.Entry entry : Expectations.optional(keys, "frames").entries()) {
            counts.put(entry.key().choice("fate", FrameFaulted.Fate.values()), Bounds.of(entry.value(), scope));
        }
        boolean up = keys.flag("up", true);
        return link -> {
            if (keys.has("up") && link.isUp() != up) {
                throw new StepFailure("the " + link + " is " + (up ? "down" : "up"));
            }
            counts.forEach((fate, bounds) ->
                    bounds.expect(link.count(fate), "on the " + link + ", the count of '" + YamlNode.word(fate) + "'"));
        };
    }
}
