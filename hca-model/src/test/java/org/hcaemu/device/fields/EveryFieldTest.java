package org.hcaemu.device.fields;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.kit.rig.Expect;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.RawWqe;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.RigCommand;
import org.hcaemu.kit.rig.RigCq;
import org.hcaemu.kit.rig.RigEthernet;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.Layouts;
import org.hcaemu.prm.Structure;
import org.hcaemu.prm.command.CommandOpcode;
import org.hcaemu.prm.command.CommandStatus;
import org.hcaemu.prm.command.NopIn;
import org.hcaemu.prm.command.NopOut;
import org.hcaemu.prm.cq.CqeOpcode;
import org.hcaemu.prm.cq.CqeSyndrome;
import org.hcaemu.prm.wqe.WqeOpcode;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * No command or WQE succeeds without its effect. Each field of a sample is changed in turn. The device must then refuse
 * it, do something else, or store it where the data path reads it. If not, {@code without-effect.txt} must say why.
 */
class EveryFieldTest {
    private static final List<Supplier<Sample>> COMMANDS = CommandSamples.all();
    private static final List<Supplier<Sample>> WQES = WqeSamples.all();

    /** The changes that count in no sample. */
    private static final Set<String> IGNORED = new TreeSet<>();

    private static List<String> excuses;

    @BeforeAll
    static void walk() throws IOException {
        DataPathReads reads = new DataPathReads();
        Set<String> counting = new HashSet<>();
        Stream.concat(COMMANDS.stream(), WQES.stream()).forEach(fresh -> walk(fresh, reads, counting));
        IGNORED.removeAll(counting);
        try (InputStream file = EveryFieldTest.class.getResourceAsStream("without-effect.txt")) {
            excuses = patterns(new String(file.readAllBytes(), StandardCharsets.UTF_8));
        }
    }

    private static void walk(Supplier<Sample> fresh, DataPathReads reads, Set<String> counting) {
        Sample sample = fresh.get();
        Sample.Answer usual = fresh.get().giving().apply(sample.bytes());
        assertThat(fresh.get().giving().apply(sample.bytes()))
                .as("what %s does a second time", sample.name())
                .isEqualTo(usual)
                .isNotEqualTo(Sample.Answer.REFUSED);
        // A device that has only refused is good for finding more refusals, which saves starting a new one.
        Sample worn = null;
        for (Probe probe : Probe.allOf(sample)) {
            byte[] changed = probe.applyTo(sample.bytes());
            if (counting.contains(probe.name())
                    || (worn != null && worn.giving().apply(changed).refused())) {
                counting.add(probe.name());
                continue;
            }
            worn = fresh.get();
            Sample.Answer answer = worn.giving().apply(changed);
            boolean read = answer.stored() != usual.stored() && (probe.selects() || reads.has(probe));
            (answer.refused() || answer.acted() != usual.acted() || read ? counting : IGNORED).add(probe.name());
            worn = answer.refused() ? worn : null;
        }
    }

    /** Each paragraph is a reason, in lines that start with {@code #}, and then patterns. */
    private static List<String> patterns(String text) {
        assertThat(text.split("\n\n")).as("the paragraphs").allMatch(paragraph -> paragraph.startsWith("# "));
        return text.lines()
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .toList();
    }

    /** {@code *} stands for any text, and {@code {a,b}} for either. Without {@code ^}, any change matches. */
    private static Predicate<String> matching(String pattern) {
        String regex = pattern.replace(".", "\\.")
                .replace("^", "\\^")
                .replace("*", ".*")
                .replace('{', '(')
                .replace('}', ')')
                .replace(',', '|');
        return Pattern.compile(regex + "(\\^0x\\w+)?").asMatchPredicate();
    }

    @Test
    void eachFieldIsUsedRefusedOrExcused() {
        Predicate<String> excused =
                excuses.stream().map(EveryFieldTest::matching).reduce(name -> false, Predicate::or);
        assertThat(IGNORED.stream().filter(excused.negate()).collect(Collectors.joining("\n")))
                .as("accepted, with no effect; use each, refuse it, or give the reason in without-effect.txt")
                .isEmpty();
    }

    @Test
    void eachExcuseIsNeeded() {
        assertThat(excuses)
                .filteredOn(pattern -> IGNORED.stream().noneMatch(matching(pattern)))
                .isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void eachCommandThatTheDeviceHasIsASample(LinkLayer link) {
        Rig rig = Probed.rig(link);
        rig.start();
        Set<String> sampled = COMMANDS.stream().map(fresh -> fresh.get().name()).collect(Collectors.toSet());
        for (Enumeration.Value command : CommandOpcode.enumeration().values()) {
            Structure layout = Layouts.commandInput((int) command.number());
            if (layout == null || !sampled.contains(layout.name())) {
                byte[] input = Flyweights.bytes(new NopIn().allocate().opcode((int) command.number()));
                RigCommand sent = rig.firmware.prepare(0, input, NopOut.SIZE).write();
                rig.firmware.ring(1);
                assertThat(Expect.refused(command.name() + ", which has no sample", sent::output))
                        .as("the status of %s, which has no sample", command.name())
                        .isEqualTo(CommandStatus.BAD_OP_ERR);
            }
        }
    }

    @Test
    void eachWqeThatTheDeviceRunsIsASample() {
        Rig rig = Probed.rig(LinkLayer.ETHERNET);
        rig.start();
        RigEthernet ethernet = new RigEthernet(rig);
        Set<String> sampled = WQES.stream().map(fresh -> fresh.get().name()).collect(Collectors.toSet());
        for (Enumeration.Value operation : WqeOpcode.enumeration().values()) {
            if (!sampled.contains(operation.name())) {
                RawWqe wqe = new RawWqe((int) operation.number());
                rig.pair().fails(wqe, CqeSyndrome.LOCAL_QP_OP_ERR);
                RigCq cq = rig.cq();
                ethernet.sq(cq).run(wqe);
                cq.next(CqeOpcode.REQ_ERR);
            }
        }
    }

    @Test
    void aBitThatNoFieldOfItsCommandCoversIsRefused() {
        Set<String> done = new HashSet<>();
        for (Supplier<Sample> fresh : COMMANDS) {
            Sample sample = fresh.get();
            if (done.add(sample.name())) {
                BitSet covered = new BitSet();
                covered.set(0, Short.SIZE); // the opcode
                Probe.allOf(sample).forEach(probe -> covered.set(probe.start(), probe.end()));
                int bits = sample.parts().get(0).structure().size() * Byte.SIZE;
                for (int bit = covered.nextClearBit(0); bit < bits; bit = covered.nextClearBit(bit + 29)) {
                    byte[] changed = sample.bytes().clone();
                    changed[bit / Byte.SIZE] |= (byte) (0x80 >> (bit % Byte.SIZE));
                    assertThat(sample.giving().apply(changed).refused())
                            .as("bit %d of %s is refused", bit, sample.name())
                            .isTrue();
                }
            }
        }
    }
}
