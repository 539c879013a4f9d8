package org.hcaemu.generator;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;

/** A field with the type of its accessors, and whether it also has static ones for the word that holds it. */
record Member(Field field, Type type, boolean byWord) {
    private static final Pattern NAME = Pattern.compile("([a-z0-9][a-zA-Z0-9_]*)(\\[(\\d*)])?");
    private static final Pattern BITS = Pattern.compile("(\\d+)(?::(\\d+))?");
    static final int FIXED_WORDS = 3;

    enum Type {
        BOOLEAN,
        INT,
        LONG,
        BYTES,
        STRUCTURE
    }

    /** Parses {@code OFFSET BITS|bytes|STRUCTURE NAME[COUNT] [enum NAME] [int|long] [word] [or] [replaces]}. */
    static Member parse(Line line, Schema schema) {
        Matcher name = NAME.matcher(line.word(2));
        if (!name.matches()) {
            throw line.error("'" + line.word(2) + "' is not a field's name");
        }
        int count = 1;
        if (name.group(2) != null) {
            count = name.group(3).isEmpty() ? Field.OPEN_ENDED : Integer.parseInt(name.group(3));
        }
        int start = line.integer(0) * Byte.SIZE;
        Matcher bits = BITS.matcher(line.word(1));
        if (bits.matches()) {
            return number(line, schema, bits, name.group(1), count);
        }
        Structure nested = line.word(1).equals("bytes")
                ? null
                : schema.layout(line.word(1), line).structure();
        int width = nested == null ? Byte.SIZE : nested.size() * Byte.SIZE;
        Field field = new Field(name.group(1), start, width, count, nested, null, line.description());
        return new Member(field, nested == null ? Type.BYTES : Type.STRUCTURE, false);
    }

    private static Member number(Line line, Schema schema, Matcher bits, String name, int count) {
        int high = Integer.parseInt(bits.group(1));
        int low = bits.group(2) == null ? high : Integer.parseInt(bits.group(2));
        int width = high - low + 1;
        if (width < 1 || high >= Long.SIZE || line.integer(0) % 4 != 0) {
            throw line.error("a number lies in a dword or a qword at a dword's offset, high bit first");
        }
        if (count != 1 && (low != 0 || width % Integer.SIZE != 0)) {
            throw line.error("an array of numbers is of whole dwords or qwords");
        }
        int word = high < Integer.SIZE ? Integer.SIZE : Long.SIZE;
        String enumName = line.option("enum", FIXED_WORDS);
        Enumeration enumeration = enumName == null ? null : schema.enumeration(enumName, line);
        int offset = line.integer(0) * Byte.SIZE + word - 1 - high;
        Field field = new Field(name, offset, width, count, null, enumeration, line.description());
        boolean byWord = line.has("word", FIXED_WORDS);
        if (width > Integer.SIZE || line.has("long", FIXED_WORDS)) {
            return new Member(field, Type.LONG, byWord);
        }
        boolean flag = width == 1 && enumeration == null && !line.has("int", FIXED_WORDS);
        return new Member(field, flag ? Type.BOOLEAN : Type.INT, byWord);
    }

    /** A field lies inside its structure, has its own name, and shares bits only if marked {@code or}. */
    void checkAgainst(List<Member> earlier, int size, Line line) {
        if (field.count() != Field.OPEN_ENDED && end() > size * Byte.SIZE) {
            throw line.error(field + " ends past the structure");
        }
        boolean wide = type != Type.BYTES
                && type != Type.STRUCTURE
                && field.bitOffset() % Integer.SIZE + field.bitWidth() > Integer.SIZE;
        if (wide
                && field.count() != Field.OPEN_ENDED
                && field.bitOffset() / Integer.SIZE * Integer.BYTES + Long.BYTES > size) {
            throw line.error(field + " lies in a qword that ends past the structure");
        }
        for (Member other : earlier) {
            if (other.field.name().equals(field.name())) {
                throw line.error(field + " is defined twice");
            }
            if (field.bitOffset() < other.end() && other.field.bitOffset() < end() && !line.has("or", FIXED_WORDS)) {
                throw line.error(field + " overlaps " + other.field + "; mark an alternative with 'or'");
            }
        }
    }

    private int end() {
        return field.count() == Field.OPEN_ENDED
                ? Integer.MAX_VALUE
                : field.bitOffset() + field.bitWidth() * field.count();
    }
}
