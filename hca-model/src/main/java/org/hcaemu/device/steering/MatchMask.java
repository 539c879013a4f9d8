package org.hcaemu.device.steering;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.agrona.DirectBuffer;
import org.hcaemu.device.command.CommandFailure;
import org.hcaemu.prm.Field;
import org.hcaemu.prm.steering.MatchHeaders;
import org.hcaemu.prm.steering.MatchParameters;

/** The bits that a group compares. */
final class MatchMask {
    private static final int WORDS = MatchParameters.SIZE / Long.BYTES;
    private static final int SYNDROME_NOT_ENABLED = 0x17faa8;
    private static final int SYNDROME_OUTSIDE_MASK = 0x3ad328;
    private static final MatchParameters SUPPORTED = supported();

    /** As the driver gave it. */
    final MatchParameters criteria = new MatchParameters().allocate();

    final int enabled;
    private final int[] offsets;
    private final long[] masks;

    MatchMask(MatchParameters given, int enabled) {
        criteria.copy(given);
        this.enabled = enabled;
        MatchParameters effective = new MatchParameters().allocate().copy(given);
        for (int part = 0; part < MatchParameters.SIZE / MatchHeaders.SIZE; part++) {
            if ((enabled >> part & 1) == 0) {
                effective.mutableBuffer().setMemory(part * MatchHeaders.SIZE, MatchHeaders.SIZE, (byte) 0);
            }
        }
        requireWithin(
                given,
                effective,
                "match_criteria has %s, which match_criteria_enable leaves out",
                SYNDROME_NOT_ENABLED);
        requireWithin(effective, SUPPORTED, "match_criteria has %s, which can't be matched", 0);
        // The kind of a tag is one field in the hardware: neither bit set means untagged.
        MatchHeaders outer = effective.outerHeaders();
        boolean tagKind = outer.cvlanTag() || outer.svlanTag();
        outer.cvlanTag(tagKind).svlanTag(tagKind);
        DirectBuffer bits = effective.buffer();
        offsets = IntStream.range(0, WORDS)
                .map(word -> word * Long.BYTES)
                .filter(offset -> bits.getLong(offset) != 0)
                .toArray();
        masks = Arrays.stream(offsets).mapToLong(bits::getLong).toArray();
    }

    MatchKey newKey() {
        return new MatchKey(offsets.length);
    }

    /** Fills the key with the masked fields. */
    MatchKey apply(MatchParameters fields, MatchKey key) {
        for (int i = 0; i < offsets.length; i++) {
            key.words[i] = fields.buffer().getLong(fields.offset() + offsets[i]) & masks[i];
        }
        return key;
    }

    /** Puts a key's words back in their places. */
    void expand(MatchKey key, MatchParameters fields) {
        for (int i = 0; i < offsets.length; i++) {
            fields.mutableBuffer().putLong(fields.offset() + offsets[i], key.words[i]);
        }
    }

    void requireCovers(MatchParameters value) {
        requireWithin(value, criteria, "match_value has %s, outside its group's match_criteria", SYNDROME_OUTSIDE_MASK);
    }

    private static void requireWithin(MatchParameters bits, MatchParameters allowed, String complaint, int syndrome) {
        MatchParameters excess = new MatchParameters().allocate();
        int first = -1;
        for (int at = MatchParameters.SIZE - 1; at >= 0; at--) {
            int over = bits.buffer().getByte(bits.offset() + at)
                    & ~allowed.buffer().getByte(at);
            excess.mutableBuffer().putByte(at, (byte) over);
            first = over == 0 ? first : at;
        }
        if (first >= 0) {
            String fields = MatchParameters.layout().summary(excess.buffer(), 0);
            CommandFailure failure = CommandFailure.badParameter(
                    complaint, fields.isEmpty() ? "bits in byte 0x" + Integer.toHexString(first) : fields);
            throw syndrome == 0 ? failure : failure.withSyndrome(syndrome);
        }
    }

    private static MatchParameters supported() {
        MatchParameters all = new MatchParameters().allocate();
        Pattern names = Pattern.compile("outer_headers\\.(?!l4_type|ipv4_ihl).*"
                + "|misc_parameters\\.(source_sqn|outer_second_.*|outer_ipv6_flow_label)");
        for (Field field : MatchParameters.layout().flatFields()) {
            for (int i = 0; i < field.count() && names.matcher(field.name()).matches(); i++) {
                field.element(i).set(all.mutableBuffer(), 0, -1L >>> (Long.SIZE - field.bitWidth()));
            }
        }
        return all;
    }
}
