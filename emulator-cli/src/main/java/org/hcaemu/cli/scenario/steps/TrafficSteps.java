package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.LongSupplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.host.ethernet.RawSendQueue;

/** Steps that change how a working queue's traffic leaves: an SQ's rate, and a connection's UDP source port. */
public final class TrafficSteps implements Family {
    private static final long KILO = 1000;
    private static final long MAX_RATE = 100_000_000_000L;

    @Override
    public List<String> signatures() {
        return List.of("pace: sq rate burst", "set_udp_port: qp port");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        if (keys.name().equals("set_udp_port")) {
            Declared<QpEnd> end = scope.find(QueuePairs.QP, keys.get("qp"));
            LongSupplier port = Expression.of(keys.get("port"), scope, Character.MAX_VALUE);
            return () -> end.get().qp.changeUdpSourcePort((int) port.getAsLong());
        }
        Declared<RawSendQueue> sq = scope.find(RawQueues.SQ, keys.get("sq"));
        if (keys.get("rate").word().equals("none")) {
            keys.refuse("needs a rate", "burst");
            return () -> sq.get().stopPacing();
        }
        long rate = Quantities.rate(keys.get("rate"));
        if (rate % KILO != 0 || rate > MAX_RATE) {
            throw keys.get("rate").error("an SQ's rate is a whole number of kb/s, up to 100 Gb/s");
        }
        int burst = keys.integer("burst", 0, 1, Integer.MAX_VALUE);
        return () -> sq.get().pace(rate / KILO, burst);
    }
}
