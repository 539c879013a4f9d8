package org.hcaemu.system.services;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.hcaemu.host.memory.BufferSlice;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.registration.CachePolicy;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.registration.RegistrationCache;
import org.hcaemu.host.registration.Registrations;
import org.hcaemu.host.verbs.MemoryRegion;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.prm.mkey.MkeyContext;
import org.hcaemu.system.verbs.VerbsRig;

class RegistrationCacheProperties {
    /** An entry of the naive cache. */
    private static final class Entry {
        final BufferSlice memory;
        final boolean readOnly;
        final MemoryRegion region;
        int references;

        Entry(BufferSlice memory, boolean readOnly, MemoryRegion region) {
            this.memory = memory;
            this.readOnly = readOnly;
            this.region = region;
        }

        long end() {
            return memory.offset() + memory.length();
        }
    }

    private record Use(Registration registration, Entry entry) {}

    /** The entries that can be found, the least recently released first. */
    private final List<Entry> model = new ArrayList<>();

    private final List<Entry> everCreated = new ArrayList<>();
    private final List<Use> uses = new ArrayList<>();

    @Property(tries = 50, seed = "5")
    void agreesWithANaiveModelAndAHitCostsNoCommand(@ForAll long seed, @ForAll @IntRange(max = 6) int limit) {
        Stream.of(model, everCreated, uses).forEach(List::clear);
        Random random = new Random(seed);
        try (VerbsRig rig = new VerbsRig();
                Registrations cache = new Registrations(rig.a.pd(), CachePolicy.internal(limit))) {
            HostBuffer[] buffers = {
                rig.a.device().allocate(16_000), rig.a.device().allocate(16_000)
            };
            for (int step = 0; step < 150; step++) {
                int choice = random.nextInt(20);
                int which = random.nextInt(2);
                if (choice == 0) {
                    cache.flush();
                    model.removeIf(entry -> entry.references == 0);
                } else if (choice == 1) {
                    model.removeIf(entry -> entry.memory.buffer() == buffers[which]);
                    buffers[which].close();
                    buffers[which] = rig.a.device().allocate(16_000);
                } else if (choice < 11 || uses.isEmpty()) {
                    register(
                            cache,
                            buffers[which].slice(1000L * random.nextInt(8), 1000L + 1000 * random.nextInt(8)),
                            random.nextBoolean());
                } else {
                    release(uses.remove(random.nextInt(uses.size())), limit);
                }
                assertThat(everCreated)
                        .allMatch(entry -> entry.region.isOpen() == (entry.references > 0 || model.contains(entry)));
            }
        }
    }

    @Example
    void afterAFreeThePeerReachesTheNewMemoryAtTheSameAddress() {
        try (VerbsRig rig = new VerbsRig();
                Registrations cache = new Registrations(rig.b.pd(), CachePolicy.internal())) {
            HostBuffer old = rig.b.device().allocate(100);
            Registration stillHeld = cache.register(old.whole());
            old.close();
            HostBuffer fresh = rig.b.device().allocate(100);
            assertThat(fresh.address()).isEqualTo(stillHeld.memory().address());
            rig.connect()
                    .a()
                    .write(cache.register(fresh.whole()).remote(), 0)
                    .inline(new byte[] {7})
                    .post();
            rig.a.cq().await().check();
            assertThat(fresh.get(0, 1)).containsExactly(7);
        }
    }

    @Example
    void withoutACacheEveryUseIsTwoCommands() {
        try (VerbsRig rig = new VerbsRig();
                Registrations none = new Registrations(rig.a.pd(), CachePolicy.none())) {
            long commands = rig.a.device().commandsSent();
            none.register(rig.a.memory().whole()).close();
            none.register(rig.a.memory().whole()).close();
            assertThat(rig.a.device().commandsSent() - commands).isEqualTo(4);
        }
    }

    @Example
    void anApplicationsCacheIsUsedButNotTrusted() {
        try (VerbsRig rig = new VerbsRig();
                Registrations cache = new Registrations(rig.a.pd(), (registrar, trace) -> new Forgetful(registrar))) {
            HostBuffer buffer = rig.a.device().allocate(100);
            cache.register(buffer.slice(0, 50)).close();
            assertThat(cache.register(buffer.slice(10, 5)).wasHit()).isTrue();
            assertThatThrownBy(() -> cache.register(buffer.whole())).hasMessageContaining("does not cover");
            buffer.close();
            assertThatThrownBy(() -> cache.register(rig.a.device().allocate(100).slice(0, 5)))
                    .hasMessageContaining("is stale");
        }
    }

    private void register(Registrations cache, BufferSlice memory, boolean readOnly) {
        Entry entry = model.stream()
                .filter(e -> e.readOnly == readOnly && e.memory.buffer() == memory.buffer())
                .filter(e -> e.memory.offset() <= memory.offset() && e.end() >= memory.offset() + memory.length())
                .min(Comparator.comparingLong(Entry::end).reversed().thenComparingLong(e -> e.memory.offset()))
                .orElse(null);
        RdmaDevice device = cache.domain().device();
        long commands = device.commandsSent();
        Registration registration = readOnly ? cache.registerReadOnly(memory) : cache.register(memory);
        assertThat(device.commandsSent() - commands).isEqualTo(entry == null ? 1 : 0);
        assertThat(registration.wasHit()).isEqualTo(entry != null);
        if (entry == null) {
            entry = new Entry(memory, readOnly, registration.region());
            model.add(entry);
            everCreated.add(entry);
        }
        assertThat(registration.region()).isSameAs(entry.region);
        MkeyContext key = registration.region().query();
        assertThat(List.of(key.lw(), key.rw(), key.a())).containsOnly(!readOnly);
        entry.references++;
        uses.add(new Use(registration, entry));
    }

    private void release(Use use, int limit) {
        use.registration().close();
        if (--use.entry().references == 0 && model.remove(use.entry())) {
            model.add(use.entry());
            List<Entry> unused = model.stream()
                    .filter(e -> e.references == 0 && e.readOnly == use.entry().readOnly)
                    .toList();
            model.removeAll(unused.subList(0, Math.max(0, unused.size() - limit)));
        }
    }

    /** Serves the first region that it made, whatever is asked. */
    private static final class Forgetful implements RegistrationCache {
        private final Registrar registrar;
        private MemoryRegion only;

        Forgetful(Registrar registrar) {
            this.registrar = registrar;
        }

        @Override
        public MemoryRegion acquire(BufferSlice memory) {
            only = only == null ? registrar.register(memory) : only;
            return only;
        }

        @Override
        public void release(MemoryRegion region) {}

        @Override
        public void invalidate(HostBuffer freed) {}

        @Override
        public void flush() {}
    }
}
