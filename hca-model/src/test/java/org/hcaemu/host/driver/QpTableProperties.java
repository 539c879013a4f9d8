package org.hcaemu.host.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class QpTableProperties {
    @Property(tries = 100, seed = "1")
    void agreesWithAMapAndHoldsOnlyThePagesInUse(@ForAll @Size(max = 60) List<@IntRange(max = 1023) Integer> toggles) {
        QpTable<Integer> table = new QpTable<>(256);
        Map<Integer, Integer> model = new HashMap<>();
        for (int qpn : toggles) {
            if (model.remove(qpn % 256) == null) {
                model.put(qpn % 256, qpn);
                table.add(qpn, qpn);
            } else {
                table.remove(qpn);
            }
            assertThat(table.allocatedPages())
                    .isEqualTo(model.keySet().stream()
                            .map(slot -> slot / 16)
                            .distinct()
                            .count());
        }
        for (int qpn = 0; qpn < 512; qpn++) {
            assertThat(table.get(qpn)).isEqualTo(model.get(qpn % 256));
        }
    }

    @Example
    void twoQpsCannotShareASlot() {
        QpTable<String> table = new QpTable<>(256);
        table.add(0x11, "first");
        assertThatThrownBy(() -> table.add(0x111, "second")).hasMessageContaining("0x111");
        assertThat(table.get(0x11)).isEqualTo("first");
    }
}
