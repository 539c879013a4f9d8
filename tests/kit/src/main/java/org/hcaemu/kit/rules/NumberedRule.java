package org.hcaemu.kit.rules;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.Arbitrary;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.kit.bus.TestedDevice;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Flyweights;
import org.hcaemu.kit.rig.NotAdvertised;
import org.hcaemu.kit.rig.Rig;
import org.hcaemu.kit.rig.ScriptStep;
import org.hcaemu.kit.rig.Violation;

/** One rule of the catalogue. */
public record NumberedRule(Chapter chapter, Holds holds, Method method) {
    /** The rules of these chapters, in order. */
    public static List<NumberedRule> in(Class<?>... chapters) {
        return Arrays.stream(chapters)
                .flatMap(type -> Arrays.stream(type.getDeclaredMethods())
                        .filter(method -> method.isAnnotationPresent(Holds.class))
                        .map(method -> new NumberedRule(
                                type.getAnnotation(Chapter.class), method.getAnnotation(Holds.class), method))
                        .sorted(Comparator.comparingInt(rule -> rule.holds.number())))
                .toList();
    }

    public static List<NumberedRule> catalogue() {
        return in(
                CommandQueueRules.class,
                LifetimeRules.class,
                EqRules.class,
                CqRules.class,
                ArmingRules.class,
                QpStateRules.class,
                WorkRules.class,
                AtomicRules.class,
                ErrorRules.class,
                AccessRules.class,
                UmrRules.class,
                PagingRules.class,
                SignatureRules.class,
                RequesterRules.class,
                RetryRules.class,
                ResponderRules.class,
                NakRules.class,
                SrqRules.class,
                DcRules.class,
                UnreliableRules.class,
                DatagramRules.class,
                EthernetRules.class,
                SubnetRules.class,
                TagRules.class,
                DeviceMemoryRules.class,
                ExtensionRules.class);
    }

    public String id() {
        return chapter.id() + "-" + holds.number();
    }

    public List<String> needs() {
        return Stream.concat(Arrays.stream(chapter.needs()), Arrays.stream(holds.needs()))
                .toList();
    }

    /** The property's parameter. */
    public Arbitrary<List<ScriptStep>> scripts() {
        return ScriptStep.scripts(holds.steps());
    }

    /** Runs one try from a reset. Throws a {@link Violation}, or {@link NotAdvertised}. */
    public void check(TestedDevice device, List<ScriptStep> script) {
        check(new Rig(device, new Choices(script)));
    }

    void check(Rig rig) {
        for (String capability : needs()) {

            if (Flyweights.get(rig.general, capability) == 0) {
                throw new NotAdvertised(capability);
            }
        }
        // A port on Ethernet has its transports only by RoCE.
        if (rig.link() == LinkLayer.ETHERNET
                && !rig.general.roce()
                && !Collections.disjoint(needs(), List.of("rc", "uc", "ud"))) {
            throw new NotAdvertised("roce");
        }
        if (!holds.cold()) {
            rig.start();
        }
        invoke(rig, rig.any);
        rig.checkMemory();
    }

    @Override
    public String toString() {
        return id();
    }

    private void invoke(Rig rig, Choices any) {
        try {
            method.setAccessible(true);
            method.invoke(null, rig, any);
        } catch (ReflectiveOperationException e) {
            if (e.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            throw new IllegalStateException(String.valueOf(e.getCause()), e);
        }
    }
}
