package org.hcaemu.cli.scenario.yaml;

import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.hcaemu.cli.io.BadInput;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;

/** Says what the parser's complaints mean to whoever wrote the file. */
final class SyntaxErrors {
    /** A word where a key can stand, with no colon after it, nor anything that would end a list's item. */
    private static final Pattern BARE_WORD =
            Pattern.compile("(?:^ *+(?:- ++)?|[,{\\[] *+)([\\w-]++)(?![^ {\\[]| *+[:,}\\]])");

    private static final int SUSPECTS_IN_A_LINE = 4;

    private SyntaxErrors() {}

    static YamlNode.Place placeOf(String file, Optional<Mark> mark) {
        return mark.isEmpty()
                ? new YamlNode.Place(file, 1, 1)
                : new YamlNode.Place(file, mark.get().getLine() + 1, mark.get().getColumn() + 1);
    }

    /** The place of the character at an index. */
    static YamlNode.Place placeOf(String file, String text, int index) {
        String before = text.substring(0, index);
        return new YamlNode.Place(file, before.split("\n", -1).length, index - before.lastIndexOf('\n'));
    }

    static BadInput describe(String file, String text, ReaderException e) {
        return placeOf(file, text, Math.max(0, text.indexOf(e.getCodePoint())))
                .error(String.format(
                        "the character U+%04X can't be in YAML; save the file as UTF-8", e.getCodePoint()));
    }

    /** @param reach the line at which a text stops being valid */
    static BadInput describe(String file, String text, MarkedYamlEngineException e, ToIntFunction<String> reach) {
        YamlNode.Place place = placeOf(file, e.getProblemMark());
        int context = e.getContextMark().isPresent()
                ? placeOf(file, e.getContextMark()).line()
                : place.line();
        String[] lines = text.split("\n", -1);
        int previous = place.line() - 1;
        while (previous > 1 && lines[previous - 1].matches(" *(#.*)?")) {
            previous--;
        }
        // The parser notices a missing colon late, so each suspect is tried with one.
        for (int suspect : new int[] {place.line(), previous, context}) {
            String line = suspect < 1 ? "" : lines[suspect - 1];
            for (MatchResult word :
                    BARE_WORD.matcher(line).results().limit(SUSPECTS_IN_A_LINE).toList()) {
                String[] mended = lines.clone();
                mended[suspect - 1] = line.substring(0, word.end()) + ": " + line.substring(word.end());
                if (reach.applyAsInt(String.join("\n", mended)) > place.line()) {
                    return new YamlNode.Place(file, suspect, word.end() + 1)
                            .error("a ':' is missing after " + YamlNode.quote(word.group(1)));
                }
            }
        }
        String cause = "this is not valid YAML: " + e.getProblem().strip();
        if (e.getContext() != null && e.getContextMark().isPresent()) {
            cause += ", " + e.getContext() + " that starts on line " + context;
        }
        boolean indentation = cause.contains("<block end>") || cause.contains("mapping values are not allowed");
        return place.error(indentation ? cause + "; check the indentation, and quote a text that holds ': '" : cause);
    }
}
