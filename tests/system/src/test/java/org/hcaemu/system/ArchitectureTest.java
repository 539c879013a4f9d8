package org.hcaemu.system;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.conditions.ArchConditions;
import java.util.Set;
import java.util.regex.Pattern;
import org.hcaemu.prm.Internal;
import org.junit.jupiter.api.Test;

/** The boundaries of {@code docs/design.md}. */
class ArchitectureTest {
    static final JavaClasses MAIN = new ClassFileImporter()
            .withImportOption(location -> !location.matches(Pattern.compile(".*(test-classes|-test)/.*")))
            .importPackages("org.hcaemu");

    @Test
    void theBusIsTheOnlyDoorBetweenHostAndDevice() {
        noClasses()
                .that()
                .resideInAPackage("org.hcaemu.host..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.hcaemu.device..", "org.hcaemu.testbed..")
                .check(MAIN);
        noClasses()
                .that()
                .resideInAPackage("org.hcaemu.device..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.hcaemu.host..", "org.hcaemu.testbed..")
                .check(MAIN);
    }

    @Test
    void theDeviceKnowsNeitherTheFabricNorTheRulesThatWatchIt() {
        noClasses()
                .that()
                .resideInAPackage("org.hcaemu.device..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.hcaemu.fabric..", "org.hcaemu.trace.misuse..")
                .check(MAIN);
    }

    /** The device may label and fill events, but none of its decisions is made in the trace's terms. */
    @Test
    void theDevicesControlFlowUsesNoTypeOfTheTrace() {
        noMethods()
                .that()
                .areDeclaredInClassesThat()
                .resideInAPackage("org.hcaemu.device..")
                .and()
                .doNotHaveName("kind")
                .should()
                .haveRawReturnType(describe(
                        "an enum of the trace",
                        type -> type.isEnum() && type.getPackageName().startsWith("org.hcaemu.trace")))
                .check(MAIN);
        noClasses()
                .that()
                .resideInAPackage("org.hcaemu.device..")
                .should()
                .callMethodWhere(describe(
                        "a method of an event, or of an enum of the trace, that is not for telling",
                        call -> call.getTargetOwner().getPackageName().startsWith("org.hcaemu.trace")
                                && !Set.of("wants", "emit", "copyOf", "label").contains(call.getName())))
                .check(MAIN);
    }

    @Test
    void theDevicesInternalsStayInTheDevice() {
        noClasses()
                .that()
                .resideOutsideOfPackage("org.hcaemu.device..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.hcaemu.device.*..")
                .check(MAIN);
        classes()
                .that()
                .resideInAPackage("org.hcaemu.device.*..")
                .should(ArchConditions.be(describe("in an @Internal package", ArchitectureTest::isInInternalPackage)))
                .check(MAIN);
    }

    @Test
    void theModelHasOneThreadAndNoClockOfItsOwn() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "org.hcaemu.device..", "org.hcaemu.fabric..", "org.hcaemu.bus..", "org.hcaemu.testbed..")
                .should()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(Thread.class)
                .check(MAIN);
    }

    /** The layouts come from one schema, whose structures nest across topics and whose index lists them all. */
    @Test
    void noPackagesFormACycle() {
        slices().matching("org.hcaemu.(**)")
                .that(describe(
                        "not of the layouts", slice -> !slice.getNamePart(1).startsWith("prm")))
                .should()
                .beFreeOfCycles()
                .check(MAIN);
    }

    private static boolean isInInternalPackage(JavaClass type) {
        return type.getPackage().isAnnotatedWith(Internal.class);
    }
}
