package org.hcaemu.cli.decode;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.StringJoiner;
import org.hcaemu.prm.Enumeration;
import org.hcaemu.prm.pci.PciCapability;
import org.hcaemu.prm.pci.PciCapabilityId;
import org.hcaemu.prm.pci.PciDevice;
import org.hcaemu.prm.pci.PciExpressLink;
import org.hcaemu.prm.pci.PciHeader;
import org.hcaemu.trace.Bytes;
import org.hcaemu.trace.Event;
import org.jspecify.annotations.Nullable;

/** A Mellanox function's configuration space, as {@code lspci -x} prints it. */
final class PciShape implements Shape {
    private static final int MELLANOX = 0x15b3;

    private static final Set<Integer> NETWORK_CLASSES = Set.of(0x020000, 0x020700);

    /** What -x, -xxx and -xxxx print. */
    private static final int[] SIZES = {PciHeader.SIZE, 256, 4096};

    @Override
    public String name() {
        return "PCI configuration space";
    }

    @Override
    public Fit fit(Bytes start, @Nullable Announcement announcement) {
        PciHeader header = new PciHeader()
                .wrap(
                        asDwords(Bytes.copyOf(Arrays.copyOf(start.toArray(), PciHeader.SIZE)))
                                .buffer(),
                        0);
        boolean adapter =
                PciDevice.enumeration().find(header.device()) != null || NETWORK_CLASSES.contains(header.classCode());
        return header.vendor() == MELLANOX && adapter ? Fit.CERTAIN : Fit.NONE;
    }

    @Override
    public int needs(Bytes start, @Nullable Announcement announcement) {
        return Arrays.stream(SIZES)
                .filter(size -> size >= start.length())
                .findFirst()
                .orElse(start.length());
    }

    @Override
    public int limit(Bytes start, @Nullable Announcement announcement) {
        return SIZES[SIZES.length - 1];
    }

    @Override
    public Decoded decode(Bytes bytes, @Nullable Announcement announcement) {
        Bytes dwords = asDwords(bytes);
        PciHeader header = new PciHeader().wrap(dwords.buffer(), 0);
        Enumeration.Value device =
                header.vendor() == MELLANOX ? PciDevice.enumeration().find(header.device()) : null;
        long bar = (long) header.bar0_63_32() << Integer.SIZE | (long) header.bar0_31_4() << 4;
        Decoded decoded = new Decoded("pci", bytes)
                .say("The PCI configuration space of %04x:%04x".formatted(header.vendor(), header.device())
                        + (device == null
                                ? ", which is no mlx5 adapter known here."
                                : ", a Mellanox " + device.description()))
                .say((bar == 0 ? "BAR 0 has no address" : "BAR 0 is at " + Decoded.hex(bar)) + ", memory decoding is "
                        + onOrOff(header.memorySpace()) + " and bus mastering is " + onOrOff(header.busMaster()) + ".")
                .show("", new Event.Part(PciHeader.layout(), dwords.slice(0, PciHeader.SIZE)));
        if (bar == 0 || !header.memorySpace()) {
            decoded.advise("pci unreachable");
        } else if (!header.busMaster()) {
            decoded.advise("pci no bus master");
        }
        if (header.masterAbort() || header.targetAbort() || header.parityError()) {
            decoded.advise("pci aborts");
        }
        explainCapabilities(dwords, header.capabilitiesPointer(), decoded);
        return decoded;
    }

    private static void explainCapabilities(Bytes dwords, int first, Decoded decoded) {
        StringJoiner list = new StringJoiner(", ", "Its capabilities: ", ".")
                .setEmptyValue("The listing ends before the capabilities; lspci -xxx, as root, has them.");
        Set<Integer> seen = new HashSet<>();
        PciCapability capability = new PciCapability();
        for (int at = first;
                at >= PciHeader.SIZE && at + PciCapability.SIZE <= dwords.length() && seen.add(at);
                at = capability.next()) {
            capability.wrap(dwords.buffer(), at);
            String detail = "";
            if (capability.id() == PciCapabilityId.MSI_X) {
                detail =
                        " (" + (capability.msixTableSize() + 1) + " vectors, " + onOrOff(capability.msixEnable()) + ")";
            } else if (capability.id() == PciCapabilityId.PCI_EXPRESS && at + PciExpressLink.SIZE <= dwords.length()) {
                PciExpressLink link = new PciExpressLink().wrap(dwords.buffer(), at);
                detail = " (generation %s x%s, of at most %s x%s)"
                        .formatted(link.speed(), link.width(), link.maxSpeed(), link.maxWidth());
                if (link.width() != 0 && (link.speed() < link.maxSpeed() || link.width() < link.maxWidth())) {
                    decoded.advise("pci slow link");
                }
            }
            list.add(PciCapabilityId.nameOf(capability.id()) + " at " + Decoded.hex(at) + detail);
        }
        decoded.say(list.toString());
    }

    private static Bytes asDwords(Bytes bytes) {
        return WordOrder.SWAPPED_DWORDS.restore(bytes);
    }

    private static String onOrOff(boolean on) {
        return on ? "on" : "off";
    }
}
