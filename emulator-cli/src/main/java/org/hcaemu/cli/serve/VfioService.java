package org.hcaemu.cli.serve;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.hcaemu.cli.net.Attachment;
import org.hcaemu.cli.run.Observation;
import org.hcaemu.cli.serve.vfio.VfioServer;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.fabric.Fault;
import org.hcaemu.fabric.Link;
import org.hcaemu.testbed.Machine;
import org.hcaemu.testbed.Rack;
import org.hcaemu.trace.Trace;

/** {@code serve --vfio-user}: adapters and attachments on one switch, by the wall clock, until told to end. */
final class VfioService {
    /** Characters of output that may wait for a slow reader. */
    private static final int BACKLOG = 32 << 20;

    private static final long LOCAL_MAC = 0x02_00_00_00_00_01L;

    private final ServeCommand options;
    private final PrintWriter directErr;
    private final PrintWriter out;
    private final PrintWriter err;
    private final Rack rack;
    private final Trace trace;
    private final VfioServer server;

    private final List<Attachment> attachments = new ArrayList<>();

    VfioService(ServeCommand options, PrintWriter out, PrintWriter err) {
        this.options = options;
        directErr = err;
        this.out = new PrintWriter(new BackgroundWriter(out, BACKLOG));
        this.err = new PrintWriter(new BackgroundWriter(err, BACKLOG));
        rack = Rack.inRealTime(options.seed(), System::nanoTime);
        trace = rack.trace();
        server = new VfioServer(options.sockets.size(), rack, this::warn);
        server.add(rack);
    }

    int serve() {
        return OrderlyExit.run(server::stop, directErr, () -> {
            try (out;
                    err) {
                return observe();
            }
        });
    }

    private int observe() {
        options.startTimeline(trace, out);
        Observation observation = options.observation.start(trace, "hcaemu serve --vfio-user");
        observation.printFindings(err);
        observation.guardFiles(err, OrderlyExit.GRACE);
        int status;
        try (server) {
            plugIn(observation);
            if (!options.quiet) {
                out.println(QemuArguments.describe(options.sockets));
            }
            server.run();
        } finally {
            attachments.forEach(Attachment::close);
            status = observation.finish();
            observation.printRepeats(err);
        }
        return status;
    }

    private void plugIn(Observation observation) {
        double loss = options.lossProbability();
        // Emulators that share a network must not share addresses.
        long firstMac = options.attachments.isEmpty()
                ? AdapterConfig.defaults().mac()
                : LOCAL_MAC | Integer.toUnsignedLong(ThreadLocalRandom.current().nextInt()) << Byte.SIZE;
        for (int i = 0; i < options.sockets.size(); i++) {
            String name = "hca" + i;
            AdapterConfig config = options.config(i, firstMac);
            server.listen(options.sockets.get(i), (memory, interrupts) -> {
                observation.watch(name, memory, true);
                Machine machine = rack.add(name, config, memory);
                machine.interruptsTo(interrupts);
                Link link = rack.connect(machine);
                if (loss > 0) {
                    link.inject(Fault.drop().withProbability(loss));
                    observation.watch(link);
                }
                return new GuestCard(name, machine.adapter(), trace, this::inform, this::warn);
            });
        }
        for (String spec : new LinkedHashSet<>(options.attachments)) {
            Attachment attachment = Attachment.open(spec, trace, server::wake, this::inform);
            attachments.add(attachment);
            rack.fabric().attach(spec, attachment);
            server.add(attachment);
        }
    }

    private void inform(String message) {
        if (!options.quiet) {
            warn(message);
        }
    }

    private void warn(String message) {
        err.println("hcaemu: " + message);
    }
}
