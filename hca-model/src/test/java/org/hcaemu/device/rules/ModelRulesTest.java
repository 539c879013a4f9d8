package org.hcaemu.device.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.kit.rules.Examiner;
import org.hcaemu.kit.rules.NumberedRule;
import org.hcaemu.kit.rules.Verdict;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Rules for what the model has chosen where the evidence is silent, so that no other device is held to them. */
class ModelRulesTest {
    static List<NumberedRule> rules() {
        return NumberedRule.in(
                ModelCommandRules.class,
                ModelResourceRules.class,
                ModelRingRules.class,
                ModelKeyRules.class,
                ModelRequesterRules.class,
                ModelResponderRules.class,
                ModelStrictRules.class,
                ModelEffectRules.class,
                ModelTraceRules.class,
                ModelAwkwardRules.class,
                ModelWorkRules.class,
                ModelCardRules.class);
    }

    @ParameterizedTest
    @MethodSource("rules")
    void holds(NumberedRule rule) {
        Verdict verdict = new Examiner(new Observed(AdapterConfig.defaults()), 1, Integer.getInteger("tries", 3), 0)
                .examine(rule);
        assertThat(verdict.result()).as(rule + ": " + verdict.message()).isEqualTo(Verdict.Result.PASSED);
    }
}
