package org.hcaemu.cli.scenario;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.cli.scenario.yaml.YamlFile;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.fabric.Fabric;
import org.hcaemu.testbed.Testbed;
import org.hcaemu.trace.Topic;
import org.hcaemu.trace.misuse.Rule;
import org.jspecify.annotations.Nullable;

/** A scenario that has been checked from end to end, and can be run once. */
public final class Scenario {
    /** The newest version of the format. Every earlier one is read as well. */
    public static final int VERSION = 1;

    private static final int MAX_HOSTS = 256;
    private static final int MAX_OBJECTS = 65_536;
    private static final String TOP_LEVEL = "scenario: version title link seed awkward allow show hosts steps";

    private final Stage stage;
    private final Scope scope;
    private final Set<AwkwardMode> awkward = EnumSet.noneOf(AwkwardMode.class);
    private final Set<Rule> allowed = EnumSet.noneOf(Rule.class);
    private String title;
    private long seed;
    private @Nullable Set<Topic> topics;
    private Runnable steps = () -> {};

    private Scenario(YamlNode root, Path folder, Vocabulary vocabulary) {
        if (!root.isMapping()) {
            String found = root.isEmpty() ? "the file is empty" : "this is not a scenario";
            throw root.error(found + ": it needs the keys 'hosts' and 'steps'");
        }
        requireKnownVersion(root);
        Keys keys = Signature.of(TOP_LEVEL).read(root);
        stage = new Stage(root.place().file());
        scope = new Scope(stage, folder, vocabulary);
        title = root.place().file();
        ifGiven(keys, "title", node -> title = node.isEmpty() ? title : node.text());
        ifGiven(keys, "link", node -> stage.link = node.choice("link layer", LinkLayer.values()));
        ifGiven(keys, "seed", node -> seed = Quantities.number(node));
        ifGiven(keys, "show", node -> topics = YamlNode.choices("topic", node, Topic.values()));
        ifGiven(keys, "awkward", node -> awkward.addAll(YamlNode.choices("mode", node, AwkwardMode.values())));
        ifGiven(keys, "allow", node -> allowed.addAll(YamlNode.choices("rule", node, Rule.values())));
        scope.mistakes().attempt(root, () -> {
            if (addHosts(keys.get("hosts"))) {
                declareObjects();
                steps = scope.steps(keys.get("steps"), 1);
            }
        });
        scope.mistakes().raise();
    }

    private void ifGiven(Keys keys, String key, Consumer<YamlNode> reader) {
        if (keys.has(key)) {
            scope.mistakes().attempt(keys.get(key), () -> reader.accept(keys.get(key)));
        }
    }

    /** Reads and checks a scenario. Messages call it {@code name}, and the files it names lie in {@code folder}. */
    public static Scenario read(String name, InputStream in, Path folder, Vocabulary vocabulary) throws IOException {
        return new Scenario(YamlFile.read(name, in), folder, vocabulary);
    }

    /** The version comes before all else, as a later one may have keys that are unknown here. */
    static void requireKnownVersion(YamlNode root) {
        for (YamlNode.Entry entry : root.entries()) {
            if (entry.key().word().equals("version")) {
                long version = Quantities.number(entry.value(), 1, Integer.MAX_VALUE);
                if (version > VERSION) {
                    throw entry.value()
                            .error("version " + version + " needs a newer hcaemu; this one reads version " + VERSION);
                }
            }
        }
    }

    /** Returns whether all are right. All else names them, so little could be said of it otherwise. */
    private boolean addHosts(YamlNode hosts) {
        List<YamlNode.Entry> members = members(hosts);
        int most = link() == LinkLayer.ETHERNET ? MAX_HOSTS : Fabric.MOST_INFINIBAND_PORTS;
        if (members.isEmpty() || members.size() > most) {
            throw hosts.error("a scenario has 1 to " + most + " hosts, not " + members.size());
        }
        boolean right = true;
        for (YamlNode.Entry member : members) {
            right &= scope.mistakes().attempt(member.value(), () -> addHost(member.key(), member.value()));
        }
        return right;
    }

    private void addHost(YamlNode name, YamlNode declaration) {
        ScenarioHost host = new ScenarioHost(
                name.text(), scope.hosts().size(), scope.vocabulary().host().read(declaration), stage);
        scope.add(name, host);
        for (ScenarioHost other : scope.hosts()) {
            if (other != host && other.mac() == host.mac()) {
                throw name.error(host.name() + " has the same MAC address as " + other.name());
            }
        }
    }

    /** Names come first and their declarations after, so that a declaration can name a later one. */
    private void declareObjects() {
        List<Declared<?>> declared = new ArrayList<>();
        Mistakes mistakes = scope.mistakes();
        for (ScenarioHost host : scope.hosts()) {
            for (Kind<?> kind : scope.vocabulary().kinds()) {
                for (YamlNode.Entry member : members(host.keys().optional(kind.section()))) {
                    if (declared.size() == MAX_OBJECTS) {
                        throw member.key().error("a scenario declares at most " + MAX_OBJECTS + " objects");
                    }
                    if (!mistakes.attempt(
                            member.value(),
                            () -> declared.add(scope.declare(kind, host, member.key(), member.value())))) {
                        mistakes.loseObject(member.key());
                    }
                }
            }
        }
        for (Declared<?> object : declared) {
            mistakes.attempt(object.keys().node(), () -> object.check(scope));
        }
    }

    /** Named things: a mapping from names to their keys, or a list of names and of such mappings. */
    private static List<YamlNode.Entry> members(YamlNode section) {
        List<YamlNode.Entry> members = new ArrayList<>();
        for (YamlNode item : section.items()) {
            if (item.isScalar()) {
                members.add(new YamlNode.Entry(item, YamlNode.empty(item.place())));
            } else {
                members.addAll(item.entries());
            }
        }
        return members;
    }

    public String title() {
        return title;
    }

    public LinkLayer link() {
        return stage.link;
    }

    public long seed() {
        return seed;
    }

    /** The topics that the scenario asks to have shown, if it does. */
    public @Nullable Set<Topic> topics() {
        return topics;
    }

    /** The rules whose mistakes the scenario declares harmless. */
    public Set<Rule> allowed() {
        return allowed;
    }

    /** The files that its steps read. */
    public List<Path> files() {
        return scope.files().named();
    }

    /** How many steps a whole run takes. */
    public long totalSteps() {
        return scope.totalSteps();
    }

    public long stepsStarted() {
        return stage.stepsStarted();
    }

    /**
     * Adds the hosts to an empty testbed, creates what they declare, and performs the steps.
     *
     * @param moreModes the awkward modes beyond the scenario's own
     * @throws StepFailure at the first step that fails
     */
    public void run(Testbed testbed, Set<AwkwardMode> moreModes, RunObserver observer) {
        awkward.addAll(moreModes);
        stage.open(testbed, observer);
        try {
            perform();
        } finally {
            stage.close();
        }
    }

    private void perform() {
        for (ScenarioHost host : scope.hosts()) {
            host.start(awkward);
            stage.observer().onHost(host.running());
        }
        for (ScenarioHost host : scope.hosts()) {
            new Step(host.keys().node(), host::startDriver).run(stage);
        }
        for (Step creation : scope.setup()) {
            creation.run(stage);
        }
        steps.run();
    }
}
