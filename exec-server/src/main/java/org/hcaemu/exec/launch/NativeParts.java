package org.hcaemu.exec.launch;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.zip.CRC32;
import org.agrona.IoUtil;

/** The preloaded library, the keeper and the relay of signals, compiled for this machine. */
public record NativeParts(Path folder, String compiler) {
    private static final List<String> FLAGS = List.of("-std=gnu11", "-O2", "-Wall", "-Wextra", "-Werror");
    private static final List<String> LIBRARY = List.of("-shared", "-fPIC", "-pthread", "-ldl");

    private enum Part {
        PRELOAD("preload.c", "libhcaemu.so", LIBRARY),
        KEEPER("keeper.c", "hcaemu-keeper", List.of()),
        RELAY("relay.c", "librelay.so", LIBRARY);

        private final String source;
        private final String file;
        private final String flags;

        Part(String source, String file, List<String> flags) {
            this.source = source;
            this.file = file;
            this.flags = String.join(" ", flags);
        }

        byte[] text() throws IOException {
            try (InputStream in = Objects.requireNonNull(NativeParts.class.getResourceAsStream(source))) {
                return in.readAllBytes();
            }
        }
    }

    /** Finds them in the user's cache, and compiles them into it if they are not there and it can be written. */
    public static NativeParts cached(Map<String, String> environment) {
        String home = environment.getOrDefault("HOME", "");
        String cache = environment.getOrDefault("XDG_CACHE_HOME", "");
        Path folder = Path.of(cache.isEmpty() ? home + "/.cache" : cache, "hcaemu", "exec-" + fingerprint())
                .toAbsolutePath();
        String named = environment.getOrDefault("CC", "").strip();
        NativeParts parts = new NativeParts(folder, named.isEmpty() ? "cc" : named);
        try {
            return parts.in(folder);
        } catch (IOException noCache) {
            return parts;
        }
    }

    /** The same parts, compiled into another folder if they are not in their own. Containers often have no home. */
    NativeParts in(Path other) throws IOException {
        if (Files.isDirectory(folder)) {
            return this;
        }
        Files.createDirectories(other.getParent());
        compileInto(other);
        return new NativeParts(other, compiler);
    }

    Path library() {
        return folder.resolve(Part.PRELOAD.file);
    }

    Path keeper() {
        return folder.resolve(Part.KEEPER.file);
    }

    Path relay() {
        return folder.resolve(Part.RELAY.file);
    }

    private static String fingerprint() {
        CRC32 sum = new CRC32();
        try {
            for (Part part : Part.values()) {
                sum.update(part.text());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return System.getProperty("os.arch") + "-" + Long.toHexString(sum.getValue());
    }

    /** The folder appears by one rename, so runs that start together need no lock. */
    private void compileInto(Path target) throws IOException {
        Path draft = Files.createTempDirectory(target.getParent(), "draft-");
        try {
            for (Part part : Part.values()) {
                Files.write(draft.resolve(part.source), part.text());
                compile(draft, part);
            }
            Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rwxr-xr-x"));
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            if (!Files.isDirectory(target)) {
                throw e;
            }
        } finally {
            IoUtil.delete(draft.toFile(), true);
        }
    }

    private void compile(Path draft, Part part) throws IOException {
        List<String> command = new ArrayList<>(List.of(compiler.split("\\s+", -1)));
        command.addAll(FLAGS);
        command.addAll(List.of(
                (part.source + " -o " + part.file + " " + part.flags).strip().split(" ", -1)));
        String remedy = "; install gcc and libc6-dev, name another compiler in CC, or copy " + folder
                + " from a machine that has one";
        Process process;
        try {
            process = new ProcessBuilder(command)
                    .directory(draft.toFile())
                    .redirectErrorStream(true)
                    .start();
        } catch (IOException e) {
            throw new CannotLaunch("exec needs a C compiler once, and cannot run " + command.get(0) + remedy);
        }
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            String cause = output.lines()
                    .filter(line -> line.contains("error"))
                    .findFirst()
                    .orElse(output.lines().findFirst().orElse("it says nothing"));
            throw new CannotLaunch(command.get(0) + " cannot compile exec's library (" + cause + ")" + remedy);
        }
    }
}
