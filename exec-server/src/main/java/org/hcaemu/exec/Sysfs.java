package org.hcaemu.exec;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import org.hcaemu.exec.card.Card;
import org.hcaemu.exec.cm.CmDevice;
import org.hcaemu.exec.launch.CannotLaunch;
import org.hcaemu.exec.verbs.VerbsDevice;
import org.hcaemu.host.verbs.GidEntry;
import org.hcaemu.prm.command.AdapterIdentity;
import org.hcaemu.prm.command.HcaVportContext;
import org.hcaemu.prm.command.InitSegment;

/** Writes the files of {@code /sys} and {@code /dev} by which libraries find adapters. */
final class Sysfs {
    private static final int VENDOR = 0x15b3;
    /** An adapter has no network interface here, and libraries insist that a GID names one that exists. */
    private static final String INTERFACE = "lo";

    private Sysfs() {}

    static void write(Path root, List<Card> cards) {
        try {
            Path classes = root.resolve("sys/class");
            put(classes.resolve("infiniband_verbs"), "abi_version", "6");
            put(classes.resolve("misc/rdma_cm"), "abi_version", "4", "dev", CmDevice.MAJOR + ":" + CmDevice.MINOR);
            link(root.resolve("dev/infiniband/rdma_cm"), "/dev/null");
            for (Card card : cards) {
                describe(root, card);
            }
        } catch (IOException e) {
            throw new CannotLaunch(
                    "exec cannot write to " + root + " (" + e.getMessage() + "); set TMPDIR to another folder");
        }
    }

    private static void describe(Path root, Card card) throws IOException {
        String name = "mlx5_" + card.index();
        String verbs = "uverbs" + card.index();
        String pciPath = "devices/pci0000:00/0000:" + HexFormat.of().toHexDigits((byte) (card.index() + 1)) + ":00.0";
        Path pci = root.resolve("sys").resolve(pciPath);
        String vendor = Integer.toHexString(VENDOR);
        String part = Integer.toHexString(Card.PCI_DEVICE);
        put(pci, "vendor", "0x" + vendor, "device", "0x" + part, "numa_node", "-1");
        put(
                pci,
                "modalias",
                "pci:v0000" + vendor.toUpperCase(Locale.ROOT) + "d0000" + part + "sv000015B3sd00000001bc02sc00i00");

        Path node = pci.resolve("infiniband").resolve(name);
        InitSegment versions = card.versions();
        byte[] board = card.identity().getVsdContdPsid(new byte[AdapterIdentity.VSD_CONTD_PSID_COUNT]);
        put(node, "node_type", "1: CA", "node_desc", name, "hca_type", "MT" + Card.PCI_DEVICE, "hw_rev", "0x0");
        put(
                node,
                "node_guid",
                groups(card.guid()),
                "sys_image_guid",
                groups(card.vport().systemImageGuid()));
        put(node, "fw_ver", versions.fwRevMajor() + "." + versions.fwRevMinor() + "." + versions.fwRevSubminor());
        put(node, "board_id", new String(board, StandardCharsets.US_ASCII).replace("\0", ""));
        describePort(node.resolve("ports/1"), card);
        link(node.resolve("device"), "../..");
        link(root.resolve("sys/class/infiniband").resolve(name), "../../" + pciPath + "/infiniband/" + name);

        Path device = root.resolve("sys/class/infiniband_verbs").resolve(verbs);
        put(
                device,
                "ibdev",
                name,
                "abi_version",
                "1",
                "dev",
                VerbsDevice.MAJOR + ":" + (VerbsDevice.FIRST_MINOR + card.index()));
        link(device.resolve("device"), "../../../" + pciPath);
        link(root.resolve("dev/infiniband").resolve(verbs), "/dev/null");
    }

    private static void describePort(Path port, Card card) throws IOException {
        put(
                port,
                "state",
                "4: ACTIVE",
                "phys_state",
                "5: LinkUp",
                "link_layer",
                card.isInfiniband() ? "InfiniBand" : "Ethernet",
                "rate",
                "100 Gb/sec (4X EDR)");
        for (int i = 0; i < card.partitionCount(); i++) {
            put(
                    port.resolve("pkeys"),
                    Integer.toString(i),
                    "0x" + HexFormat.of().toHexDigits((short) (i == 0 ? Card.PKEY : 0)));
        }
        if (card.isInfiniband()) {
            HcaVportContext subnet = card.device().infiniband().query();
            put(
                    port,
                    "lid",
                    "0x" + Integer.toHexString(subnet.lid()),
                    "sm_lid",
                    "0x" + Integer.toHexString(subnet.smLid()));
            put(
                    port,
                    "lid_mask_count",
                    "0",
                    "sm_sl",
                    "0",
                    "cap_mask",
                    "0x" + HexFormat.of().toHexDigits(subnet.capMask1()));
        }
        for (int i = 0; i < card.gidCount(); i++) {
            GidEntry entry = card.gid(i);
            String index = Integer.toString(i);
            put(
                    port.resolve("gids"),
                    index,
                    groups(entry.gid().high()) + ":" + groups(entry.gid().low()));
            put(
                    port.resolve("gid_attrs/types"),
                    index,
                    entry.version() == GidEntry.Version.V1 ? "IB/RoCE v1" : "RoCE v2");
            if (!card.isInfiniband()) {
                put(port.resolve("gid_attrs/ndevs"), index, INTERFACE);
            }
        }
        Path empty = Files.writeString(port.resolve("gids/" + card.gidCount()), groups(0) + ":" + groups(0) + "\n");
        for (int i = card.gidCount() + 1; i < card.gidTableSize(); i++) {
            Files.createLink(empty.resolveSibling(Integer.toString(i)), empty);
        }
    }

    private static String groups(long value) {
        return HexFormat.of().toHexDigits(value).replaceAll("(.{4})(?!$)", "$1:");
    }

    private static void put(Path folder, String... namesAndValues) throws IOException {
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        for (int i = 0; i < namesAndValues.length; i += 2) {
            Files.writeString(folder.resolve(namesAndValues[i]), namesAndValues[i + 1] + "\n");
        }
    }

    private static void link(Path link, String target) throws IOException {
        Files.createDirectories(link.getParent());
        Files.createSymbolicLink(link, Path.of(target));
    }
}
