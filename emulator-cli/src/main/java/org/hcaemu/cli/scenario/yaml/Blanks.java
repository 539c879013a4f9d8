package org.hcaemu.cli.scenario.yaml;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.scanner.Scanner;
import org.snakeyaml.engine.v2.scanner.ScannerImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.tokens.ScalarToken;

/**
 * Puts spaces for the tabs and no-break spaces that lay a file out, which YAML refuses, and leaves those that are part
 * of a value. To tell them apart it scans a copy in which all of them are spaces.
 */
final class Blanks {
    static final String TAB = "\t";
    static final String ALL = "\t\u00a0";

    /** One line as it was written, and as it will be parsed. */
    private static final class Line {
        final int[] written;
        final int[] spaced;

        /** How many characters the margin has. */
        final int margin;

        final int tabWidth;

        /** The characters of the margin, from this one on, belong to a block of text. */
        int content;

        Line(String text, int tabWidth, String separators) {
            written = text.codePoints().toArray();
            this.tabWidth = text.startsWith(TAB) ? tabWidth : 1;
            spaced = text.codePoints()
                    .map(c -> separators.indexOf(c) >= 0 ? ' ' : c)
                    .toArray();
            margin = (int) text.codePoints()
                    .takeWhile(c -> c == ' ' || ALL.indexOf(c) >= 0)
                    .count();
            content = margin;
        }

        int widthOf(int index) {
            return written[index] == '\t' ? tabWidth : 1;
        }

        int marginWidth() {
            int width = 0;
            for (int i = 0; i < margin; i++) {
                width += widthOf(i);
            }
            return width;
        }

        /** Keeps what was written after the margin, from one column to before another. */
        void keep(int from, int to, int shift) {
            for (int i = Math.max(margin, from - shift); i < Math.min(written.length, (long) to - shift); i++) {
                spaced[i] = written[i];
            }
        }

        /** Keeps all that was written from a column of the margin on. */
        void keepFrom(int column) {
            content = 0;
            for (int width = 0; content < margin && width < column; content++) {
                width += widthOf(content);
            }
            System.arraycopy(written, 0, spaced, 0, written.length);
        }

        void appendTo(StringBuilder text) {
            for (int i = 0; i < spaced.length; i++) {
                if (i < content) {
                    text.append(" ".repeat(widthOf(i)));
                } else {
                    text.appendCodePoint(spaced[i]);
                }
            }
        }
    }

    private final List<Line> lines = new ArrayList<>();

    private Blanks(String text, int tabWidth, String separators) {
        for (String line : text.split("\n", -1)) {
            lines.add(new Line(line, tabWidth, separators));
        }
    }

    static boolean occurIn(String text) {
        return ALL.chars().anyMatch(blank -> text.indexOf(blank) >= 0);
    }

    /**
     * The text with spaces in its margins.
     *
     * @param tabWidth of the tabs in a margin that starts with one
     * @param separators the blanks that also become spaces between the words of a line
     */
    static String respace(String text, int tabWidth, String separators) {
        Blanks blanks = new Blanks(text, tabWidth, separators);
        blanks.keepValues();
        return blanks.text();
    }

    private String text() {
        StringBuilder text = new StringBuilder();
        for (Line line : lines) {
            line.appendTo(text);
            text.append('\n');
        }
        return text.substring(0, text.length() - 1);
    }

    private void keepValues() {
        String text = text();
        LoadSettings settings = YamlFile.settingsFor(text);
        List<ScalarToken> blocks = new ArrayList<>();
        int[] shifts = lines.stream()
                .mapToInt(line -> line.marginWidth() - line.margin)
                .toArray();
        for (Scanner scanner = new ScannerImpl(settings, new StreamReader(settings, text)); scanner.hasNext(); ) {
            if (scanner.next() instanceof ScalarToken scalar) {
                Mark start = scalar.getStartMark().orElseThrow();
                Mark end = scalar.getEndMark().orElseThrow();
                if (scalar.getStyle() == ScalarStyle.LITERAL || scalar.getStyle() == ScalarStyle.FOLDED) {
                    blocks.add(scalar);
                    continue;
                }
                for (int i = start.getLine(); i <= end.getLine(); i++) {
                    lines.get(i)
                            .keep(
                                    i == start.getLine() ? start.getColumn() : 0,
                                    i == end.getLine() ? end.getColumn() : Integer.MAX_VALUE,
                                    shifts[i]);
                }
            }
        }
        keepBlocks(blocks);
    }

    /** A block is indented as far as its first line. Where all other lines use spaces, only spaces count for that. */
    private void keepBlocks(List<ScalarToken> blocks) {
        boolean spacesOnly = isIndentedWithSpaces(blocks);
        for (ScalarToken block : blocks) {
            List<Line> body = lines.subList(firstLine(block), endLine(block));
            int indent = body.stream()
                    .filter(line -> line.margin < line.written.length)
                    .findFirst()
                    .map(line -> spacesOnly && line.written[0] == ' ' ? leadingSpaces(line) : line.marginWidth())
                    .orElse(Integer.MAX_VALUE);
            body.forEach(line -> line.keepFrom(indent));
        }
    }

    private boolean isIndentedWithSpaces(List<ScalarToken> blocks) {
        List<Line> outside = new ArrayList<>();
        int from = 0;
        for (ScalarToken block : blocks) {
            outside.addAll(lines.subList(from, firstLine(block)));
            from = endLine(block);
        }
        outside.addAll(lines.subList(from, lines.size()));
        return outside.stream()
                .allMatch(line -> line.margin == line.written.length || line.margin == leadingSpaces(line));
    }

    private static int leadingSpaces(Line line) {
        return (int) Arrays.stream(line.written).takeWhile(c -> c == ' ').count();
    }

    private static int firstLine(ScalarToken block) {
        return block.getStartMark().orElseThrow().getLine() + 1;
    }

    private static int endLine(ScalarToken block) {
        Mark end = block.getEndMark().orElseThrow();
        return Math.max(firstLine(block), end.getLine() + (end.getColumn() > 0 ? 1 : 0));
    }
}
