package org.hcaemu.cli.serve;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.hcaemu.bus.LinkLayer;
import org.hcaemu.cli.control.Control;
import org.hcaemu.cli.io.BadInput;
import org.hcaemu.cli.net.Attachment;
import org.hcaemu.cli.run.Observation;
import org.hcaemu.cli.run.ObservationOptions;
import org.hcaemu.cli.scenario.yaml.Quantities;
import org.hcaemu.cli.scenario.yaml.YamlNode;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.fabric.Fault;
import org.hcaemu.fabric.Link;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options about the adapters and their switch that {@code serve} and {@code exec} share. */
public final class SwitchOptions {

    private static final long LOCAL_MAC = 0x02_00_00_00_00_01L;

    /** A prime, so that every byte of an address has a say in its ordinal. */
    private static final int ORDINALS = 4093;

    @Option(
            names = "--link",
            paramLabel = "LAYER",
            description = "What the ports speak: ethernet (the default) or infiniband.")
    LinkLayer link = LinkLayer.ETHERNET;

    @Option(
            names = "--attach",
            paramLabel = "PORT",
            description = "Join the switch to a network: " + Attachment.FORMS + ". May be repeated.")
    List<String> attachments = new ArrayList<>();

    @Option(
            names = "--loss",
            paramLabel = "PERCENT",
            description = "Lose this share of the frames that each adapter sends.")
    @Nullable
    String loss;

    @Option(
            names = "--mac",
            paramLabel = "ADDRESS",
            description = "The first adapter's MAC address; the others count up from it.")
    @Nullable
    String mac;

    @Option(
            names = "--faults",
            paramLabel = "FILE",
            description = "Take these steps at the start, in the words of hcaemu control.")
    @Nullable
    Path faults;

    @Option(
            names = "--control",
            paramLabel = "SOCKET",
            description = "Take steps from hcaemu control on this Unix socket. May be repeated.")
    List<Path> controlSockets = new ArrayList<>();

    /** Emulators that share a network must not share addresses. */
    private final long randomMac =
            LOCAL_MAC | Integer.toUnsignedLong(ThreadLocalRandom.current().nextInt()) << Byte.SIZE;

    public LinkLayer link() {
        return link;
    }

    /** The ports to attach, each once. */
    public Set<String> attachments() {
        return new LinkedHashSet<>(attachments);
    }

    /** Configures one adapter. */
    public AdapterConfig config(int index, ObservationOptions observation) {
        long usual = attachments.isEmpty() ? AdapterConfig.defaults().mac() : randomMac;
        long first = mac == null ? usual : Quantities.unicastMac(YamlNode.option("--mac", mac));
        return AdapterConfig.defaults()
                .withLink(link)
                .withMac(first + index)
                .withOrdinal(attachments.isEmpty() ? index : ordinalOf(first + index))
                .withSeed(observation.seed(0) + index)
                .withAwkward(observation.awkward());
    }

    /** Servers that share a network know nothing of each other, but differ in their addresses. */
    private static int ordinalOf(long address) {
        return Math.floorMod(address - AdapterConfig.defaults().mac(), ORDINALS);
    }

    /** Makes an adapter's link lose what {@code --loss} asks for, and watches it for faults that never strike. */
    public void injectLoss(Link link, Observation observation) {
        double probability = lossProbability();
        if (probability > 0) {
            link.inject(Fault.drop().withProbability(probability));
        }
        observation.watch(link);
    }

    /** Carries out {@code --faults} and {@code --control}, once the adapters are there. */
    public void startControl(Control control, PrintWriter out, Runnable wake) {
        if (faults != null) {
            control.run(faults).lines().forEach(out::println);
        }
        controlSockets.forEach(socket -> control.listen(socket, wake));
    }

    double lossProbability() {
        if (loss == null) {
            return 0;
        }
        String percent = loss.replace("%", "").strip();
        if (!percent.matches("100|\\d{1,2}(\\.\\d+)?")) {
            throw new BadInput("--loss takes a percentage from 0 to 100, not '" + loss + "'");
        }
        return Double.parseDouble(percent) / 100;
    }
}
