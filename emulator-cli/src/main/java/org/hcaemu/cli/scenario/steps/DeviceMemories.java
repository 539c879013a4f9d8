package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.agrona.collections.MutableLong;
import org.hcaemu.cli.scenario.Bounds;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Site;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.host.Rollback;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.DeviceBuffer;
import org.hcaemu.host.verbs.DeviceRegion;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.mkey.MkeyContext;

/** Memory on the adapter, and the atomic operations that the processor can do on it. */
public final class DeviceMemories implements Family {
    static final Kind<DeviceRegion> MEMIC = new MemicKind();

    private static final int DEFAULT_SIZE = 4096;
    private static final int MAX_SIZE = 128 << 10;

    @Override
    public List<Kind<?>> kinds() {
        return List.of(MEMIC);
    }

    @Override
    public List<String> signatures() {
        return List.of("increment: at offset by", "test_and_set: at offset equals save");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        Declared<DeviceRegion> memory = scope.find(MEMIC, keys.get("at"));
        LongSupplier offset = scope.value(keys, "offset", 0, sizeOf(memory.keys()) - 1);
        if (keys.name().equals("increment")) {
            LongSupplier addend = scope.value(keys, "by", 1, 0xff);
            return () -> memory.get().buffer().increment(offset.getAsLong(), (int) addend.getAsLong());
        }
        Bounds bounds = keys.has("equals") ? Bounds.of(keys.get("equals"), 0xff, scope) : null;
        MutableLong old = keys.has("save") ? scope.variable(keys.get("save")) : new MutableLong();
        return () -> {
            old.set(memory.get().buffer().testAndSet(offset.getAsLong()));
            if (bounds != null) {
                bounds.expect(old.get(), "byte " + offset.getAsLong() + " of " + memory);
            }
        };
    }

    private static int sizeOf(Keys declaration) {
        return declaration.integer("size", DEFAULT_SIZE, 1, MAX_SIZE);
    }

    private record OnCard(DeviceBuffer buffer) implements Site {
        @Override
        public long length() {
            return buffer.length();
        }

        @Override
        public void read(long offset, byte[] to) {
            System.arraycopy(buffer.get(offset, to.length), 0, to, 0, to.length);
        }

        @Override
        public void write(long offset, byte[] from) {
            buffer.put(offset, from);
        }
    }

    private static final class MemicKind extends Kind<DeviceRegion> {
        MemicKind() {
            super("device_memory", "memic: size access pd " + Content.KEYS, "size", "key", "bar_offset");
        }

        @Override
        protected Supplier<DeviceRegion> check(Keys keys, ScenarioHost host, Scope scope) {
            int size = sizeOf(keys);
            Content content = Content.of(keys, scope);
            if (content != null && content.lengthOr(size) > size) {
                throw keys.node()
                        .error(content.lengthOr(size) + " bytes don't fit device memory whose size is " + size);
            }
            Declared<ProtectionDomain> pd = scope.own(Buffers.PD, keys, "pd", host);
            Set<Access> access = Buffers.access(keys);
            return () -> Rollback.allOrNothing(rollback -> {
                DeviceBuffer buffer = rollback.add(host.device().allocateDeviceMemory(size));
                if (content != null) {
                    content.writeTo(new OnCard(buffer), 0, content.lengthOr(size));
                }
                return pd.get().register(buffer, access);
            });
        }

        @Override
        protected long property(DeviceRegion region, String property) {
            return switch (property) {
                case "size" -> region.length();
                case "bar_offset" -> region.buffer().barOffset();
                default -> Integer.toUnsignedLong(region.lkey());
            };
        }

        @Override
        public List<String> parts() {
            return List.of("bytes");
        }

        @Override
        public Site site(DeviceRegion region, String part, ScenarioHost host) {
            return new OnCard(region.buffer());
        }

        @Override
        public Structure context() {
            return MkeyContext.layout();
        }

        @Override
        public Flyweight<?> query(DeviceRegion region) {
            return region.query();
        }

        @Override
        public void destroy(DeviceRegion region) {
            region.close();
            region.buffer().close();
        }
    }
}
