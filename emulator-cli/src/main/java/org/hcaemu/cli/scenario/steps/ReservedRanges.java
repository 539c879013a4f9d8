package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.host.verbs.ReservedQpRange;

/** QP numbers that a host keeps from its queues. */
public final class ReservedRanges implements Family {
    private static final int MAX_COUNT = 4096;

    private static final Kind<ReservedQpRange> RANGE =
            new Kind<>("reserved_qpns", "qpn_range: count", "first", "count") {
                @Override
                protected Supplier<ReservedQpRange> check(Keys keys, ScenarioHost host, Scope scope) {
                    int count = keys.integer("count", 1, 1, MAX_COUNT);
                    return () -> host.device().reserveQpNumbers(count);
                }

                @Override
                protected long property(ReservedQpRange range, String property) {
                    return property.equals("first") ? range.first() : range.count();
                }

                @Override
                public void destroy(ReservedQpRange range) {
                    range.close();
                }
            };

    @Override
    public List<Kind<?>> kinds() {
        return List.of(RANGE);
    }
}
