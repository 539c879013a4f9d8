package org.hcaemu.exec.launch;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.hcaemu.exec.os.Libc;

/**
 * What this process was started with, and the command is to get: its arguments, environment and descriptors. Java would
 * change bytes that are not text, so each string here holds one byte in each character.
 */
public final class Inheritance {
    private static final Path DESCRIPTORS = Path.of("/proc/self/fd");
    /** A launcher that changes LC_ALL for the JVM keeps the user's setting here: {@code LC_ALL=…}, or nothing. */
    private static final String USERS_LOCALE = "HCAEMU_USERS_LOCALE=";

    private final Map<Path, Path> descriptors = openDescriptors();

    /** Notes the descriptors, so it must be made before this process opens any file of its own. */
    public Inheritance() {
        List<Path> jvms = Stream.of(
                        (System.getProperty("java.home") + ":" + System.getProperty("java.class.path")).split(":", -1))
                .map(Path::of)
                .map(Inheritance::realPath)
                .toList();
        descriptors.values().removeIf(file -> jvms.stream().anyMatch(file::startsWith));
    }

    /** The bytes of this process's last arguments, if those are the command; and otherwise the command in UTF-8. */
    List<String> arguments(List<String> command) {
        List<String> all = strings("cmdline");
        List<String> last = all.subList(Math.max(0, all.size() - command.size()), all.size());
        return last.stream()
                        .map(Inheritance::ascii)
                        .toList()
                        .equals(command.stream().map(Inheritance::ascii).toList())
                ? last
                : command.stream().map(Inheritance::bytesOf).toList();
    }

    List<String> environment() {
        List<String> variables = new ArrayList<>(strings("environ"));
        for (String variable : List.copyOf(variables)) {
            if (variable.startsWith(USERS_LOCALE)) {
                variables.removeIf(other -> other.startsWith(USERS_LOCALE) || other.startsWith("LC_ALL="));
                variables.add(variable.substring(USERS_LOCALE.length()));
            }
        }
        variables.removeIf(String::isEmpty);
        return variables;
    }

    /** Keeps the JVM's own descriptors from the programs that it starts. */
    void hideOwnDescriptors() {
        openDescriptors().forEach((link, file) -> {
            int descriptor = Integer.parseInt(String.valueOf(link.getFileName()));
            if (descriptor > 2 && !file.equals(descriptors.get(link))) {
                Libc.fcntl(descriptor, Libc.F_SETFD, Libc.FD_CLOEXEC);
            }
        });
    }

    static String bytesOf(Object text) {
        return new String(text.toString().getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
    }

    private static String ascii(String text) {
        return text.replaceAll("[^\\p{ASCII}]", "");
    }

    private static List<String> strings(String file) {
        try {
            List<String> strings = List.of(Files.readString(Path.of("/proc/self", file), StandardCharsets.ISO_8859_1)
                    .split("\0", -1));
            return strings.subList(0, strings.size() - 1);
        } catch (IOException e) {
            throw new CannotLaunch("exec needs /proc", e);
        }
    }

    private static Map<Path, Path> openDescriptors() {
        Map<Path, Path> found = new HashMap<>();
        for (String name : Objects.requireNonNullElse(DESCRIPTORS.toFile().list(), new String[0])) {
            try {
                found.put(DESCRIPTORS.resolve(name), Files.readSymbolicLink(DESCRIPTORS.resolve(name)));
            } catch (IOException closedSince) {
                found.remove(DESCRIPTORS.resolve(name)); // that of the listing itself
            }
        }
        return found;
    }

    private static Path realPath(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException absent) {
            return path;
        }
    }
}
