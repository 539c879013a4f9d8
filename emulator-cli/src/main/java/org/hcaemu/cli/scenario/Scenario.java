package org.hcaemu.cli.scenario;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hcaemu.cli.scenario.yaml.Keys;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.cli.scenario.yaml.YamlFile;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.device.AwkwardMode;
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
    private static final String TOP_LEVEL = "scenario: version title seed awkward allow show hosts steps";

    private final Stage stage = new Stage();
    private final Scope scope;
    private final String title;
    private final long seed;
    private final @Nullable Set<Topic> topics;
    private final Set<AwkwardMode> awkward;
    private final Set<Rule> allowed;
    private final Runnable steps;

    private Scenario(YamlNode root, Path folder, Vocabulary vocabulary) {
        if (!root.isMapping()) {
            String found = root.isEmpty() ? "the file is empty" : "this is not a scenario";
            throw root.error(found + ": it needs the keys 'hosts' and 'steps'");
        }
        requireKnownVersion(root);
        Keys keys = Signature.of(TOP_LEVEL).read(root);
        scope = new Scope(stage, folder, vocabulary);
        title = keys.optional("title").isEmpty()
                ? root.place().file()
                : keys.get("title").text();
        seed = keys.number("seed", 0, 0, -1);
        topics = keys.has("show") ? YamlNode.choices("topic", keys.get("show"), Topic.values()) : null;
        awkward = YamlNode.choices("mode", keys.optional("awkward"), AwkwardMode.values());
        allowed = YamlNode.choices("rule", keys.optional("allow"), Rule.values());
        declare(keys.get("hosts"));
        steps = scope.steps(keys.get("steps"), 1);
    }

    /** Reads and checks a scenario. Messages call it {@code name}, and the files it names lie in {@code folder}. */
    public static Scenario read(String name, InputStream in, Path folder, Vocabulary vocabulary) throws IOException {
        return new Scenario(YamlFile.read(name, in), folder, vocabulary);
    }

    /** The version comes before all else, as a later one may have keys that are unknown here. */
    private static void requireKnownVersion(YamlNode root) {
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

    /** Names come first and their declarations after, so that a declaration can name a later one. */
    private void declare(YamlNode hosts) {
        List<YamlNode.Entry> members = members(hosts);
        if (members.isEmpty() || members.size() > MAX_HOSTS) {
            throw hosts.error("a scenario has 1 to " + MAX_HOSTS + " hosts, not " + members.size());
        }
        Map<Long, ScenarioHost> byMac = new HashMap<>();
        for (YamlNode.Entry member : members) {
            ScenarioHost host = new ScenarioHost(
                    member.key().text(), byMac.size(), scope.vocabulary().host().read(member.value()), stage);
            scope.add(member.key(), host);
            ScenarioHost twin = byMac.put(host.mac(), host);
            if (twin != null) {
                throw member.key().error(host.name() + " has the same MAC address as " + twin.name());
            }
        }
        List<Declared<?>> declared = new ArrayList<>();
        for (ScenarioHost host : scope.hosts()) {
            for (Kind<?> kind : scope.vocabulary().kinds()) {
                for (YamlNode.Entry member : members(host.keys().optional(kind.section()))) {
                    if (declared.size() == MAX_OBJECTS) {
                        throw member.key().error("a scenario declares at most " + MAX_OBJECTS + " objects");
                    }
                    declared.add(scope.declare(kind, host, member.key(), member.value()));
                }
            }
        }
        for (Declared<?> object : declared) {
            object.check(scope);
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
        return scope.files();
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
