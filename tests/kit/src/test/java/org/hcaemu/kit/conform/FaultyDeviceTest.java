package org.hcaemu.kit.conform;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.kit.bus.ForwardingDevice;
import org.hcaemu.kit.bus.ModelDevice;
import org.hcaemu.kit.bus.TestedDevice;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rules.Examiner;
import org.hcaemu.kit.rules.NumberedRule;
import org.hcaemu.kit.rules.Verdict;
import org.hcaemu.prm.capability.GeneralCapabilities;
import org.hcaemu.prm.command.CommandEntry;
import org.hcaemu.prm.command.CommandIn;
import org.hcaemu.prm.command.CommandMailbox;
import org.hcaemu.prm.qp.Rts2sqdQpIn;
import org.hcaemu.prm.wqe.UarPage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The kit bites: behind a proxy with one fault, the rule for that fault fails, and shrinks. */
class FaultyDeviceTest {
    static Stream<Arguments> faults() {
        return Stream.of(
                Arguments.of(
                        "loses send doorbells",
                        "CQ-1",
                        losing(offset -> offset >= UarPage.BLUEFLAME_OFFSET, 1),
                        "found none"),
                Arguments.of(
                        "loses every fifth send doorbell",
                        "WQE-4",
                        losing(offset -> offset >= UarPage.BLUEFLAME_OFFSET, 5),
                        "found none"),
                Arguments.of(
                        "loses requests to arm a CQ",
                        "ARM-1",
                        losing(offset -> offset < UarPage.EQ_ARM_OFFSET, 1),
                        "completion event"),
                Arguments.of(
                        "loses requests to arm an EQ",
                        "EQ-2",
                        losing(offset -> offset == UarPage.EQ_ARM_OFFSET, 1),
                        "vectors"),
                Arguments.of("loses interrupts", "ARM-6", deaf(), "vectors"),
                Arguments.of("freezes the clock", "RETRY-1", clock(nanos -> 0), "timeout|found none"),
                Arguments.of(
                        "runs the clock twice as fast",
                        "RETRY-4",
                        clock(nanos -> 2 * nanos),
                        "packets that were sent"));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("faults")
    void isCaught(String fault, String id, TestedDevice device, String symptom) {
        Verdict verdict = new Examiner(device, 0, 25, 100).examine(rule(id));
        assertThat(verdict.result()).isEqualTo(Verdict.Result.FAILED);
        assertThat(verdict.message()).containsPattern(symptom);
        assertThat(verdict.script()).hasSizeLessThanOrEqualTo(6);
    }

    @Test
    void aRuleIsSkippedWithoutItsCapability() {
        // The first output mailbox of QUERY_HCA_CAP is the first one that is read.
        TestedDevice withoutResize = new ForwardingDevice(model()) {
            @Override
            public byte[] read(long address, int length) {
                byte[] bytes = super.read(address, length);
                if (length == CommandMailbox.MAILBOX_DATA_COUNT
                        && Flyweights.over(bytes, new GeneralCapabilities()).rc()) {
                    Flyweights.over(bytes, new GeneralCapabilities()).cqResize(false);
                }
                return bytes;
            }
        };
        Examiner examiner = new Examiner(withoutResize, 0, 1, 0);
        assertThat(examiner.examine(rule("CQ-5")))
                .extracting(Verdict::result, Verdict::message)
                .containsExactly(Verdict.Result.SKIPPED, "the device does not advertise cq_resize");
        assertThat(examiner.examine(rule("CQ-1")).result()).isEqualTo(Verdict.Result.PASSED);
    }

    @Test
    void aDeviceMayLackTheCommandThatLinuxNeverSends() {
        TestedDevice withoutSqd = new ForwardingDevice(model()) {
            @Override
            public void write(long address, byte[] bytes) {
                if (bytes.length == CommandEntry.SIZE) {
                    CommandIn in = new CommandIn()
                            .wrap(new UnsafeBuffer(bytes), CommandEntry.COMMAND_INPUT_INLINE_DATA_OFFSET);
                    in.opcode(in.opcode() == Rts2sqdQpIn.OPCODE ? 0xffff : in.opcode());
                }
                super.write(address, bytes);
            }
        };
        Examiner examiner = new Examiner(withoutSqd, 0, 10, 0);

        assertThat(Stream.of("QP-1", "EQ-3", "QP-5")
                        .map(id -> examiner.examine(rule(id)).result()))
                .containsExactly(Verdict.Result.PASSED, Verdict.Result.PASSED, Verdict.Result.SKIPPED);
    }

    private static NumberedRule rule(String id) {
        return NumberedRule.catalogue().stream()
                .filter(rule -> rule.id().equals(id))
                .findFirst()
                .orElseThrow();
    }

    private static TestedDevice model() {
        return new ModelDevice(AdapterConfig.defaults());
    }

    private static TestedDevice losing(IntPredicate offsetInUar, int every) {
        return new ForwardingDevice(model()) {
            private int count;

            @Override
            public void reset() {
                count = 0;
                super.reset();
            }

            @Override
            public void store(int offset, byte[] bytes) {
                if (offset < UarPage.SIZE || !offsetInUar.test(offset % UarPage.SIZE) || ++count % every != 0) {
                    super.store(offset, bytes);
                }
            }
        };
    }

    private static TestedDevice deaf() {
        return new ForwardingDevice(model()) {
            @Override
            public List<Integer> takeInterrupts() {
                return List.of();
            }
        };
    }

    private static TestedDevice clock(LongUnaryOperator rate) {
        return new ForwardingDevice(model()) {
            @Override
            public void pass(long nanos) {
                super.pass(rate.applyAsLong(nanos));
            }
        };
    }
}
