package org.hcaemu.kit.rules;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Marks a class of rules. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
public @interface Chapter {
    /** What its rules' names start with. */
    String id();

    String title();

    /** Fields of the general capabilities that must not be zero. */
    String[] needs() default {"rc"};
}
