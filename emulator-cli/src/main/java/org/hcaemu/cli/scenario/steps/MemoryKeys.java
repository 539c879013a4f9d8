package org.hcaemu.cli.scenario.steps;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.host.verbs.Access;
import org.hcaemu.host.verbs.IndirectRegion;
import org.hcaemu.host.verbs.MemoryWindow;
import org.hcaemu.host.verbs.ProtectionDomain;
import org.hcaemu.host.verbs.Region;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.mkey.MkeyContext;

/**
 * Keys other than a buffer's own: second registrations, indirect keys, fast-registration keys, signature keys and
 * windows.
 */
public final class MemoryKeys implements Family {
    static final Kind<Region> KEY = new KeyKind();

    private static final int DEFAULT_PAGES = 256;
    private static final int MAX_PAGES = 1 << 16;

    @Override
    public List<Kind<?>> kinds() {
        return List.of(KEY);
    }

    /** The key that a step names, which must have been declared with one of these types. */
    static Declared<Region> named(Keys keys, ScenarioHost host, Scope scope, String... types) {
        Declared<Region> key = scope.own(KEY, keys, "key", host);
        if (!List.of(types).contains(key.keys().get("type").word())) {
            throw keys.node()
                    .error(keys.name() + " needs a key of type " + String.join(" or ", types) + ", unlike " + key);
        }
        return key;
    }

    private static final class KeyKind extends Kind<Region> {
        KeyKind() {
            super("keys", "key: type of access pages pd", "address", "size", "key");
        }

        @Override
        protected Supplier<Region> check(Keys keys, ScenarioHost host, Scope scope) {
            Declared<ProtectionDomain> pd = scope.own(Buffers.PD, keys, "pd", host);
            String type = keys.get("type")
                    .choice(
                            "key type",
                            List.of("region", "implicit", "indirect", "fast", "signature", "window1", "window2"));
            if (!type.equals("fast")) {
                keys.refuse("is only for a key of type fast", "pages");
            }
            Set<Access> access = Buffers.access(keys);
            if (type.equals("region")) {
                Span span = Span.local(keys.optional("of"), host, scope);
                Declared<Buffers.Buffer> buffer = span.buffer();
                return () -> pd.get().register(buffer.get().bytes(), span.offset(), span.length(), access);
            }
            if (type.equals("implicit")) {
                keys.refuse("is not for an implicit key, which covers all buffers", "of");
                return () -> pd.get().registerImplicit(access);
            }
            if (type.equals("indirect")) {
                List<Span> spans = keys.get("of").items().stream()
                        .map(item -> Span.local(item, host, scope).withRegion())
                        .toList();
                return () -> pd.get()
                        .createIndirectRegion(
                                spans.stream()
                                        .map(span ->
                                                new IndirectRegion.Part(span.region(), span.offset(), span.length()))
                                        .toList(),
                                access);
            }
            keys.refuse("belongs to the step that fills or binds this key", "of", "access");
            int pages = keys.integer("pages", DEFAULT_PAGES, 1, MAX_PAGES);
            scope.reserve(keys.node(), (long) pages * Long.BYTES);
            return () -> switch (type) {
                case "fast" -> pd.get().createFastRegion(pages);
                case "signature" -> pd.get().createSignatureRegion();
                case "window1" -> pd.get().createWindow(MemoryWindow.Type.ONE);
                default -> pd.get().createWindow(MemoryWindow.Type.TWO);
            };
        }

        @Override
        protected long property(Region region, String property) {
            return switch (property) {
                case "address" -> region.address();
                case "size" -> region.length();
                default -> Integer.toUnsignedLong(region.lkey());
            };
        }

        @Override
        public Structure context() {
            return MkeyContext.layout();
        }

        @Override
        public Flyweight<?> query(Region region) {
            return region.query();
        }

        @Override
        public void destroy(Region region) {
            region.close();
        }
    }
}
