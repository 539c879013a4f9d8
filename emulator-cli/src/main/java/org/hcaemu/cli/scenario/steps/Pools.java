package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.host.memory.QueueMemory;

/** Pools of huge pages, from which a queue's ring can be cut. */
public final class Pools implements Family {
    private static final Kind<Pool> POOL = new PoolKind();

    private record Pool(QueueMemory memory, int number) {}

    @Override
    public List<Kind<?>> kinds() {
        return List.of(POOL);
    }

    /** The number of the pool under the key {@code pool} of a queue's declaration. */
    static IntSupplier named(Keys keys, ScenarioHost host, Scope scope) {
        Declared<Pool> pool = keys.has("pool") ? scope.own(POOL, keys.get("pool"), host) : null;
        return () -> pool == null ? QueueMemory.NO_POOL : pool.get().number();
    }

    private static final class PoolKind extends Kind<Pool> {
        PoolKind() {
            super("pools", "pool: size", "used");
        }

        @Override
        protected Supplier<Pool> check(Keys keys, ScenarioHost host, Scope scope) {
            long size = Quantities.number(keys.get("size"), 1, Scope.MAX_MEMORY);
            scope.reserve(keys.node(), size);
            return () -> {
                QueueMemory memory = host.device().queueMemory();
                List<Integer> taken = memory.pools();
                int number = taken.isEmpty() ? 0 : taken.get(taken.size() - 1) + 1;
                memory.addPool(number, size);
                return new Pool(memory, number);
            };
        }

        @Override
        protected long property(Pool pool, String property) {
            return pool.memory().used(pool.number());
        }

        @Override
        public void destroy(Pool pool) {
            pool.memory().removePool(pool.number());
        }
    }
}
