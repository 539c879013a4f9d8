package org.hcaemu.kit;

import org.hcaemu.testbed.Testbed;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives a test a {@link Testbed} with the hosts {@code alice} and {@code bob} on one switch, and fails the test if it
 * breaks a misuse rule. Declare a parameter of that type; {@code @BeforeEach} and {@code @AfterEach} methods get the
 * same one. The testbed is closed after the test.
 *
 * <p>The system property or JUnit configuration parameter {@code hcaemu.seed} sets the seed, which is otherwise 0.
 */
public final class TestbedExtension implements ParameterResolver, AfterEachCallback {
    private static final ExtensionContext.Namespace NAMESPACE =
            ExtensionContext.Namespace.create(TestbedExtension.class);

    /** JUnit makes one. */
    public TestbedExtension() {}

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Testbed.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        if (context.getTestMethod().isEmpty()) {
            throw new ParameterResolutionException(
                    "a Testbed lasts for one test: take it in the test's method, or in a @BeforeEach method");
        }
        long seed =
                context.getConfigurationParameter("hcaemu.seed", Long::decode).orElse(0L);
        return context.getStore(NAMESPACE)
                .getOrComputeIfAbsent(CheckedTestbed.class, key -> new CheckedTestbed(seed), CheckedTestbed.class)
                .testbed();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        CheckedTestbed checked = context.getStore(NAMESPACE).remove(CheckedTestbed.class, CheckedTestbed.class);
        if (checked != null) {
            checked.close();
        }
    }
}
