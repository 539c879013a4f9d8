package org.hcaemu.cli.guest;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.hcaemu.cli.io.BadInput;

/**
 * What the guests are made of, from the cache or from the user.
 *
 * @param qemu the words that run QEMU
 * @param modules the folder that holds {@code lib/modules}
 * @param release the kernel's own name for its version
 * @param tools the unpacked packages, which lie under the host's files
 */
record Software(Path cache, List<String> qemu, Path kernel, Path modules, String release, Path tools) {
    private static final int SETUP_HEADER = 0x200;
    private static final int SIGNATURE = 0x202;
    private static final int VERSION_POINTER = 0x20e;
    private static final int SETUP_BYTES = 0x10400;

    /** Fetches what the cache lacks. */
    static Software fetch(GuestOptions options, Workplace place) throws IOException {
        String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        String caches = System.getenv().getOrDefault("XDG_CACHE_HOME", "");
        Path cache = Path.of(caches.isEmpty() ? home + "/.cache" : caches, "hcaemu", "guest-1")
                .toAbsolutePath();
        List<String> qemu = options.qemu == null ? debianQemu(cache.resolve("qemu")) : ownQemu(options.qemu);
        boolean debian = GuestOptions.DEBIAN_KERNELS.contains(options.kernel);
        List<String> wanted = new ArrayList<>(
                List.of(cache.toString(), options.qemu == null ? "qemu" : "", debian ? options.kernel : ""));
        wanted.addAll(options.allPackages());
        Path tools = cache.resolve(place.script("fetch", wanted));
        Path modules = debian ? cache.resolve("linux-" + options.kernel) : options.modules.toAbsolutePath();
        Path kernel = debian ? modules.resolve("vmlinuz") : Path.of(options.kernel);
        return new Software(cache, qemu, kernel, modules, releaseOf(kernel), tools);
    }

    /** It runs with its own loader and libraries. */
    private static List<String> debianQemu(Path root) {
        String libraries = root + "/usr/lib/x86_64-linux-gnu";
        return List.of(
                "env",
                "QEMU_MODULE_DIR=" + libraries + "/qemu",
                libraries + "/ld-linux-x86-64.so.2",
                "--library-path",
                libraries,
                root + "/usr/bin/qemu-system-x86_64",
                "-L",
                root + "/usr/share/qemu",
                "-L",
                root + "/usr/share/seabios");
    }

    private static List<String> ownQemu(String program) {
        String devices;
        try {
            devices = Workplace.output(new ProcessBuilder(program, "-device", "help")
                    .redirectErrorStream(true)
                    .start());
        } catch (IOException failure) {
            throw new BadInput("--qemu: there is no program " + program, failure);
        }
        if (!devices.contains("vfio-user-pci")) {
            throw new BadInput(program + " has no vfio-user-pci device; QEMU 10.1 or later has");
        }
        return List.of(program);
    }

    /** The release that a bzImage names in its setup header. */
    private static String releaseOf(Path kernel) throws IOException {
        try (InputStream image = Files.newInputStream(kernel)) {
            String setup =
                    new String(Arrays.copyOf(image.readNBytes(SETUP_BYTES), SETUP_BYTES), StandardCharsets.ISO_8859_1);
            if (!setup.startsWith("HdrS", SIGNATURE)) {
                throw new BadInput(kernel + " is not an x86 kernel image");
            }
            int version =
                    SETUP_HEADER + (setup.charAt(VERSION_POINTER) | setup.charAt(VERSION_POINTER + 1) << Byte.SIZE);
            return setup.substring(version).split("[ \\x00]", 2)[0];
        }
    }
}
