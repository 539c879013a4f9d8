package org.hcaemu.cli.scenario.yaml;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.InputText;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.events.SequenceStartEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/** Builds the nodes of a file's one document from the parser's events, within limits of depth and size. */
final class NodeBuilder {
    static final int MAX_DEPTH = 32;

    private record Anchored(YamlNode node, int nodes, int height) {}

    private final String file;
    private final String text;
    private final Parser parser;
    private final Set<String> mistakes = new LinkedHashSet<>();
    private final Map<String, Anchored> anchors = new HashMap<>();
    private int nodes;
    private int deepest;

    NodeBuilder(String file, String text) {
        this.file = file;
        this.text = text;
        LoadSettings settings = YamlFile.settingsFor(text);
        parser = new ParserImpl(settings, new StreamReader(settings, text));
    }

    YamlNode document() {
        parser.next();
        YamlNode root = YamlNode.empty(new YamlNode.Place(file, 1, 1));
        while (parser.next() instanceof DocumentStartEvent) {
            YamlNode document = node(1);
            parser.next();
            if (!root.isEmpty() && !document.isEmpty()) {
                throw document.error("a second YAML document starts here; a file holds one scenario");
            }
            root = document.isEmpty() ? root : document;
        }
        if (!mistakes.isEmpty()) {
            throw new BadInput(mistakes);
        }
        return root;
    }

    private YamlNode node(int depth) {
        NodeEvent event = (NodeEvent) parser.next();
        YamlNode.Place place = SyntaxErrors.placeOf(file, event.getStartMark());
        if (event instanceof AliasEvent alias) {
            return aliased(place, alias.getAlias().getValue(), depth);
        }
        int nodesBefore = nodes;
        int deepestBefore = deepest;
        deepest = 0;
        count(place, event instanceof ScalarEvent value ? YamlNode.weightOf(value.getValue()) : 1, depth);
        YamlNode node;
        if (event instanceof ScalarEvent scalar) {
            node = scalar(place, scalar);
        } else {
            node = event instanceof SequenceStartEvent ? list(place, depth) : mapping(place, depth);
        }
        if (event.getAnchor().isPresent()) {
            anchors.put(event.getAnchor().get().getValue(), new Anchored(node, nodes - nodesBefore, deepest - depth));
        }
        deepest = Math.max(deepest, deepestBefore);
        return node;
    }

    private YamlNode scalar(YamlNode.Place place, ScalarEvent scalar) {
        String value = scalar.getValue();
        if (value.indexOf(InputText.REPLACEMENT) >= 0 && mistakes.size() < YamlFile.MAX_MISTAKES) {
            refuseUnreadBytes(scalar);
        }
        boolean nothing = scalar.isPlain() && (value.isEmpty() || value.equals("~") || value.equals("null"));
        return nothing ? YamlNode.empty(place) : YamlNode.scalar(place, value);
    }

    /** The character itself can still be written as an escape. */
    private void refuseUnreadBytes(ScalarEvent scalar) {
        Mark start = scalar.getStartMark().orElseThrow();
        int end = scalar.getEndMark().orElseThrow().getPointer();
        for (int i = start.getPointer(); i < end; i++) {
            if (start.getBuffer()[i] == InputText.REPLACEMENT) {
                note(SyntaxErrors.placeOf(file, text, text.offsetByCodePoints(0, i))
                        .error("this value has bytes that are no UTF-8; save the file as UTF-8"));
                return;
            }
        }
    }

    private void note(BadInput mistake) {
        if (mistakes.size() < YamlFile.MAX_MISTAKES) {
            mistakes.addAll(mistake.messages());
        }
    }

    private YamlNode aliased(YamlNode.Place place, String name, int depth) {
        Anchored anchored = anchors.get(name);
        if (anchored == null) {
            throw YamlNode.scalar(place, name).unknown("anchor", anchors.keySet());
        }
        YamlNode node = anchored.node();
        count(place, anchored.nodes(), depth + anchored.height());
        return node;
    }

    private void count(YamlNode.Place place, int more, int depth) {
        nodes += more;
        deepest = Math.max(deepest, depth);
        if (depth > MAX_DEPTH) {
            throw place.error("the nesting is deeper than the limit of " + MAX_DEPTH + " levels");
        }
        if (nodes > YamlFile.MAX_NODES) {
            throw place.error(
                    "with its aliases expanded, the file passes the limit of " + YamlFile.MAX_NODES + " values");
        }
    }

    private boolean atEnd() {
        boolean end = parser.peekEvent() instanceof CollectionEndEvent;
        if (end) {
            parser.next();
        }
        return end;
    }

    private YamlNode list(YamlNode.Place place, int depth) {
        List<YamlNode> items = new ArrayList<>();
        while (!atEnd()) {
            items.add(node(depth + 1));
        }
        return YamlNode.list(place, items);
    }

    private YamlNode mapping(YamlNode.Place place, int depth) {
        Map<String, YamlNode.Entry> entries = new LinkedHashMap<>();
        while (!atEnd()) {
            YamlNode key = node(depth + 1);
            YamlNode.Entry earlier = entries.put(key.word(), new YamlNode.Entry(key, node(depth + 1)));
            if (earlier != null) {
                note(key.error("the key " + YamlNode.quote(key.text()) + " appears twice; it is also on line "
                        + earlier.key().place().line()));
            }
        }
        YamlNode.Entry merge = entries.remove("<<");
        for (YamlNode merged :
                merge == null ? List.<YamlNode>of() : merge.value().items()) {
            for (YamlNode.Entry entry : merged.entries()) {
                entries.putIfAbsent(entry.key().word(), entry);
            }
        }
        return YamlNode.mapping(place, new ArrayList<>(entries.values()));
    }
}
