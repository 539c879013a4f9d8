package org.hcaemu.cli.scenario;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.agrona.collections.MutableLong;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.prm.Flyweight;
import org.hcaemu.prm.Structure;
import org.jspecify.annotations.Nullable;

/** What a declaration or a step can name while it is checked: hosts, their objects, and variables. */
public final class Scope {
    /** The most that a scenario's buffers and rings may add up to. */
    public static final long MAX_MEMORY = 1L << 30;

    /** The RAM that a host has beyond that, for its driver's own pages. */
    static final long DRIVER_MEMORY = 64L << 20;

    private static final int MAX_NAME_LENGTH = 64;

    /** More than there are levels of flow tables, which make the longest chain that the adapter accepts. */
    private static final int MAX_CHAIN = 300;

    private final Stage stage;
    private final Mistakes mistakes = new Mistakes();
    private final ScenarioFiles files;
    private final Vocabulary vocabulary;
    private final Map<String, ScenarioHost> hosts = new LinkedHashMap<>();
    private final Map<String, List<Declared<?>>> objects = new LinkedHashMap<>();
    private final Map<String, MutableLong> variables = new LinkedHashMap<>();
    private final List<Step> setup = new ArrayList<>();
    private final StepLists stepLists = new StepLists(this);
    private long memory;
    private int chain;

    Scope(Stage stage, Path folder, Vocabulary vocabulary) {
        this.stage = stage;
        files = new ScenarioFiles(folder, mistakes);
        this.vocabulary = vocabulary;
    }

    Vocabulary vocabulary() {
        return vocabulary;
    }

    /** Where the actions will run. */
    public Stage stage() {
        return stage;
    }

    public ScenarioFiles files() {
        return files;
    }

    Mistakes mistakes() {
        return mistakes;
    }

    public Collection<ScenarioHost> hosts() {
        return hosts.values();
    }

    public boolean isHost(YamlNode name) {
        return hosts.containsKey(name.word());
    }

    public ScenarioHost host(YamlNode name) {
        return Objects.requireNonNull(hosts.get(name.choice("host", hosts.keySet())));
    }

    /** The host under the key {@code host}, which a scenario with one host may leave out. */
    public ScenarioHost host(Keys keys) {
        return !keys.has("host") && hosts.size() == 1 ? hosts().iterator().next() : host(keys.get("host"));
    }

    /** The object that a node names: as {@code host.name}, by a name that only one host uses, or by its host. */
    public <T> Declared<T> find(Kind<T> kind, YamlNode name) {
        return find(kind, name, null);
    }

    /** As {@link #find(Kind, YamlNode)}, but a bare name is first looked for on the host {@code near}. */
    public <T> Declared<T> find(Kind<T> kind, YamlNode name, @Nullable ScenarioHost near) {
        ScenarioHost host = hosts.get(name.word());
        if (host != null) {
            return only(kind, host, name);
        }
        Declared<?> found = lookUp(name, near, kind);
        if (found.kind() != kind) {
            throw name.error(found + " is declared under '" + found.kind().section() + "', but this needs one of '"
                    + kind.section() + "'");
        }
        return checked(found);
    }

    /** An object that must be this host's: the one that the key names, or else the host's only one of the kind. */
    public <T> Declared<T> own(Kind<T> kind, Keys keys, String key, ScenarioHost host) {
        return keys.has(key) ? own(kind, keys.get(key), host) : only(kind, host, keys.node());
    }

    public <T> Declared<T> own(Kind<T> kind, YamlNode name, ScenarioHost host) {
        Declared<T> found = find(kind, name, host);
        if (found.host() != host) {
            throw name.error(found + " is on another host; this needs one of " + host.name() + "'s");
        }
        return found;
    }

    /** An object of any kind. */
    public Declared<?> findAny(YamlNode name, @Nullable ScenarioHost near) {
        if (isHost(name)) {
            throw name.error(
                    "this needs one of the host's objects, such as " + name.text() + ".qp or " + name.text() + ".cq");
        }
        Declared<?> found = lookUp(name, near, null);
        found.check(this);
        return found;
    }

    /** A host's only object of a kind, or the one that is named as the kind. */
    public <T> Declared<T> only(Kind<T> kind, ScenarioHost host, YamlNode where) {
        Declared<?> named = host.objects().get(kind.name());
        if (named != null && named.kind() == kind) {
            return checked(named);
        }
        List<Declared<?>> all = new ArrayList<>();
        for (Declared<?> object : host.objects().values()) {
            if (object.kind() == kind) {
                all.add(object);
            }
        }
        if (all.size() > 1) {
            throw where.error(host.name() + " has several '" + kind.section() + "'; name one of " + all);
        }
        if (all.isEmpty() && (!kind.hasDefault() || named != null)) {
            throw where.error(host.name() + " declares no '" + kind.section() + "'");
        }
        YamlNode.Place place = where.place();
        return checked(
                all.isEmpty()
                        ? declare(kind, host, YamlNode.scalar(place, kind.name()), YamlNode.empty(place))
                        : all.get(0));
    }

    private Declared<?> lookUp(YamlNode name, @Nullable ScenarioHost near, @Nullable Kind<?> wanted) {
        String word = name.word();
        int dot = word.indexOf('.');
        ScenarioHost host = dot < 0 ? near : host(YamlNode.scalar(name.place(), word.substring(0, dot)));
        String local = word.substring(dot + 1);
        if (host != null) {
            Declared<?> found = host.objects().get(local);
            if (found != null) {
                return found;
            }
            Kind<?> kind = vocabulary.kindNamed(local);
            if (kind != null) {
                return only(kind, host, name);
            }
        }
        List<Declared<?>> anywhere = dot < 0 ? objects.getOrDefault(word, List.of()) : List.of();
        if (anywhere.size() > 1) {
            throw name.error("several hosts have a " + YamlNode.quote(word) + "; name one of " + anywhere);
        }
        if (anywhere.isEmpty()) {
            mistakes.passOverLostObject(local);
            throw name.unknown(wanted == null ? "object" : wanted.name(), names(wanted, dot >= 0 || wanted == null));
        }
        return anywhere.get(0);
    }

    private Set<String> names(@Nullable Kind<?> kind, boolean qualified) {
        Set<String> names = new LinkedHashSet<>(qualified ? List.of() : hosts.keySet());
        for (ScenarioHost host : hosts()) {
            String prefix = qualified ? host.name() + "." : "";
            host.objects().forEach((name, object) -> {
                if (kind == null || object.kind() == kind) {
                    names.add(prefix + name);
                }
            });
            if (qualified && kind != null && kind.hasDefault()) {
                names.add(prefix + kind.name());
            }
        }
        return names;
    }

    @SuppressWarnings("unchecked") // the caller has compared the kinds
    private <T> Declared<T> checked(Declared<?> object) {
        object.check(this);
        return (Declared<T>) object;
    }

    /** What gives the name under the key {@code name}, if there is one, to the object that a step makes. */
    @SuppressWarnings("unchecked") // the kinds are compared
    public <T> Consumer<T> naming(Kind<T> kind, Keys keys, ScenarioHost host) {
        if (!keys.has("name")) {
            return made -> {};
        }
        YamlNode name = keys.get("name");
        Declared<?> object = host.objects().get(name.word());
        if (object == null || object.kind() != kind) {
            object = declare(kind, host, name, YamlNode.empty(name.place()));
        }
        return ((Declared<T>) object).madeByStep();
    }

    /** The variable that a node names, which later steps can then use. */
    public MutableLong variable(YamlNode name) {
        requireName(name);
        MutableLong variable = variables.get(name.word());
        if (variable == null) {
            variable = new MutableLong();
            variables.put(name.word(), variable);
        }
        return variable;
    }

    /** What follows a {@code $}: a variable, or a property of an object or a host. */
    LongSupplier reference(YamlNode path) {
        String word = path.word();
        int dot = word.lastIndexOf('.');
        if (dot < 0) {
            if (!variables.containsKey(word)) {
                mistakes.passOverLostVariable(word);
            }
            requireNoSubtraction(path, variables.keySet());
            return Objects.requireNonNull(variables.get(path.choice("variable", variables.keySet())))::get;
        }
        YamlNode property =
                YamlNode.scalar(path.place(), path.text().substring(path.text().lastIndexOf('.') + 1));
        ScenarioHost host = hosts.get(word.substring(0, dot));
        if (host != null) {
            return host.property(property);
        }
        Declared<?> object = findAny(YamlNode.scalar(path.place(), word.substring(0, dot)), null);
        requireNoSubtraction(property, object.kind().properties());
        String name = property.choice(
                object.kind().name() + " property", object.kind().properties());
        return () -> object.property(name);
    }

    /** A name may hold a hyphen, so {@code $i-1} is one name. */
    private static void requireNoSubtraction(YamlNode name, Collection<String> valid) {
        int minus = name.text().lastIndexOf('-');
        if (minus > 0
                && !valid.contains(name.word())
                && valid.contains(YamlNode.normalise(name.text().substring(0, minus)))) {
            throw name.error(YamlNode.quote(name.text()) + " is read as one name; to subtract, put a space before '-'");
        }
    }

    /** The number under a key, from 0 to {@code max}, which may be an {@link Expression}. */
    public LongSupplier value(Keys keys, String key, long fallback, long max) {
        return keys.has(key) ? Expression.of(keys.get(key), this, max) : Expression.constant(fallback);
    }

    /** The values for a layout's fields under a key, or none. */
    public FieldValues fields(Keys keys, String key, Structure layout) {
        return FieldValues.of(keys.optional(key), layout, this);
    }

    /** What writes the fields under the key {@code context} over those that the driver chose. */
    public <T extends Flyweight<T>> Consumer<T> edit(Keys keys, Supplier<Structure> layout) {
        return keys.has("context") ? fields(keys, "context", layout.get())::writeTo : context -> {};
    }

    /** Counts a buffer or a ring against {@link #MAX_MEMORY}. */
    public void reserve(YamlNode where, long bytes) {
        memory += bytes;
        if (memory > MAX_MEMORY) {
            throw mistakes.last(where.error(
                    "with this, buffers and rings pass the limit of " + (MAX_MEMORY >> 30) + " GiB in all"));
        }
    }

    /** Checks a list of steps that will be run {@code times} times, and returns what runs it once. */
    public Runnable steps(YamlNode list, long times) {
        return stepLists.check(list, times);
    }

    /** Checks a declaration, which another may be waiting for. */
    void checkDeclaration(YamlNode where, Runnable check) {
        chain++;
        mistakes.attempt(where, () -> {
            if (chain > MAX_CHAIN) {
                throw mistakes.last(where.error(
                        "a chain of declarations, each of which names the next, passes the limit of " + MAX_CHAIN));
            }
            check.run();
        });
        chain--;
    }

    /** Adds an action that runs once the hosts are up, before the first step. */
    public void beforeSteps(YamlNode where, Runnable action) {
        setup.add(new Step(where, action));
    }

    List<Step> setup() {
        return setup;
    }

    long totalSteps() {
        return stepLists.total();
    }

    void add(YamlNode name, ScenarioHost host) {
        requireName(name);
        if (hosts.put(name.word(), host) != null) {
            throw name.error("the host " + YamlNode.quote(name.text()) + " appears twice");
        }
    }

    Declared<?> declare(Kind<?> kind, ScenarioHost host, YamlNode name, YamlNode declaration) {
        requireName(name);
        host.requireDriver(name, "'" + kind.section() + "'");
        if (hosts.containsKey(name.word()) || host.objects().containsKey(name.word())) {
            throw name.error(YamlNode.quote(name.text()) + " already names a host, or something of " + host.name());
        }
        Declared<?> object = new Declared<>(kind, host, name.text(), declaration, mistakes);
        host.objects().put(name.word(), object);
        objects.putIfAbsent(name.word(), new ArrayList<>());
        Objects.requireNonNull(objects.get(name.word())).add(object);
        return object;
    }

    private static void requireName(YamlNode name) {
        String word = name.word();
        boolean valid = !word.isEmpty() && word.length() <= MAX_NAME_LENGTH && Character.isLetter(word.charAt(0));
        for (int i = 1; valid && i < word.length(); i++) {
            valid = Character.isLetterOrDigit(word.charAt(i)) || word.charAt(i) == '_';
        }
        if (!valid) {
            throw name.error(YamlNode.quote(name.text()) + " can't be a name: use a letter, then letters, digits, '_'"
                    + " or '-', at most " + MAX_NAME_LENGTH + " in all");
        }
    }
}
