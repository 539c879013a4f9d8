package org.hcaemu.prm;

import org.agrona.DirectBuffer;

/** Agrona's buffers reach memory through a class that the JVM hides by default. */
@Internal
public final class JvmFlag {
    private static final String PACKAGE = "jdk.internal.misc";

    private JvmFlag() {}

    /** Throws an error that names the flag, where Agrona would later throw one that does not. */
    public static void require() {
        Module agrona = DirectBuffer.class.getModule();
        if (!Object.class.getModule().isExported(PACKAGE, agrona)) {
            String flag =
                    "--add-opens=java.base/" + PACKAGE + "=" + (agrona.isNamed() ? agrona.getName() : "ALL-UNNAMED");
            throw new IllegalAccessError("hcaemu needs the JVM to be started with " + flag
                    + ", for Agrona's buffers. For jshell, write -R before it");
        }
    }
}
