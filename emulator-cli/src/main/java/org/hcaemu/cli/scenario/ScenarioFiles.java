package org.hcaemu.cli.scenario;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Function;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.scenario.yaml.Signature;
import org.hcaemu.cli.scenario.yaml.YamlFile;
import org.hcaemu.cli.scenario.yaml.YamlNode;

/** The files that a scenario names, and among them those whose steps it includes. */
public final class ScenarioFiles {
    private static final int MAX_DEPTH = 8;
    private static final int MAX_INCLUDES = 1000;
    private static final Signature INCLUDED = Signature.of("included file: steps version title");

    private final Mistakes mistakes;
    private final List<Path> named = new ArrayList<>();
    private final Deque<Path> including = new ArrayDeque<>();
    private Path folder;
    private int includes;
    private long bytes;
    private long weight;

    ScenarioFiles(Path folder, Mistakes mistakes) {
        this.folder = folder;
        this.mistakes = mistakes;
    }

    List<Path> named() {
        return named;
    }

    /** The file that a node names, relative to the folder of the file in which the node stands. */
    public Path resolve(YamlNode node) {
        try {
            Path file = folder.resolve(node.text());
            named.add(file);
            return file;
        } catch (InvalidPathException e) {
            throw node.error(YamlNode.quote(node.text()) + " is not a file's name");
        }
    }

    /** Reads the file that a node names, and has its list of steps checked. */
    public Runnable include(YamlNode name, Function<YamlNode, Runnable> check) {
        Path file = resolve(name);
        Path real;
        YamlNode steps;
        try {
            real = file.toRealPath();
            admit(name, real);
            try (InputStream in = Files.newInputStream(file)) {
                steps = stepsOf(YamlFile.read(file.toString(), in));
            }
        } catch (IOException e) {
            throw name.error(
                    String.valueOf(BadInput.of("cannot read " + file, e).getMessage()));
        }
        weight += steps.weight();
        requireWithin(name, weight, YamlFile.MAX_NODES, "values");
        Path outer = folder;
        folder = file.resolveSibling("");
        including.push(real);
        try {
            return check.apply(steps);
        } finally {
            including.pop();
            folder = outer;
        }
    }

    private void admit(YamlNode name, Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw name.error(YamlNode.quote(name.text()) + " is not a regular file");
        }
        if (including.contains(file)) {
            throw name.error(YamlNode.quote(name.text()) + " includes itself");
        }
        bytes += Files.size(file);
        requireWithin(name, including.size() + 1L, MAX_DEPTH, "levels");
        requireWithin(name, ++includes, MAX_INCLUDES, "files");
        requireWithin(name, bytes, YamlFile.MAX_BYTES, "bytes");
    }

    private void requireWithin(YamlNode name, long count, long limit, String what) {
        if (count > limit) {
            throw mistakes.last(name.error("with this, what is included passes the limit of " + limit + " " + what));
        }
    }

    private static YamlNode stepsOf(YamlNode root) {
        if (!root.isMapping()) {
            return root;
        }
        Scenario.requireKnownVersion(root);
        for (YamlNode.Entry entry : root.entries()) {
            if (entry.key().word().equals("hosts")) {
                throw entry.key().error("an included file has only steps; the scenario that includes it has the hosts");
            }
        }
        return INCLUDED.read(root).get("steps");
    }
}
