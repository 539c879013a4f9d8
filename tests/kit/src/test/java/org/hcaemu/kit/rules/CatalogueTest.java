package org.hcaemu.kit.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.device.AwkwardMode;
import org.hcaemu.kit.bus.ModelDevice;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The model keeps every rule, in the ways of behaving that hardware is allowed too: so no rule assumes one of them. */
class CatalogueTest {
    private static final List<String> OF_ONE_LINK =
            List.of("eth_net_offloads", "rts2rts_qp_udp_sport", "ib_virt", "tag_matching");

    static List<NumberedRule> rules() {
        return NumberedRule.catalogue();
    }

    @ParameterizedTest
    @MethodSource("rules")
    void holds(NumberedRule rule) {
        passes(rule, AdapterConfig.defaults(), Integer.getInteger("tries", 8));
    }

    @ParameterizedTest
    @MethodSource("rules")
    void holdsInEveryAwkwardMode(NumberedRule rule) {
        passes(
                rule,
                AdapterConfig.defaults().withAwkward(EnumSet.allOf(AwkwardMode.class)),
                Integer.getInteger("tries", 3));
    }

    static void passes(NumberedRule rule, AdapterConfig config, int tries) {
        List<Verdict> verdicts = Arrays.stream(LinkLayer.values())
                .map(link -> new Examiner(new ModelDevice(config.withLink(link)), 1, tries, 0).examine(rule))
                .filter(verdict -> verdict.result() != Verdict.Result.SKIPPED)
                .toList();
        assertThat(verdicts)
                .hasSize(Collections.disjoint(rule.needs(), OF_ONE_LINK) ? 2 : 1)
                .allSatisfy(verdict -> assertThat(verdict.result())
                        .as(rule + ": " + verdict.message())
                        .isEqualTo(Verdict.Result.PASSED));
    }
}
