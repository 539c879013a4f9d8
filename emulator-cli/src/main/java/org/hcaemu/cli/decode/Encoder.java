package org.hcaemu.cli.decode;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.NearestWord;
import org.hcaemu.cli.report.FieldValue;
import org.hcaemu.io.Numbers;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;

/** Builds a structure's bytes from assignments such as {@code opcode=REQ_ERR} or {@code pas[1]=0x2000}. */
final class Encoder {
    /** The room for an open-ended list. */
    private static final int LONGEST_LIST = 1 << 16;

    private record Assignment(String text, Field field, long value) {}

    private final Structure structure;
    private final List<Field> leaves;
    private final UnsafeBuffer buffer;
    private final List<Assignment> numbers = new ArrayList<>();
    private int length;

    Encoder(Structure structure) {
        this.structure = structure;
        length = structure.size();
        buffer = new UnsafeBuffer(new byte[length + LONGEST_LIST]);
        leaves = new ArrayList<>(FieldValue.leaves(structure, buffer.capacity()));
    }

    /** Also takes the fields of another view of the same bytes. Where both have a name, the first view's counts. */
    Encoder alsoAs(Structure view) {
        leaves.addAll(FieldValue.leaves(view, buffer.capacity()));
        return this;
    }

    boolean knows(String assignment) {
        return !candidates(nameIn(assignment)).isEmpty();
    }

    Event.Part encode(List<String> assignments) {
        for (String assignment : assignments) {
            if (!assignment.contains("=")) {
                throw new BadInput("'" + assignment + "' is not of the form field=value");
            }
            Field field = find(nameIn(assignment));
            String value = assignment.substring(assignment.indexOf('=') + 1).strip();
            if (field.isScalar()) {
                setNumber(assignment, field, parse(field, value));
            } else {
                setBytes(field, value);
            }
        }
        for (Assignment earlier : numbers) {
            if (earlier.field().get(buffer, 0) != earlier.value()) {
                throw new BadInput(earlier.text() + " is overwritten by a later assignment to the same bits");
            }
        }
        return new Event.Part(structure, Bytes.copyOf(buffer, 0, length));
    }

    private static String nameIn(String assignment) {
        return assignment.split("=", 2)[0].strip();
    }

    /** The field of this name, or those whose names end in it. */
    private List<Field> candidates(String name) {
        String plain = NearestWord.plain(name);
        List<Field> exact = leaves.stream()
                .filter(leaf -> NearestWord.plain(leaf.name()).equals(plain))
                .limit(1)
                .toList();
        return exact.isEmpty()
                ? leaves.stream()
                        .filter(leaf -> NearestWord.plain(leaf.name()).endsWith("." + plain))
                        .toList()
                : exact;
    }

    private Field find(String name) {
        List<Field> found = candidates(name);
        if (found.isEmpty()) {
            List<String> names = leaves.stream().map(Field::name).toList();
            throw new BadInput(structure.name() + " has no field '" + name + "'" + NearestWord.hint(name, names));
        }
        if (found.size() > 1) {
            throw new BadInput("'" + name + "' could be " + found.get(0) + " or " + found.get(1));
        }
        return found.get(0);
    }

    private static long parse(Field field, String text) {
        Enumeration names = field.enumeration();
        Enumeration.Value named = names == null ? null : names.find(text.replace('-', '_'));
        if (named != null) {
            return named.number();
        }
        OptionalLong number =
                Numbers.parse(text.toLowerCase(Locale.ROOT).replace("true", "1").replace("false", "0"));
        if (number.isEmpty()) {
            String hint = names == null
                    ? ""
                    : NearestWord.hint(
                            text,
                            names.values().stream().map(Enumeration.Value::name).toList());
            throw new BadInput(field + ": '" + text + "' is no decimal or 0x number of at most 64 bits"
                    + (names == null ? "" : ", nor a value of " + names.name()) + hint);
        }
        long value = number.getAsLong();
        int bits = field.bitWidth();
        if (Long.SIZE - Long.numberOfLeadingZeros(value) > bits) {
            throw new BadInput(field + " has " + bits + (bits == 1 ? " bit: " : " bits: ") + text + " does not fit");
        }
        return value;
    }

    private void setNumber(String text, Field field, long value) {
        field.set(buffer, 0, value);
        numbers.add(new Assignment(text, field, value));
        length = Math.max(length, (field.bitOffset() + field.bitWidth() + Byte.SIZE - 1) / Byte.SIZE);
    }

    /** Bytes are given in hex, in memory order.  */
    private void setBytes(Field field, String text) {
        String digits = text.replaceFirst("^0[xX]", "").replaceAll("[ :_]", "");

        if (digits.length() % 2 != 0
                || digits.length() / 2 > field.count()
                || !digits.chars().allMatch(HexFormat::isHexDigit)) {
            throw new BadInput(field + " takes at most " + field.count() + " bytes, each as two hex digits");
        }
        buffer.putBytes(field.bitOffset() / Byte.SIZE, HexFormat.of().parseHex(digits));
        length = Math.max(length, field.bitOffset() / Byte.SIZE + digits.length() / 2);
    }
}
