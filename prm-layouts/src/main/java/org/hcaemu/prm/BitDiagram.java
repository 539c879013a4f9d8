package org.hcaemu.prm;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Draws a structure 32 bits wide. Of alternative fields it shows the first; a name too long for its box goes down. */
final class BitDiagram {
    private static final int CELL = 3;
    private static final String MARGIN = "       ";
    private static final String RULE = MARGIN + "+" + "--+".repeat(Integer.SIZE) + "\n";

    private BitDiagram() {}

    static String draw(Structure structure) {
        StringBuilder out = new StringBuilder(MARGIN);
        for (int bit = Integer.SIZE - 1; bit >= 0; bit--) {
            out.append(bit < 10 ? "  " : " ").append(bit);
        }
        out.append('\n').append(RULE);
        int dwords = (structure.size() + 3) / 4;
        for (int dword = 0; dword < dwords; ) {
            List<Box> row = row(structure, dword);
            int last = dword;
            while (row.size() == 1
                    && last + 1 < dwords
                    && row(structure, last + 1).equals(row)) {
                last++;
            }
            drawRow(out, dword, row, last > dword ? " to " + offset(last) : "");
            dword = last + 1;
        }
        for (Field field : structure.fields()) {
            if (field.count() == Field.OPEN_ENDED && field.bitOffset() >= structure.size() * Byte.SIZE) {
                drawRow(out, field.bitOffset() / Integer.SIZE, List.of(new Box(label(field), Integer.SIZE)), " on");
            }
        }
        return out.toString();
    }

    private record Box(String label, int bits) {
        int width() {
            return bits * CELL - 1;
        }
    }

    private static List<Box> row(Structure structure, int dword) {
        List<Box> boxes = new ArrayList<>();
        int end = Math.min((dword + 1) * Integer.SIZE, structure.size() * Byte.SIZE);
        for (int bit = dword * Integer.SIZE; bit < end; ) {
            Field field = fieldAt(structure, bit);
            int first = bit;
            while (bit < end && Objects.equals(fieldAt(structure, bit), field)) {
                bit++;
            }
            boxes.add(new Box(field == null ? "" : label(field), bit - first));
        }
        return boxes;
    }

    private static @Nullable Field fieldAt(Structure structure, int bit) {
        for (Field field : structure.fields()) {
            int into = bit - field.bitOffset();
            if (into >= 0 && (field.count() == Field.OPEN_ENDED || into < field.bitWidth() * field.count())) {
                return field;
            }
        }
        return null;
    }

    private static String label(Field field) {
        return switch (field.count()) {
            case 1 -> field.name();
            case Field.OPEN_ENDED -> field.name() + "[]";
            default -> field.name() + "[" + field.count() + "]";
        };
    }

    private static void drawRow(StringBuilder out, int dword, List<Box> row, String suffix) {
        int lines = 1;
        for (Box box : row) {
            lines = Math.max(lines, (box.label().length() + box.width() - 1) / box.width());
        }
        for (int line = 0; line < lines; line++) {
            String margin = line == 0 ? offset(dword) : "";
            out.append(margin).append(MARGIN, margin.length(), MARGIN.length()).append('|');
            for (Box box : row) {
                int length = box.label().length();
                String part = box.label()
                        .substring(Math.min(length, line * box.width()), Math.min(length, (line + 1) * box.width()));
                int padding = box.width() - part.length();
                int left = length <= box.width() ? padding / 2 : 0;
                out.append(" ".repeat(left))
                        .append(part)
                        .append(" ".repeat(padding - left))
                        .append('|');
            }
            out.append(line == 0 ? suffix : "").append('\n');
        }
        out.append(RULE);
    }

    private static String offset(int dword) {
        return (dword < 4 ? "0x0" : "0x") + Integer.toHexString(dword * 4);
    }
}
