package org.hcaemu.cli.scenario.steps;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.agrona.collections.MutableLong;
import org.hcaemu.cli.scenario.Declared;
import org.hcaemu.cli.scenario.Expression;
import org.hcaemu.cli.scenario.Family;
import org.hcaemu.cli.scenario.Kind;
import org.hcaemu.cli.scenario.ScenarioHost;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.StepFailure;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.authorization.AuthorizationKeys;
import org.hcaemu.host.authorization.AuthorizationOptions;
import org.hcaemu.host.authorization.KeyLimits;
import org.hcaemu.host.authorization.KeyedConnection;
import org.hcaemu.host.authorization.ProtectionTag;
import org.hcaemu.host.authorization.PublishedKey;
import org.hcaemu.host.registration.CachePolicy;
import org.hcaemu.host.registration.Registration;
import org.hcaemu.host.registration.Registrations;
import org.hcaemu.host.verbs.CompletionException;
import org.hcaemu.host.verbs.CompletionStatus;
import org.hcaemu.host.verbs.ConnectionOptions;
import org.hcaemu.host.verbs.RemoteRegion;

/** Protection tags, the registrations that their caches serve, and RDMA by portable key. */
public final class Tags implements Family {
    static final Kind<ProtectionTag> TAG = new TagKind();
    static final Kind<KeyedConnection> CONNECTION = new ConnectionKind();

    private static final Kind<Registration> REGISTRATION = new RegistrationKind();

    @Override
    public List<Kind<?>> kinds() {
        return List.of(TAG, CONNECTION);
    }

    @Override
    public List<String> signatures() {
        return List.of(
                "register: of name tag read_only hit publish user_key",
                "flush_cache: tag",
                "keyed_write: connection key offset resolve_by status from length " + Content.KEYS,
                "keyed_read: connection key offset resolve_by status into length");
    }

    @Override
    public Runnable check(Keys keys, Scope scope) {
        return switch (keys.name()) {
            case "register" -> register(keys, scope);
            case "flush_cache" -> {
                Declared<ProtectionTag> tag = scope.find(TAG, keys.get("tag"));
                yield () -> tag.get().registrations().flush();
            }
            default -> transfer(keys, scope);
        };
    }

    private static Runnable register(Keys keys, Scope scope) {
        Span of = Span.remote(keys.get("of"), scope);
        ScenarioHost host = of.buffer().host();
        Declared<ProtectionTag> tag = scope.own(TAG, keys, "tag", host);
        boolean readOnly = keys.flag("read_only", false);
        boolean hit = keys.flag("hit", false);
        if (!keys.has("publish")) {
            keys.refuse("needs 'publish', the variable for the key", "user_key");
        }
        LongSupplier userKey = scope.value(keys, "user_key", 0, KeyLimits.MAX_KEYS - 1);
        MutableLong published = keys.has("publish") ? scope.variable(keys.get("publish")) : null;
        Consumer<Registration> naming = scope.naming(REGISTRATION, keys, host);
        return () -> {
            Registrations registrations = tag.get().registrations();
            Registration made =
                    readOnly ? registrations.registerReadOnly(of.slice()) : registrations.register(of.slice());
            naming.accept(made);
            if (keys.has("hit") && made.wasHit() != hit) {
                throw new StepFailure("the registration was a " + (hit ? "miss" : "hit") + " in the cache of " + tag);
            }
            if (published != null) {
                PublishedKey key = keys.has("user_key")
                        ? tag.get().publish(made, (int) userKey.getAsLong())
                        : tag.get().publish(made);
                published.set(key.key());
            }
        };
    }

    private static Runnable transfer(Keys keys, Scope scope) {
        boolean writes = keys.name().equals("keyed_write");
        Declared<KeyedConnection> connection = scope.find(CONNECTION, keys.get("connection"));
        Declared<KeyedConnection> resolver =
                keys.has("resolve_by") ? scope.find(CONNECTION, keys.get("resolve_by"), connection.host()) : connection;
        LongSupplier key = Expression.of(keys.get("key"), scope, -1);
        LongSupplier offset = scope.value(keys, "offset", 0, Long.MAX_VALUE);
        Span local = Span.single(keys, writes ? "from" : "into", connection.host(), scope);
        Runnable filling = Span.filling(List.of(local), keys, scope);
        CompletionStatus expected = keys.choice("status", CompletionStatus.SUCCESS, CompletionStatus.values());
        return () -> {
            filling.run();
            CompletionStatus status = CompletionStatus.SUCCESS;
            try {
                RemoteRegion remote = resolver.get().resolve(key.getAsLong());
                if (writes) {
                    connection.get().write(remote, offset.getAsLong(), local.slice());
                } else {
                    connection.get().read(remote, offset.getAsLong(), local.slice());
                }
            } catch (CompletionException e) {
                status = e.status();
            }
            if (status != expected) {
                throw new StepFailure(
                        "the status is " + YamlNode.word(status) + ", expected " + YamlNode.word(expected));
            }
        };
    }

    private static final class TagKind extends Kind<ProtectionTag> {
        TagKind() {
            super(
                    "tags",
                    "tag: protection_key scalable cache user_keys provider_keys rank ranks key_file",
                    "pd",
                    "hits",
                    "misses");
        }

        @Override
        protected boolean hasDefault() {
            return true;
        }

        @Override
        protected Supplier<ProtectionTag> check(Keys keys, ScenarioHost host, Scope scope) {
            int protectionKey = (int) keys.number("protection_key", AuthorizationKeys.DEFAULT_KEY, 0, 0xffff_ffffL);
            int user = keys.integer("user_keys", KeyLimits.DEFAULT.user(), 0, KeyLimits.MAX_KEYS);
            int rest = KeyLimits.MAX_KEYS - user;
            int provider = keys.integer("provider_keys", Math.min(rest, KeyLimits.DEFAULT.provider()), 0, rest);
            int ranks = keys.integer("ranks", 1, 1, KeyLimits.MAX_KEYS);
            int rank = keys.integer("rank", 0, 0, ranks - 1);
            CachePolicy cache = cache(keys);
            boolean scalable = keys.flag("scalable", false);
            if (!scalable) {
                keys.refuse("is only for a scalable tag", "key_file", "rank", "ranks");
            }
            Path given = keys.has("key_file") ? scope.files().resolve(keys.get("key_file")) : null;
            return () -> {
                AuthorizationOptions options = new AuthorizationOptions()
                        .cache(cache)
                        .limits(new KeyLimits(user, provider))
                        .rank(rank, ranks);
                if (!scalable) {
                    return new AuthorizationKeys(host.device(), options).tag(protectionKey);
                }
                Path file = given != null ? given : scope.stage().temporaryFile(host.name() + ".keys");
                // An absolute name needs no folder.
                options.keyFileName(file.toAbsolutePath().toString());
                return new AuthorizationKeys(host.device(), options).scalableTag(protectionKey);
            };
        }

        private static CachePolicy cache(Keys keys) {
            if (keys.has("cache") && keys.get("cache").isKeyword("cache", "none")) {
                return CachePolicy.none();
            }
            return CachePolicy.internal(keys.integer("cache", CachePolicy.DEFAULT_UNUSED_LIMIT, 0, Integer.MAX_VALUE));
        }

        @Override
        protected long property(ProtectionTag tag, String property) {
            return switch (property) {
                case "pd" -> tag.domain().number();
                case "hits" -> tag.registrations().hits();
                default -> tag.registrations().misses();
            };
        }

        @Override
        public void destroy(ProtectionTag tag) {
            tag.close();
        }
    }

    private static final class ConnectionKind extends Kind<KeyedConnection> {
        ConnectionKind() {
            super("connections", "connection: tag");
        }

        @Override
        protected boolean hasDefault() {
            return true;
        }

        @Override
        protected Supplier<KeyedConnection> check(Keys keys, ScenarioHost host, Scope scope) {
            Declared<ProtectionTag> tag = scope.own(TAG, keys, "tag", host);
            return () -> tag.get().createConnection();
        }

        @Override
        public void connect(KeyedConnection one, KeyedConnection other, ConnectionOptions options) {
            KeyedConnection.Address first = one.address(options);
            one.connect(other.address(options), options);
            other.connect(first, options);
        }

        @Override
        public void destroy(KeyedConnection connection) {
            connection.close();
        }
    }

    private static final class RegistrationKind extends Kind<Registration> {
        RegistrationKind() {
            super("registrations", "registration: ", "address", "key");
        }

        @Override
        protected long property(Registration registration, String property) {
            RemoteRegion remote = registration.remote();
            return property.equals("address") ? remote.address() : Integer.toUnsignedLong(remote.rkey());
        }

        @Override
        public void destroy(Registration registration) {
            registration.close();
        }
    }
}
