package org.hcaemu.device.fields;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.Structure;

/**
 * One change to one field of a sample.
 *
 * @param name as in {@code create_qp_in.qpc.pd^0x1}, where these bits are flipped
 * @param owner the structure that declares the field
 * @param offset where that lies in the sample
 */
record Probe(String name, Structure owner, Field field, int offset, long flipped) {
    private static final Pattern SELECTOR = Pattern.compile("bitmask|field_select\\b|opt_param_mask|modify_lwm");
    private static final Pattern MASK =
            Pattern.compile("(bit|param_|enable_|mkey_)mask|select|criteria_enable|^action$");

    /** Up to this width, each value of a field is tried. */
    private static final int NARROW = 3;

    /** Of an array, the first element stands for all. */
    static List<Probe> allOf(Sample sample) {
        List<Probe> probes = new ArrayList<>();
        for (Sample.Part part : sample.parts()) {
            collect(sample.name() + part.prefix(), part.structure(), part.offset(), probes);
        }
        probes.removeIf(probe -> probe.end() > sample.bytes().length * Byte.SIZE);
        return probes;
    }

    private static void collect(String prefix, Structure structure, int offset, List<Probe> probes) {
        for (Field field : structure.fields()) {
            String name = prefix + "." + field.name();
            if (field.nested() != null) {
                collect(name, field.nested(), offset + field.bitOffset() / Byte.SIZE, probes);
            } else if (!field.name().equals("opcode") && (field.count() == 1 || !isInnerPart(field))) {
                changes(field)
                        .forEach(bits -> probes.add(
                                new Probe(name + "^0x" + Long.toHexString(bits), structure, field, offset, bits)));
            }
        }
    }

    /** Its bytes are structures that a sample lists as parts of their own. */
    private static boolean isInnerPart(Field field) {
        return field.name().equals("register_data");
    }

    /** Each value of a narrow field, each bit of a mask, and else the lowest bit and the highest. */
    private static LongStream changes(Field field) {
        int width = field.bitWidth();
        if (width <= NARROW) {
            return LongStream.range(1, 1L << width);
        }
        return MASK.matcher(field.name()).find()
                ? LongStream.range(0, width).map(bit -> 1L << bit)
                : LongStream.of(1, 1L << (width - 1));
    }

    /** Whether the field is a mask that chooses among other fields, which it then does by storing them. */
    boolean selects() {
        return SELECTOR.matcher(name).find();
    }

    /** The first of the field's bits in the sample. */
    int start() {
        return offset * Byte.SIZE + field.bitOffset();
    }

    int end() {
        return start() + field.bitWidth() * Math.max(1, field.count());
    }

    byte[] applyTo(byte[] bytes) {
        UnsafeBuffer changed = new UnsafeBuffer(bytes.clone());
        field.set(changed, offset, field.get(changed, offset) ^ flipped);
        return changed.byteArray();
    }
}
