package org.hcaemu.device.fields;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.hcaemu.device.command.Command;

/**
 * The fields whose getters the device calls outside its command handlers. A handler that only checks a field, or copies
 * it into a stored context, has not made it count.
 */
final class DataPathReads {
    private final Set<String> getters = new HashSet<>();

    DataPathReads() {
        for (JavaClass type : new ClassFileImporter()
                .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                .importPackages("org.hcaemu.device")) {
            if (type.getMethods().stream().noneMatch(DataPathReads::takesCommand)) {
                type.getMethodCallsFromSelf().stream()
                        .filter(call -> call.getTargetOwner().getPackageName().startsWith("org.hcaemu.prm."))
                        .filter(call -> !call.getTarget().getRawReturnType().equals(call.getTargetOwner()))
                        .forEach(call -> getters.add(key(call.getTargetOwner().getSimpleName(), call.getName())));
            }
        }
    }

    private static boolean takesCommand(JavaCodeUnit method) {
        return method.getRawParameterTypes().stream().anyMatch(type -> type.isEquivalentTo(Command.class));
    }

    private static String key(String structure, String field) {
        return (structure + "." + field).replace("_", "").toLowerCase(Locale.ROOT);
    }

    boolean has(Probe probe) {
        String key = key(probe.owner().name(), probe.field().name());
        return Stream.of("", "field", "qword").anyMatch(suffix -> getters.contains(key + suffix));
    }
}
