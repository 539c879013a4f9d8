package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.Site;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.memory.HostBuffer;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.RdmaDevice;
import org.hcaemu.host.verbs.Region;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.mkey.MkeyContext;
import org.jspecify.annotations.Nullable;

/** Protection domains, and the buffers that are registered in them. */
public final class Buffers implements Family {
    static final Kind<ProtectionDomain> PD =
            new NumberedKind<>("pds", "pd", RdmaDevice::allocatePd, ProtectionDomain::number);
    static final Kind<Buffer> BUFFER = new BufferKind();

    private static final long DEFAULT_SIZE = 4096;

    /** Memory, and its key unless it was declared without one. */
    record Buffer(HostBuffer bytes, @Nullable Region key) {
        Region region() {
            if (key == null) {
                throw new StepFailure("this buffer is not registered");
            }
            return key;
        }
    }

    @Override
    public List<Kind<?>> kinds() {
        return List.of(PD, BUFFER);
    }

    /** The rights under the key {@code access}; all of them if it is absent. */
    static Set<Access> access(Keys keys) {
        if (!keys.has("access")) {
            return Access.ALL;
        }
        return YamlNode.choices("right", keys.get("access"), Access.values());
    }

    /** Refuses, while the scenario is checked, bytes that are already known not to fit a buffer. */
    static void requireRoom(Declared<?> buffer, LongSupplier offset, long count, YamlNode where) {
        long size = sizeOf(buffer.keys());
        long start = Expression.isConstant(offset) ? offset.getAsLong() : 0;
        if (count > size || !Quantities.isWithin(start, 0, size - count)) {
            throw where.error(count + " bytes at offset " + Long.toUnsignedString(start) + " don't fit the " + size
                    + " of " + buffer);
        }
    }

    static long sizeOf(Keys declaration) {
        return declaration.number("size", DEFAULT_SIZE, 1, Scope.MAX_MEMORY);
    }

    private static final class BufferKind extends Kind<Buffer> {
        BufferKind() {
            super(
                    "memory",
                    "buffer: size access pd registered paged context " + Content.KEYS,
                    "address",
                    "size",
                    "key",
                    "physical");
        }

        @Override
        protected boolean hasDefault() {
            return true;
        }

        @Override
        protected Supplier<Buffer> check(Keys keys, ScenarioHost host, Scope scope) {
            long size = sizeOf(keys);
            scope.reserve(keys.node(), size);
            Content content = Content.of(keys, scope);
            if (content != null && content.lengthOr(size) > size) {
                throw keys.node().error(content.lengthOr(size) + " bytes don't fit a buffer whose size is " + size);
            }
            boolean registered = keys.flag("registered", true);
            if (!registered) {
                keys.refuse("is only for a buffer that is registered", "access", "pd", "paged", "context");
            }
            boolean paged = keys.flag("paged", false);
            if (paged) {
                keys.refuse("is not for a paged buffer", "context");
            }
            Declared<ProtectionDomain> pd = registered ? scope.own(PD, keys, "pd", host) : null;
            Set<Access> access = access(keys);
            Consumer<MkeyContext> edit = scope.edit(keys, MkeyContext::layout);
            return () -> {
                HostBuffer bytes = host.device().allocate(size);
                if (content != null) {
                    content.writeTo(Site.of(bytes), 0, content.lengthOr(size));
                }
                if (pd == null) {
                    return new Buffer(bytes, null);
                }
                return new Buffer(
                        bytes,
                        paged
                                ? pd.get().registerPaged(bytes, access)
                                : pd.get().register(bytes, 0, size, access, edit));
            };
        }

        @Override
        protected long property(Buffer buffer, String property) {
            return switch (property) {
                case "address" -> buffer.bytes().address();
                case "size" -> buffer.bytes().length();
                case "physical" -> buffer.bytes().deviceAddress(0);
                default -> Integer.toUnsignedLong(buffer.region().lkey());
            };
        }

        @Override
        public List<String> parts() {
            return List.of("bytes");
        }

        @Override
        public Site site(Buffer buffer, String part, ScenarioHost host) {
            return Site.of(buffer.bytes());
        }

        @Override
        public Structure context() {
            return MkeyContext.layout();
        }

        @Override
        public Flyweight<?> query(Buffer buffer) {
            return buffer.region().query();
        }

        @Override
        public void destroy(Buffer buffer) {
            if (buffer.key() != null) {
                buffer.key().close();
            }
            buffer.bytes().close();
        }
    }
}
