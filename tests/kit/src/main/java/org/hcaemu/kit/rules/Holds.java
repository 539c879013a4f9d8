package org.hcaemu.kit.rules;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.hcaemu.kit.rig.Choices;
import org.hcaemu.kit.rig.Rig;

/** Marks a static method of a {@link Rig} and its {@link Choices} as a rule. A rule's number never changes. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Holds {
    int number();

    String says();

    String evidence();

    /** Fields of the general capabilities that must not be zero, beside those of the chapter. */
    String[] needs() default {};

    /** The most steps of one try. */
    int steps() default 6;

    /** The rule brings the function up itself, with {@link Rig#start}. */
    boolean cold() default false;

    /** A try is long and varies little, so there is only one. */
    boolean once() default false;
}
