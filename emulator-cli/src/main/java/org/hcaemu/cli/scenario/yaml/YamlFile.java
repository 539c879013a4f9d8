package org.hcaemu.cli.scenario.yaml;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.hcaemu.cli.io.BadInput;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.DocumentStartEvent;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.events.SequenceStartEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/** Builds the nodes of a file's one document from the parser's events, within limits of depth and size. */
public final class YamlFile {
    static final int MAX_DEPTH = 32;

    /** An alias counts as all the nodes that it stands for. */
    static final int MAX_NODES = 1_000_000;

    /** A long scalar counts as one more node for so many characters. */
    private static final int NODE_CHARACTERS = 16;

    private record Anchored(YamlNode node, int nodes, int height) {}

    private final String file;
    private final Parser parser;
    private final Map<String, Anchored> anchors = new HashMap<>();
    private int nodes;
    private int deepest;

    private YamlFile(String file, String text) {
        this.file = file;
        // One buffer for the whole text: refilling a small one takes quadratic time on a long scalar.
        LoadSettings settings = LoadSettings.builder()
                .setBufferSize(text.length() + 1)
                .setCodePointLimit(Integer.MAX_VALUE)
                .build();
        parser = new ParserImpl(settings, new StreamReader(settings, text));
    }

    /** Reads a document. Messages call it {@code file}. */
    public static YamlNode read(String file, InputStream in) throws IOException {
        String text = YamlText.read(file, in);
        int tabbed = YamlText.firstTabbedLine(text);
        return tabbed == 0 ? parse(file, YamlText.indentWithSpaces(text, 1)) : parseTabbed(file, text, tabbed);
    }

    /** Tabs are taken unless their width would decide the meaning. */
    private static YamlNode parseTabbed(String file, String text, int firstLine) {
        List<YamlNode> readings = new ArrayList<>();
        List<BadInput> refusals = new ArrayList<>();
        for (int width : List.of(8, 4, 2)) {
            try {
                readings.add(parse(file, YamlText.indentWithSpaces(text, width)));
            } catch (BadInput e) {
                refusals.add(e);
            }
        }
        if (readings.isEmpty() && !text.contains("\n ")) {
            throw refusals.get(0);
        }
        if (readings.isEmpty() || !readings.stream().allMatch(readings.get(0)::hasSameContent)) {
            throw new YamlNode.Place(file, firstLine, 1)
                    .error("tabs and spaces are mixed, and no one width of a tab gives a clear meaning; use spaces");
        }
        return readings.get(0);
    }

    private static YamlNode parse(String file, String text) {
        try {
            return new YamlFile(file, text).document();
        } catch (MarkedYamlEngineException e) {
            String spaced = YamlText.separateWithSpaces(text);
            if (!spaced.equals(text)) {
                return parse(file, spaced);
            }
            throw syntaxError(file, e);
        } catch (ReaderException e) {
            String before = text.substring(0, Math.max(0, text.indexOf(e.getCodePoint())));
            int line = before.split("\n", -1).length;
            throw new YamlNode.Place(file, line, before.length() - before.lastIndexOf('\n'))
                    .error(String.format(
                            "the character U+%04X can't be in YAML; is this a text file?", e.getCodePoint()));
        } catch (YamlEngineException | IllegalArgumentException e) {
            throw new BadInput(file + ": this is not valid YAML: " + e.getMessage(), e);
        }
    }

    private static BadInput syntaxError(String file, MarkedYamlEngineException e) {
        YamlNode.Place place = placeOf(file, e.getProblemMark());
        String cause = "this is not valid YAML: " + e.getProblem().strip();
        if (e.getContext() != null && e.getContextMark().isPresent()) {
            cause += ", " + e.getContext() + " that starts on line "
                    + placeOf(file, e.getContextMark()).line();
        }
        boolean indentation = cause.contains("<block end>") || cause.contains("mapping values are not allowed");
        return place.error(indentation ? cause + "; check the indentation, and quote a text that holds ': '" : cause);
    }

    private static YamlNode.Place placeOf(String file, Optional<Mark> mark) {
        return mark.isEmpty()
                ? new YamlNode.Place(file, 1, 1)
                : new YamlNode.Place(file, mark.get().getLine() + 1, mark.get().getColumn() + 1);
    }

    private YamlNode document() {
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
        return root;
    }

    private YamlNode node(int depth) {
        NodeEvent event = (NodeEvent) parser.next();
        YamlNode.Place place = placeOf(file, event.getStartMark());
        if (event instanceof AliasEvent alias) {
            return aliased(place, alias.getAlias().getValue(), depth);
        }
        int nodesBefore = nodes;
        int deepestBefore = deepest;
        deepest = 0;
        count(place, event instanceof ScalarEvent text ? 1 + text.getValue().length() / NODE_CHARACTERS : 1, depth);
        YamlNode node;
        if (event instanceof ScalarEvent scalar) {
            String text = scalar.getValue();
            boolean nothing = scalar.isPlain() && (text.isEmpty() || text.equals("~") || text.equals("null"));
            node = nothing ? YamlNode.empty(place) : YamlNode.scalar(place, text);
        } else {
            node = event instanceof SequenceStartEvent ? list(place, depth) : mapping(place, depth);
        }
        if (event.getAnchor().isPresent()) {
            anchors.put(event.getAnchor().get().getValue(), new Anchored(node, nodes - nodesBefore, deepest - depth));
        }
        deepest = Math.max(deepest, deepestBefore);
        return node;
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
        if (nodes > MAX_NODES) {
            throw place.error("with its aliases expanded, the file passes the limit of " + MAX_NODES + " values");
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
                throw key.error("the key " + YamlNode.quote(key.text()) + " appears twice; it is also on line "
                        + earlier.key().place().line());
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
