package org.hcaemu.cli.scenario.yaml;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.hcaemu.cli.io.BadInput;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;

/** Reads a file's one document, however it is laid out. */
public final class YamlFile {
    /** How many of a scenario's mistakes are told. */
    public static final int MAX_MISTAKES = 100;

    public static final int MAX_BYTES = 8 << 20;

    /** An alias counts as all the nodes that it stands for. */
    public static final int MAX_NODES = 1_000_000;

    /** These are valid in a key, where they would pass for its name. */
    private static final Pattern NO_BREAK_MARGIN = Pattern.compile("(?m)^ *+\u00a0");

    private YamlFile() {}

    /** Reads a document. Messages call it {@code file}. */
    public static YamlNode read(String file, InputStream in) throws IOException {
        String text = YamlText.read(file, in);
        int tabbed = ("\n" + text).indexOf("\n\t");
        return tabbed < 0 ? parse(file, text, 1) : parseTabbed(file, text, tabbed);
    }

    /** One buffer for the whole text: refilling a small one takes quadratic time on a long scalar. */
    static LoadSettings settingsFor(String text) {
        return LoadSettings.builder()
                .setBufferSize(text.length() + 1)
                .setCodePointLimit(Integer.MAX_VALUE)
                .build();
    }

    /** Tabs are taken unless their width would decide the meaning. */
    private static YamlNode parseTabbed(String file, String text, int firstTab) {
        List<YamlNode> readings = new ArrayList<>();
        List<BadInput> refusals = new ArrayList<>();
        for (int width : List.of(8, 4, 2)) {
            try {
                readings.add(parse(file, text, width));
            } catch (BadInput e) {
                refusals.add(e);
            }
        }
        if (readings.isEmpty() && !text.contains("\n ")) {
            throw refusals.get(0);
        }
        if (readings.isEmpty() || !readings.stream().allMatch(readings.get(0)::hasSameContent)) {
            throw SyntaxErrors.placeOf(file, text, firstTab)
                    .error("tabs and spaces are mixed, and no one width of a tab gives a clear meaning; use spaces");
        }
        return readings.get(0);
    }

    private static YamlNode parse(String file, String text, int tabWidth) {
        try {
            return parseRespacing(file, text, tabWidth);
        } catch (MarkedYamlEngineException e) {
            String spaced = text.replace('\u00a0', ' ').replace(Blanks.TAB, " ".repeat(tabWidth));
            throw SyntaxErrors.describe(file, spaced, e, mended -> reach(file, mended));
        } catch (ReaderException e) {
            throw SyntaxErrors.describe(file, text, e);
        } catch (YamlEngineException | IllegalArgumentException e) {
            throw new BadInput(file + ": this is not valid YAML: " + e.getMessage(), e);
        }
    }

    /** Changes no more blanks than it takes to make the text valid. */
    private static YamlNode parseRespacing(String file, String text, int tabWidth) {
        if (!Blanks.occurIn(text)
                || (tabWidth == 1 && !NO_BREAK_MARGIN.matcher(text).find() && reach(file, text) == Integer.MAX_VALUE)) {
            return new NodeBuilder(file, text).document();
        }
        try {
            return new NodeBuilder(file, Blanks.respace(text, tabWidth, Blanks.TAB)).document();
        } catch (MarkedYamlEngineException stillInvalid) {
            return new NodeBuilder(file, Blanks.respace(text, tabWidth, Blanks.ALL)).document();
        }
    }

    /** The line at which a text stops being valid YAML, or the largest number if it never does. */
    private static int reach(String file, String text) {
        try {
            new NodeBuilder(file, text).document();
        } catch (MarkedYamlEngineException e) {
            return SyntaxErrors.placeOf(file, e.getProblemMark()).line();
        } catch (BadInput otherMistake) {
            return Integer.MAX_VALUE;
        }
        return Integer.MAX_VALUE;
    }
}
