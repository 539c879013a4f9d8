package org.hcaemu.system.serve;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.hcaemu.cli.Main;

/** The command in a JVM of its own, with a small heap. */
final class HcaemuProcess {
    private HcaemuProcess() {}

    static ProcessBuilder in(Path folder, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "--enable-native-access=ALL-UNNAMED",
                "-Xmx128m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).directory(folder.toFile());
    }
}
