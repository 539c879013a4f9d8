package org.hcaemu.cli.guest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.cli.io.BadInput;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What the user asks of {@code hcaemu guest}. */
final class GuestOptions {
    static final List<String> DEBIAN_KERNELS = List.of("6.12", "6.1");

    private static final int MOST_HOSTS = 32;
    private static final int USUAL_MTU = 1500;

    /** Each takes a slot of the guest's PCI bus. */
    private static final int MOST_SHARES = 16;

    /** The guest has its own. */
    private static final List<String> UNSHAREABLE = List.of("/", "/proc", "/sys", "/dev", "/run");

    private static final Pattern SIZE = Pattern.compile("([1-9][0-9]*[MG])(I?B)?");

    @Option(
            names = "--hosts",
            paramLabel = "N",
            description = "The number of guests, on one switch: 1 (the default) to 32.")
    int hosts = 1;

    @Option(
            names = "--once",
            description = "Run COMMAND in guest 0 alone, as for mpirun. The others wait for its jobs.")
    boolean once;

    @Option(
            names = "--env",
            paramLabel = "NAME[=VALUE]",
            description = "Set a variable in the guests, to VALUE or to what it is here. May be repeated.")
    List<String> variables = new ArrayList<>();

    @Option(
            names = "--share",
            paramLabel = "FOLDER",
            description = "Let the guests write to this folder, as to the current one. May be repeated.")
    List<Path> shares = new ArrayList<>();

    @Option(
            names = "--link",
            paramLabel = "LAYER",
            description = "What the ports speak: ethernet (the default), or infiniband, with opensm in guest 0.")
    LinkLayer link = LinkLayer.ETHERNET;

    @Option(
            names = "--mtu",
            paramLabel = "BYTES",
            description = "The MTU of eth0: 1280 to 9978, by default 1500. A path MTU of 4096 needs 4200.")
    int mtu = USUAL_MTU;

    @Option(names = "--label", description = "Start each line of output with its guest's rank.")
    boolean label;

    @Option(names = "--timeout", paramLabel = "SECONDS", description = "Stop the guests after this long.")
    int timeout = Integer.MAX_VALUE;

    @Option(
            names = "--serve",
            paramLabel = "OPTIONS",
            description = "Options for hcaemu serve, such as '--trace' or '--pcap run.pcap --strict'. May be repeated.")
    List<String> serve = new ArrayList<>();

    @Option(
            names = "--soft-roce",
            paramLabel = "RANK",
            description = "Give this guest Linux's soft-RoCE (rxe0) on a virtio NIC instead. May be repeated.")
    List<Integer> softRoce = new ArrayList<>();

    @Option(
            names = "--package",
            paramLabel = "NAME",
            description = "Add a package of the host's distribution to the guests. May be repeated.")
    List<String> packages = new ArrayList<>();

    @Option(
            names = "--kernel",
            paramLabel = "KERNEL",
            description = "Debian's 6.12 (the default) or 6.1, or the path of a bzImage.")
    String kernel = "6.12";

    @Option(
            names = "--modules",
            paramLabel = "FOLDER",
            description = "Where that bzImage's lib/modules is. The default is /.")
    Path modules = Path.of("/");

    @Option(names = "--append", paramLabel = "WORDS", description = "More for the kernel's command line.")
    List<String> append = new ArrayList<>();

    @Option(names = "--memory", paramLabel = "SIZE", description = "Each guest's RAM, in M or G. The default is 2G.")
    String memory = "2G";

    @Option(
            names = "--qemu",
            paramLabel = "PROGRAM",
            description = "A qemu-system-x86_64 of version 10.1 or later, instead of Debian's.")
    @Nullable
    String qemu;

    @Option(names = "--accel", paramLabel = "kvm|tcg", description = "The default is KVM where the CPU supports it.")
    @Nullable
    String accelerator;

    @Option(
            names = "--verbose",
            description = "Show what the server says of guests that come and go and of drivers that unload.")
    boolean verbose;

    @Option(names = "--fetch", description = "Only fill the cache.")
    boolean fetchOnly;

    @Parameters(paramLabel = "COMMAND", description = "A command for bash. Options end here.")
    List<String> command = new ArrayList<>();

    /** Refuses all that can be known to be wrong before anything is fetched. */
    void check() {
        requireRange("--hosts", hosts, 1, MOST_HOSTS);
        requireRange("--mtu", mtu, 1280, 9978);
        requireRange("--timeout", timeout, 1, Integer.MAX_VALUE);
        softRoce.forEach(rank -> requireRange("--soft-roce", rank, 0, hosts - 1));
        packages.forEach(
                name -> require(name.matches("[a-z0-9][a-z0-9.+-]+"), "'" + name + "' is not the name of a package"));
        require(
                DEBIAN_KERNELS.contains(kernel)
                        || (Files.isRegularFile(Path.of(kernel)) && Files.isReadable(Path.of(kernel))),
                "--kernel takes 6.12, 6.1 or a readable bzImage, not '" + kernel + "'");
        require(
                accelerator == null || accelerator.matches("kvm|tcg"),
                "--accel takes kvm or tcg, not '" + accelerator + "'");
        require(shares.size() <= MOST_SHARES, "--share takes " + MOST_SHARES + " folders at most");
        require(
                link == LinkLayer.ETHERNET || (softRoce.isEmpty() && mtu == USUAL_MTU),
                "--soft-roce and --mtu are for Ethernet, so they can't go with --link infiniband");
        memorySize();
        serverArguments();
        environment();
        writableFolders();
    }

    /** Those beyond what every guest has. */
    List<String> allPackages() {
        return Stream.concat(
                        packages.stream(),
                        link == LinkLayer.INFINIBAND ? Stream.of("opensm", "infiniband-diags") : Stream.of())
                .toList();
    }

    /** As QEMU spells it. */
    String memorySize() {
        Matcher size = SIZE.matcher(memory.toUpperCase(Locale.ROOT));
        require(size.matches(), "--memory takes a size such as 512M or 4G, not '" + memory + "'");
        return size.group(1);
    }

    List<String> serverArguments() {
        List<String> words = new ArrayList<>(verbose ? List.of() : List.of("--quiet"));
        if (link == LinkLayer.INFINIBAND) {
            words.add("--link=infiniband");
        }
        serve.forEach(text -> words.addAll(ShellWords.split("--serve", text)));
        return words;
    }

    /** Each as NAME=VALUE. A name alone that is not set here is left out. */
    List<String> environment() {
        List<String> settings = new ArrayList<>();
        for (String variable : variables) {
            String[] parts = variable.split("=", 2);
            String name = parts[0];
            require(name.matches("[A-Za-z_][A-Za-z0-9_]*"), "--env takes NAME or NAME=VALUE, not '" + variable + "'");
            require(!name.matches("RANK|HOSTS"), "--env can't set " + name + ", which tells the guests apart");
            String value = parts.length == 2 ? parts[1] : System.getenv(name);
            if (value != null) {
                settings.add(name + "=" + (name.equals("PATH") ? "/run/guest/commands:" : "") + value);
            }
        }
        return settings;
    }

    /** The current folder and the shared ones, by their real paths, each before those inside it. */
    List<Path> writableFolders() {
        Set<Path> folders = new TreeSet<>();
        for (Path share : shares) {
            require(Files.isDirectory(share), "--share: there is no folder " + share);
            Path real = real(share);
            require(!UNSHAREABLE.contains(real.toString()), "--share: a guest needs its own " + real);
            folders.add(real);
        }
        if (!UNSHAREABLE.contains(currentFolder().toString())) {
            folders.add(currentFolder());
        }
        return List.copyOf(folders);
    }

    static Path currentFolder() {
        return real(Path.of("."));
    }

    private static Path real(Path folder) {
        try {
            return folder.toRealPath();
        } catch (IOException failure) {
            throw BadInput.of("cannot use the folder " + folder, failure);
        }
    }

    private static void requireRange(String option, int value, int lowest, int highest) {
        require(
                value >= lowest && value <= highest,
                option + " takes a number from " + lowest + " to " + highest + ", not '" + value + "'");
    }

    private static void require(boolean holds, String message) {
        if (!holds) {
            throw new BadInput(message);
        }
    }
}
