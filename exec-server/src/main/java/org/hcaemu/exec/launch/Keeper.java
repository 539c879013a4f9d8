package org.hcaemu.exec.launch;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.agrona.concurrent.UnsafeBuffer;
import org.hcaemu.exec.os.Libc;
import org.hcaemu.exec.os.Reactor;
import org.hcaemu.exec.os.StructReader;
import org.jspecify.annotations.Nullable;

/** The process that runs the command, and cleans up after it; see {@code keeper.c}. */
public final class Keeper {
    /** The path of a socket has at most 107 bytes, and LD_PRELOAD cannot quote. */
    private static final Pattern PLAIN_FOLDER = Pattern.compile("/[\\w./+-]{0,60}");

    private static final int SIGKILL = 9;
    private static final int PR_SET_DUMPABLE = 4;
    private static final int RTLD_NOW = 2;
    private static final int RTLD_NODELETE = 0x1000;

    /** How a process has ended, as {@code waitpid} tells it. */
    public record Ending(int waitStatus) {
        /** The signal that has ended it, or 0. */
        public int signal() {
            return waitStatus & 0x7f;
        }

        /** The status that a shell would give it. */
        public int exitStatus() {
            return signal() == 0 ? (waitStatus >>> Byte.SIZE) & 0xff : 128 + signal();
        }

        /** If it was by a signal, ends this process by the same one, and leaves no core. */
        public void imitate() {
            if (signal() != 0) {
                Libc.prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
                Libc.signal(signal(), 0);
                Libc.raise(signal());
            }
        }
    }

    private final NativeParts parts;
    private final Path folder;
    private final int socket;
    private @Nullable Ending ending;

    /** Makes a folder that is private to the user, and starts the keeper, which will remove it whatever happens. */
    public Keeper(NativeParts cached, Inheritance inherited, List<String> command, Reactor reactor) {
        String temporary = System.getenv().getOrDefault("TMPDIR", "");
        Path parent = Path.of(PLAIN_FOLDER.matcher(temporary).matches() ? temporary : "/tmp");
        try {
            folder = Files.createDirectory(
                    parent.resolve("hcaemu-"
                            + Long.toUnsignedString(ThreadLocalRandom.current().nextLong(), Character.MAX_RADIX)),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));

        } catch (IOException e) {
            throw new CannotLaunch(
                    "exec cannot make a folder in " + parent + "; set TMPDIR to one that you may write to");
        }
        parts = furnish(folder, cached);
        int[] ends = new int[2];
        Libc.checked(Libc.socketpair(Libc.AF_UNIX, Libc.SOCK_STREAM, 0, ends), "make a socket");
        socket = ends[0];
        inherited.hideOwnDescriptors();
        Libc.fcntl(ends[1], Libc.F_SETFD, 0);
        List<String> arguments =
                new ArrayList<>(List.of("hcaemu-keeper", Integer.toString(ends[1]), folder.toString()));
        arguments.addAll(inherited.arguments(command));
        spawn(arguments, environment(inherited.environment()));
        Libc.close(ends[1]);
        reactor.watch(socket, Reactor.READABLE, ready -> hear());
    }

    private static NativeParts furnish(Path folder, NativeParts cached) {
        try {
            NativeParts parts = cached.in(folder.resolve("native"));
            Files.createSymbolicLink(folder.resolve("libhcaemu.so"), parts.library());
            return parts;
        } catch (IOException | CannotLaunch e) {
            IoUtil.delete(folder.toFile(), true);
            throw e instanceof IOException io
                    ? new CannotLaunch("exec cannot write to " + folder, io)
                    : (CannotLaunch) e;
        }
    }

    public Path folder() {
        return folder;
    }

    /** Starts the command, and passes on to it the signals that this process gets from now on. */
    public void start() {
        // JNA closes a library once its object is garbage, and the handlers must outlast that.
        NativeLibrary.getInstance(parts.relay().toString(), Map.of(Library.OPTION_OPEN_FLAGS, RTLD_NOW | RTLD_NODELETE))
                .getFunction("relay_signals")
                .invokeVoid(new Object[] {socket});
        Libc.write(socket, new byte[1], 1);
    }

    /** How the command has ended, once all of its descendants have too. */
    public @Nullable Ending ending() {
        return ending;
    }

    private void hear() {
        if (ending == null) {
            byte[] status = new byte[Integer.BYTES];
            boolean told = Libc.read(socket, status, status.length) == status.length;
            ending = new Ending(told ? new StructReader(status).u32() : SIGKILL);
            IoUtil.delete(folder.toFile(), true);
        }
    }

    private List<String> environment(List<String> variables) {
        // The user's own libraries come first, as AddressSanitizer's must.
        extend(variables, "LD_PRELOAD", "", folder.resolve("libhcaemu.so").toString());
        boolean hasPath = variables.stream().anyMatch(variable -> variable.startsWith("PATH="));
        extend(variables, "PATH", folder.resolve("bin").toString(), hasPath ? "" : "/bin:/usr/bin");
        extend(variables, "ASAN_OPTIONS", "verify_asan_link_order=0", "");
        variables.removeIf(variable -> variable.startsWith("HCAEMU_EXEC=") || variable.startsWith("SYSFS_PATH="));
        variables.add("HCAEMU_EXEC=" + folder);
        variables.add("SYSFS_PATH=" + folder.resolve("sys"));
        return variables;
    }

    private static void extend(List<String> variables, String name, String before, String after) {
        String prefix = name + "=";
        String old = variables.stream()
                .filter(variable -> variable.startsWith(prefix))
                .findFirst()
                .orElse(prefix);
        variables.remove(old);
        variables.add(Stream.of(before, old.substring(prefix.length()), after)
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(":", prefix, "")));
    }

    private void spawn(List<String> arguments, List<String> environment) {
        UnsafeBuffer argv = vector(arguments);
        UnsafeBuffer envp = vector(environment);
        int error;
        try {
            error = Libc.posixSpawn(
                    new int[1], parts.keeper().toString(), 0, 0, argv.addressOffset(), envp.addressOffset());
        } finally {
            Reference.reachabilityFence(argv);
            Reference.reachabilityFence(envp);
        }
        if (error != 0) {
            IoUtil.delete(folder.toFile(), true);
            throw new CannotLaunch("exec cannot start " + parts.keeper() + ": " + Libc.strerror(error)
                    + "; remove its folder, or set XDG_CACHE_HOME to one from which programs may run");
        }
    }

    /** An array of pointers that ends with null, followed by the strings that they point to. */
    private static UnsafeBuffer vector(List<String> strings) {
        int at = (strings.size() + 1) * Long.BYTES;
        UnsafeBuffer vector = Libc.allocate(
                at + strings.stream().mapToInt(string -> string.length() + 1).sum());
        for (int i = 0; i < strings.size(); i++) {
            vector.putLong(i * Long.BYTES, vector.addressOffset() + at);
            vector.putBytes(at, strings.get(i).getBytes(StandardCharsets.ISO_8859_1));
            at += strings.get(i).length() + 1;
        }
        return vector;
    }
}
