package org.hcaemu.cli.layout;

import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.commons.text.StringEscapeUtils;
import org.hcaemu.cli.report.FieldPlace;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;

/** Layouts as SVG: a row for each dword in which a field starts or ends, and a thin one for those between. */
final class LayoutPicture {
    private static final int CELL = 26;
    private static final int LEFT = 64;
    private static final int WIDTH = LEFT + Integer.SIZE * CELL + 12;
    private static final int HEADING = 56;
    private static final int FLAT_ROW = 30;
    private static final int SKIP_ROW = 14;
    private static final int LETTER = 7;
    private static final String PICTURE = """
            <svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s" viewBox="0 0 %1$s %2$s">
            <style>
            text { font: 11px monospace; fill: #1c2430; text-anchor: middle; dominant-baseline: central }
            .title { font: bold 14px sans-serif; text-anchor: start }
            .scale { fill: #5b6675 }
            rect { fill: #dce9fb; stroke: #44546a }
            .reserved { fill: #f0f1f3 }
            </style>
            <path d="M0 0H%1$sV%2$sH0z" fill="#fff"/>
            %3$s</svg>
            """;

    private final StringBuilder body = new StringBuilder();
    private int top;

    private LayoutPicture() {}

    static String of(List<Structure> structures) {
        LayoutPicture picture = new LayoutPicture();
        structures.forEach(picture::draw);
        return PICTURE.formatted(WIDTH, picture.top, picture.body);
    }

    private void draw(Structure structure) {
        text("title", LEFT, top + 20, LayoutText.title(structure), false);
        for (int bit = 0; bit < Integer.SIZE; bit++) {
            text(
                    "scale",
                    LEFT + bit * CELL + CELL / 2,
                    top + HEADING - 10,
                    Integer.toString(Integer.SIZE - 1 - bit),
                    false);
        }
        top += HEADING;
        List<Field> fields = new ArrayList<>();
        SortedSet<Integer> dwords = new TreeSet<>(List.of(0, Math.max(0, structure.size() - 1) / Integer.BYTES));
        for (Field field : structure.fields()) {
            // Of alternatives that share bits, the first is drawn.
            if (fields.stream().noneMatch(drawn -> drawn.bitOffset() < end(field) && field.bitOffset() < end(drawn))) {
                fields.add(field);
                dwords.add(field.bitOffset() / Integer.SIZE);
                dwords.add((end(field) - 1) / Integer.SIZE);
            }
        }
        int next = 0;
        for (int dword : dwords) {
            if (dword > next) {
                boolean covered = !within(fields, next).isEmpty();
                box(covered ? "field" : "reserved", 0, Integer.SIZE, SKIP_ROW, "");
                text("scale", LEFT / 2, top + SKIP_ROW / 2, "...", false);
                top += SKIP_ROW;
            }
            drawRow(within(fields, dword), dword * Integer.SIZE);
            next = dword + 1;
        }
        top += 12;
    }

    private void drawRow(List<Field> fields, int start) {
        int height = FLAT_ROW;
        for (Field field : fields) {
            if (isUpright(field, start)) {
                height = Math.max(height, length(field) + LETTER);
            }
        }
        text("scale", LEFT / 2, top + height / 2, FieldPlace.offsetText(start / Byte.SIZE), false);
        box("reserved", 0, Integer.SIZE, height, "reserved");
        for (Field field : fields) {
            int first = Math.max(field.bitOffset() - start, 0);
            int bits = bitsInRow(field, start);
            box("field", first, bits, height, field.description());
            text(
                    "name",
                    LEFT + first * CELL + bits * CELL / 2,
                    top + height / 2,
                    LayoutText.label(field),
                    isUpright(field, start));
        }
        top += height;
    }

    private static List<Field> within(List<Field> fields, int dword) {
        return fields.stream()
                .filter(field -> bitsInRow(field, dword * Integer.SIZE) > 0)
                .toList();
    }

    private static int bitsInRow(Field field, int start) {
        return Math.min(end(field), start + Integer.SIZE) - Math.max(field.bitOffset(), start);
    }

    private static boolean isUpright(Field field, int start) {
        return length(field) > bitsInRow(field, start) * CELL;
    }

    private static int length(Field field) {
        return LayoutText.label(field).length() * LETTER;
    }

    private static int end(Field field) {
        return field.bitOffset() + field.bitWidth() * Math.max(1, field.count());
    }

    private void box(String style, int first, int bits, int height, String tip) {
        body.append("<rect class=\"%s\" x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\"><title>%s</title></rect>\n"
                .formatted(style, LEFT + first * CELL, top, bits * CELL, height, StringEscapeUtils.escapeXml10(tip)));
    }

    private void text(String style, int x, int y, String words, boolean upright) {
        body.append("<text class=\"%s\" transform=\"translate(%s %s)%s\">%s</text>\n"
                .formatted(style, x, y, upright ? " rotate(-90)" : "", StringEscapeUtils.escapeXml10(words)));
    }
}
