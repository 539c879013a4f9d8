package org.hcaemu.system;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A class's simple name says which class it is, in a search and in a stack trace. */
class ClassNamesTest {
    @Test
    void noTwoClassesOfOneModuleShareAName() {
        Map<String, List<String>> byModuleAndName = ArchitectureTest.MAIN.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .collect(groupingBy(
                        type -> moduleOf(type) + type.getSimpleName(), mapping(JavaClass::getName, toList())));

        assertThat(byModuleAndName).hasSizeGreaterThan(500);
        assertThat(byModuleAndName.values())
                .filteredOn(names -> names.size() > 1)
                .isEmpty();
    }

    /** The folder or the jar that a class comes from. */
    private static String moduleOf(JavaClass type) {
        String file = type.getSource().orElseThrow().getUri().toString();
        return file.substring(0, file.lastIndexOf("org/hcaemu/"));
    }
}
