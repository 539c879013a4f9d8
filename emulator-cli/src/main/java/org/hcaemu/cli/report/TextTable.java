package org.hcaemu.cli.report;

import java.util.ArrayList;
import java.util.List;

/** Rows in aligned columns. The last column is prose, and wraps. */
public final class TextTable {
    private static final int WIDTH = 120;
    private static final int NARROWEST_PROSE = 40;
    private static final String GAP = "  ";

    private final List<String[]> rows = new ArrayList<>();

    public TextTable row(String... cells) {
        rows.add(cells);
        return this;
    }

    /** The lines, each after the margin and ending in a newline. */
    public String text(String margin) {
        int[] widths = new int[rows.isEmpty() ? 0 : rows.get(0).length - 1];
        for (String[] row : rows) {
            for (int i = 0; i < widths.length; i++) {
                widths[i] = Math.max(widths[i], row[i].length());
            }
        }
        StringBuilder text = new StringBuilder();
        for (String[] row : rows) {
            StringBuilder start = new StringBuilder(margin);
            for (int i = 0; i < widths.length; i++) {
                start.append(row[i])
                        .append(" ".repeat(widths[i] - row[i].length()))
                        .append(GAP);
            }
            text.append(wrap(start.toString(), row[widths.length]));
        }
        return text.toString();
    }

    /** A paragraph that follows {@code start}, with its later lines indented as far. It ends in a newline. */
    public static String wrap(String start, String prose) {
        int room = Math.max(NARROWEST_PROSE, WIDTH - start.length());
        StringBuilder text = new StringBuilder(start);
        String rest = prose;
        while (rest.length() > room && rest.indexOf(' ') > 0) {
            int end = Math.max(rest.lastIndexOf(' ', room), rest.indexOf(' '));
            text.append(rest, 0, end).append('\n').append(" ".repeat(start.length()));
            rest = rest.substring(end + 1);
        }
        return text.append(rest).toString().stripTrailing() + "\n";
    }
}
