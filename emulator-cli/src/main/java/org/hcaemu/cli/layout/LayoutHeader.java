package org.hcaemu.cli.layout;

import java.util.List;
import java.util.Locale;
import org.hcaemu.cli.report.FieldPlace;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;

/** Layouts as C macros. Each structure and enumeration has its own guard, so that several headers can be included. */
final class LayoutHeader {
    private static final String PREFACE = """
            /*
             * Written by hcaemu layout --format c.
             * A field lies in the big-endian word at byte OFFSET: its value is (word >> SHIFT) & MASK.
             * The word has 32 bits, or 64 where the mask ends in ull.
             * An array or a nested structure starts at byte OFFSET, and each element has BITS bits.
             */
            #include <stdint.h>
            """;

    private final StringBuilder text = new StringBuilder(PREFACE);

    private LayoutHeader() {}

    static String of(List<Structure> structures, List<Enumeration> enumerations) {
        LayoutHeader header = new LayoutHeader();
        structures.forEach(header::add);
        enumerations.forEach(header::add);
        return header.text.toString();
    }

    private void add(Structure structure) {
        String stem = "PRM_" + structure.name();
        guard(stem + "_LAYOUT", structure.name() + ": " + structure.description());
        define(stem + "_BYTES", "0x" + Integer.toHexString(structure.size()));
        for (Field field : structure.fields()) {
            String name = stem + "_" + field.name();
            FieldPlace place = FieldPlace.of(field);
            comment(field.description());
            define(name + "_OFFSET", place.offsetText());
            if (field.isScalar()) {
                long mask = -1L >>> (Long.SIZE - field.bitWidth());
                define(name + "_SHIFT", Integer.toString(place.low()));
                define(name + "_MASK", "0x" + Long.toHexString(mask) + (place.wordBits() == Long.SIZE ? "ull" : "u"));
            } else {
                define(name + "_BITS", Integer.toString(field.bitWidth()));
            }
            if (field.count() > 1) {
                define(name + "_COUNT", Integer.toString(field.count()));
            }
        }
        text.append("#endif\n");
    }

    private void add(Enumeration enumeration) {
        String stem = "PRM_" + enumeration.name();
        guard(stem + "_VALUES", enumeration.name() + ": " + enumeration.description());
        for (Enumeration.Value value : enumeration.values()) {
            define(stem + "_" + value.name(), "0x" + Long.toHexString(value.number()));
        }
        text.append("#endif\n");
    }

    private void guard(String name, String description) {
        text.append('\n');
        comment(description);
        text.append("#ifndef ").append(macro(name)).append('\n');
        define(name, "1");
    }

    private void comment(String sentence) {
        text.append("/* ")
                .append(sentence.replace("*/", "* /").replace("/*", "/ *"))
                .append(" */\n");
    }

    private void define(String name, String value) {
        text.append("#define ").append(macro(name)).append(' ').append(value).append('\n');
    }

    private static String macro(String name) {
        return name.toUpperCase(Locale.ROOT).replace('.', '_');
    }
}
