package org.hcaemu.cli.exec;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hcaemu.cli.control.Control;
import org.hcaemu.cli.io.BadInput;

/** The command {@code hcactl} under {@code exec}: {@code hcaemu control}, with the run's own socket. */
final class Hcactl {
    private static final String SCRIPT = """
            #!/bin/sh
            LD_PRELOAD= exec %s -XX:-UsePerfData -XX:TieredStopAtLevel=1 -cp %s org.hcaemu.cli.Main control %s "$@"
            """;

    private Hcactl() {}

    /** Listens in the run's private folder, and puts the command in its {@code bin}. */
    static void install(Path folder, Control control, Runnable wake) {
        Path socket = folder.resolve("control");
        control.listen(socket, wake);
        String classPath = Stream.of(System.getProperty("java.class.path").split(":"))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(":"));
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        try {
            Path command = Files.createDirectory(folder.resolve("bin")).resolve("hcactl");
            Files.writeString(command, SCRIPT.formatted(quoted(java), quoted(classPath), quoted(socket)));
            Files.setPosixFilePermissions(command, PosixFilePermissions.fromString("rwx------"));
        } catch (IOException e) {
            throw BadInput.of("cannot write hcactl in " + folder, e);
        }
    }

    private static String quoted(Object word) {
        return "'" + word.toString().replace("'", "'\\''") + "'";
    }
}
