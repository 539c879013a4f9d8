package org.hcaemu.cli.scenario.steps;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.ObjIntConsumer;
import org.agrona.BitUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.io.NearestWord;
import org.hcaemu.cli.scenario.FieldValues;
import org.hcaemu.cli.scenario.Scope;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.host.driver.SqProducer;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.wqe.ControlSegment;

/** Part of a WQE that is written by hand: its length before padding, and what writes it at an offset. */
record WqeSegment(int length, ObjIntConsumer<UnsafeBuffer> writer) {
    /** Layouts that follow a control segment, though their names don't end in "_segment". */
    private static final List<String> OTHER_SEGMENTS = List.of("address_vector", "mkey_context");

    /** A layout with its fields, or {@code hex} with bytes. */
    static WqeSegment of(YamlNode name, YamlNode value, Scope scope) {
        if (name.word().equals("hex")) {
            byte[] bytes = Quantities.hex(value);
            return new WqeSegment(bytes.length, (wqe, offset) -> wqe.putBytes(offset, bytes));
        }
        Structure layout = Layouts.find(name.word());
        if (layout == null) {
            throw unknownSegment(name);
        }
        FieldValues values = FieldValues.of(value, layout, scope);
        return new WqeSegment(Math.max(layout.size(), values.extent()), values::writeTo);
    }

    /** Segments are matched by what sets them apart, as all are near to a word that ends in "_segment". */
    private static BadInput unknownSegment(YamlNode name) {
        Map<String, String> byStem = new LinkedHashMap<>();
        for (Structure layout : Layouts.all()) {
            boolean ofWqes = layout.topic().equals(ControlSegment.layout().topic());
            if ((ofWqes && layout.name().endsWith("_segment")) || OTHER_SEGMENTS.contains(layout.name())) {
                byStem.put(stemOf(layout.name()), layout.name());
                byStem.putIfAbsent(
                        stemOf(Objects.requireNonNullElse(layout.linuxName(), layout.name())), layout.name());
            }
        }
        Set<String> valid = new LinkedHashSet<>(byStem.values());
        valid.add("hex");
        String nearest = NearestWord.of(stemOf(name.word()), byStem.keySet());
        if (name.word().matches("(0x)?[\\p{XDigit} ]{8,}")) {
            return name.error("bytes are a segment of their own: write 'hex:' before them");
        }
        if (name.word().matches("\\w+")) {
            return name.error("unknown segment " + YamlNode.quote(name.text())
                    + (nearest == null
                            ? "; choose from " + String.join(", ", valid)
                            : "; did you mean '" + byStem.get(nearest) + "'?"));
        }
        return name.unknown("segment", valid);
    }

    private static String stemOf(String segment) {
        return segment.replaceAll("^(mlx5_)?wqe_|_seg(ment)?$", "");
    }

    int room() {
        return BitUtil.align(length, SqProducer.SEGMENT);
    }
}
