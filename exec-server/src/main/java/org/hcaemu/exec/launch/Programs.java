package org.hcaemu.exec.launch;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.hcaemu.exec.os.Libc;
import org.jspecify.annotations.Nullable;

/** Tells the programs into which no library can be preloaded. */
public final class Programs {
    private static final int ELF_MAGIC = 0x464c457f;
    private static final int CLASS = 4;
    private static final int CLASS_64 = 2;
    private static final int HEADERS_START = 32;
    private static final int HEADER_SIZE = 54;
    private static final int HEADER_COUNT = 56;
    private static final int PT_INTERP = 3;
    private static final int SET_USER = 04000;
    private static final int SET_GROUP = 02000;

    private Programs() {}

    /** Fails if the command's own program could not see the adapters. One that cannot be read is left to exec. */
    public static void requirePreloadable(String name, String searchPath) {
        Stream<String> candidates = name.contains("/")
                ? Stream.of(name)
                : Stream.of(searchPath.split(":", -1)).map(folder -> (folder.isEmpty() ? "." : folder) + "/" + name);
        File program = candidates
                .map(File::new)
                .filter(file -> file.isFile() && file.canExecute())
                .findFirst()
                .orElse(null);
        String obstacle = program == null ? null : obstacleIn(program.toPath());
        if (obstacle != null) {
            throw new CannotLaunch(
                    program + " " + obstacle + ", so it cannot be given the adapters; build it as an ordinary"
                            + " dynamic program, or run it in a guest."
                            + " If it only starts other programs, put 'env' before it");
        }
    }

    private static @Nullable String obstacleIn(Path program) {
        try (InputStream in = Files.newInputStream(program)) {
            ByteBuffer elf = ByteBuffer.wrap(Arrays.copyOf(in.readNBytes(Libc.PAGE), Libc.PAGE))
                    .order(ByteOrder.LITTLE_ENDIAN);
            if (elf.getInt(0) != ELF_MAGIC) {
                return null;
            }
            if (elf.get(CLASS) != CLASS_64) {
                return "is a 32-bit program";
            }
            if (changesIdentity(program)) {
                return "is set-user-ID or set-group-ID";
            }
            return isStatic(elf) && !isLoader(program) ? "is linked statically" : null;
        } catch (IOException unreadable) {
            return null;
        }
    }

    /** The dynamic loader has no interpreter either, and runs the program that it is given. */
    private static boolean isLoader(Path program) {
        return String.valueOf(program.getFileName()).startsWith("ld-");
    }

    private static boolean changesIdentity(Path program) throws IOException {
        Map<String, Object> file = Files.readAttributes(program, "unix:mode,uid,gid");
        Map<String, Object> own = Files.readAttributes(Path.of("/proc/self"), "unix:uid,gid");
        int mode = (Integer) Objects.requireNonNull(file.get("mode"));
        return ((mode & SET_USER) != 0 && !Objects.equals(file.get("uid"), own.get("uid")))
                || ((mode & SET_GROUP) != 0 && !Objects.equals(file.get("gid"), own.get("gid")));
    }

    private static boolean isStatic(ByteBuffer elf) {
        for (int i = 0; i < elf.getChar(HEADER_COUNT); i++) {
            long at = elf.getLong(HEADERS_START) + (long) i * elf.getChar(HEADER_SIZE);
            if (at < 0 || at > elf.capacity() - Integer.BYTES || elf.getInt((int) at) == PT_INTERP) {
                return false;
            }
        }
        return true;
    }
}
