package org.hcaemu.cli.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Help;

/** Rows for Picocli's table, whose columns are as wide as their cells. The last column is prose, and wraps. */
public final class TextTable {
    private static final int WIDTH = 120;
    private static final int NARROWEST_PROSE = 40;
    private static final int GAP = 2;
    private static final Help.ColorScheme PLAIN = new Help.ColorScheme.Builder(Help.Ansi.OFF).build();

    private final List<String[]> rows = new ArrayList<>();

    public TextTable row(String... cells) {
        rows.add(cells);
        return this;
    }

    /** The lines, each after the margin and ending in a newline. */
    public String text(String margin) {
        return rows.isEmpty() ? "" : render(GAP, margin.length()).indent(margin.length());
    }

    /** A paragraph that follows {@code start}, with its later lines indented as far. It ends in a newline. */
    public static String wrap(String start, String prose) {
        return new TextTable().row(start, prose).render(0, 0);
    }

    private String render(int gap, int margin) {
        Help.Column[] columns = new Help.Column[rows.get(0).length];
        int room = WIDTH - margin;
        int last = columns.length - 1;
        for (int i = 0; i < last; i++) {
            columns[i] = new Help.Column(longest(i) + gap, 0, Help.Column.Overflow.TRUNCATE);
            room -= columns[i].width;
        }
        columns[last] = new Help.Column(
                Math.max(Math.max(room, NARROWEST_PROSE), longestWord(last) + 1), 0, Help.Column.Overflow.WRAP);
        Help.TextTable table = Help.TextTable.forColumns(PLAIN, columns);
        table.indentWrappedLines = 0;
        for (String[] row : rows) {
            table.addRowValues(Arrays.stream(row).map(TextTable::literal).toArray(Help.Ansi.Text[]::new));
        }
        return table.toString();
    }

    private int longest(int column) {
        return rows.stream().mapToInt(row -> row[column].length()).max().orElse(0);
    }

    /** Picocli would cut a word, such as a long number, that is wider than its column. */
    private int longestWord(int column) {
        return rows.stream()
                .flatMap(row -> Arrays.stream(row[column].split(" ")))
                .mapToInt(String::length)
                .max()
                .orElse(0);
    }

    /** Picocli takes "@|" for the start of a style. */
    private static Help.Ansi.Text literal(String cell) {
        return PLAIN.text(cell.replace("@|", "@ |"));
    }
}
