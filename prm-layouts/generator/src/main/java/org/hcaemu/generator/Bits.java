package org.hcaemu.generator;

import java.util.Locale;

/** Where a number lies in its dword or qword, as Java expressions. A setter's argument is named {@code value}. */
record Bits(Member member) {
    boolean inQword() {
        return into() + width() > Integer.SIZE;
    }

    boolean fillsWord() {
        return width() == wordBits();
    }

    /** Whether the accessors' type holds values that the field does not. */
    boolean canOverflow() {
        return member.type() != Member.Type.BOOLEAN && width() < (isLong() ? Long.SIZE : Integer.SIZE);
    }

    String type() {
        return member.type().name().toLowerCase(Locale.ROOT);
    }

    String wordType() {
        return inQword() ? "long" : "int";
    }

    String mask() {
        return "0x%x%s".formatted(ones() << shift(), inQword() ? "L" : "");
    }

    /** The field's value in a word. */
    String takenFrom(String word) {
        String read = "(" + word + " >>> " + shift() + " & 0x" + Long.toHexString(ones())
                + (inQword() || isLong() ? "L)" : ")");
        if (member.type() == Member.Type.BOOLEAN) {
            return read + " != 0";
        }
        return inQword() && !isLong() ? "(int) " + read : read;
    }

    /** The setter's argument at its place in a word. */
    String placed() {
        String value =
                switch (member.type()) {
                    case BOOLEAN -> "(value ? 1 : 0)";
                    case LONG -> inQword() ? "value" : "(int) value";
                    default -> inQword() ? "(value & 0xffffffffL)" : "value";
                };
        return value + " << " + shift();
    }

    private boolean isLong() {
        return member.type() == Member.Type.LONG;
    }

    private int width() {
        return member.field().bitWidth();
    }

    private int into() {
        return member.field().bitOffset() % Integer.SIZE;
    }

    private int wordBits() {
        return inQword() ? Long.SIZE : Integer.SIZE;
    }

    private int shift() {
        return wordBits() - into() - width();
    }

    private long ones() {
        return -1L >>> (Long.SIZE - width());
    }
}
