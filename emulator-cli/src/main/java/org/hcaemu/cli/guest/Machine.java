package org.hcaemu.cli.guest;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.hcaemu.bus.LinkLayer;

/** One guest: the settings that its init reads, and its QEMU command line. */
final class Machine {
    /** What a guest does once it is up. */
    enum Role {
        COMMAND,
        /** A shell on the user's terminal. */
        TERMINAL,
        /** A shell that reads standard input. */
        SCRIPT,
        /** It only takes jobs, until guest 0 has ended. */
        IDLE
    }

    final int rank;

    private final Role role;
    private final GuestOptions options;
    private final Workplace place;
    private final boolean softRoce;
    private final List<String> words = new ArrayList<>();

    Machine(int rank, GuestOptions options, Workplace place) {
        this.rank = rank;
        this.options = options;
        this.place = place;
        softRoce = options.softRoce.contains(rank);
        if (rank > 0 && (options.once || options.command.isEmpty())) {
            role = Role.IDLE;
        } else if (options.command.isEmpty()) {
            role = place.hasTerminal() ? Role.TERMINAL : Role.SCRIPT;
        } else {
            role = Role.COMMAND;
        }
    }

    /** This guest's file of a kind, such as "console". */
    Path file(String kind) {
        return place.file(kind + "." + rank);
    }

    /** Where the server listens for this guest. */
    Path socket() {
        return file(softRoce ? "net" : "hca");
    }

    List<String> serverArguments() {
        return softRoce
                ? List.of("--attach", "stream-listen:" + socket())
                : List.of("--vfio-user", socket().toString());
    }

    void writeSettings(String endOfOutput) throws IOException {
        Map<String, Object> settings = new LinkedHashMap<>();
        settings.put("RANK", rank);
        settings.put("HOSTS", options.hosts);
        settings.put("TERM", System.getenv().getOrDefault("TERM", "dumb"));
        settings.put("mode", role.name().toLowerCase(Locale.ROOT));
        settings.put("command", String.join(" ", options.command));
        settings.put("end_of_output", endOfOutput);
        settings.put("mtu", options.mtu);
        settings.put("infiniband", options.link == LinkLayer.INFINIBAND ? "yes" : "");
        settings.put("folder", GuestOptions.currentFolder());
        settings.put("host_path", System.getenv().getOrDefault("PATH", ""));
        settings.put(
                "window", Objects.requireNonNullElse(role == Role.TERMINAL ? Workplace.stty("size") : null, "24 80"));
        settings.put("soft_roce", softRoce ? "yes" : "");
        settings.put(
                "writable",
                options.writableFolders().stream()
                        .map(folder -> ShellWords.quote(folder.toString()))
                        .collect(Collectors.joining(" ")));
        StringBuilder text = new StringBuilder();
        settings.forEach((name, value) -> text.append(name)
                .append('=')
                .append(ShellWords.quote(value.toString()))
                .append('\n'));
        Files.writeString(file("settings"), text);
    }

    ProcessBuilder qemu(Software software) throws IOException {
        words.addAll(software.qemu());
        board(software);
        share("host", Path.of("/"), ",readonly=on");
        share("tools", software.tools(), ",readonly=on");
        share("modules", software.modules().resolve("lib/modules/" + software.release()), ",readonly=on");
        share("shared", place.file("shared"), "");
        List<Path> folders = options.writableFolders();
        for (int i = 0; i < folders.size(); i++) {
            share("folder" + i, folders.get(i), "");
        }
        port("stdout", "file,path=" + file("stdout"));
        port("stderr", "file,path=" + file("stderr"));
        port("control", "socket,path=" + place.file("control"));
        if (role == Role.TERMINAL) {
            add("-chardev", "stdio,id=terminal,signal=off", "-device", "virtconsole,chardev=terminal");
        } else if (role == Role.SCRIPT) {
            port("stdin", "stdio");
        }
        network();
        boolean reads = role == Role.TERMINAL || role == Role.SCRIPT;
        return new ProcessBuilder(words)
                .redirectInput(reads ? Redirect.INHERIT : Redirect.from(new File("/dev/null")))
                .redirectOutput(Redirect.INHERIT)
                .redirectError(file("qemu").toFile());
    }

    /** Half of the default memory lies above 4 GiB, as on any real server. */
    private void board(Software software) throws IOException {
        add("-nodefaults", "-no-user-config", "-display", "none", "-nic", "none", "-no-reboot");
        add("-cpu", "max", "-smp", "2");
        add("-machine", "q35,memory-backend=ram,max-ram-below-4g=1G,sata=off,smbus=off,i8042=off");
        add("-object", "memory-backend-memfd,id=ram,share=on,size=" + options.memorySize());
        add(
                "-kernel",
                software.kernel().toString(),
                "-initrd",
                file("initramfs").toString());
        add(
                "-append",
                "console=ttyS0 quiet panic=-1 mitigations=off log_buf_len=4M cryptomgr.notests no_timer_check"
                        + " no5lvl "
                        + String.join(" ", options.append));
        add("-serial", "file:" + file("console"), "-device", "virtio-serial-pci");
        if (options.accelerator == null ? hasKvm() : options.accelerator.equals("kvm")) {
            add("-accel", "kvm");
        }
        add("-accel", "tcg");
    }

    /** KVM that the CPU does not support itself (PVM, as in some clouds) can't run a kernel at a useful speed. */
    private static boolean hasKvm() throws IOException {
        Path kvm = Path.of("/dev/kvm");
        return Files.isReadable(kvm)
                && Files.isWritable(kvm)
                && Pattern.compile("\\b(vmx|svm)\\b")
                        .matcher(Files.readString(Path.of("/proc/cpuinfo")))
                        .find();
    }

    /**
     * Linux resets a card's firmware only in a slot without hot plugging, and then waits for the slot's link, which
     * QEMU never shows as active while ACPI is in charge of the slot.
     */
    private void network() {
        if (softRoce) {
            add("-netdev", "stream,id=net,server=off,addr.type=unix,addr.path=" + socket());
            add("-device", "virtio-net-pci,netdev=net,romfile=,mac=52:54:00:00:00:%02x".formatted(rank + 1));
        } else {
            add("-global", "ICH9-LPC.acpi-pci-hotplug-with-bridge-support=off");
            add("-device", "pcie-root-port,id=rp,chassis=1,hotplug=off");
            add(
                    "-device",
                    "{\"driver\":\"vfio-user-pci\",\"x-msg-timeout\":120000,"
                            + "\"bus\":\"rp\",\"socket\":{\"type\":\"unix\",\"path\":\"" + socket() + "\"}}");
        }
    }

    private void share(String tag, Path folder, String more) {
        String path = folder.toString().replace(",", ",,");
        add("-virtfs", "local,mount_tag=" + tag + ",path=" + path + ",security_model=none,multidevs=remap" + more);
    }

    private void port(String name, String backend) {
        add("-chardev", backend + ",id=" + name, "-device", "virtserialport,chardev=" + name + ",name=" + name);
    }

    private void add(String... more) {
        words.addAll(List.of(more));
    }
}
