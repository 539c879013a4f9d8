package org.hcaemu.cli.serve;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import org.hcaemu.cli.control.Control;
import org.hcaemu.cli.net.Attachment;
import org.hcaemu.cli.run.Observation;
import org.hcaemu.cli.serve.vfio.VfioServer;
import org.hcaemu.device.AdapterConfig;
import org.hcaemu.fabric.Link;
import org.hcaemu.testbed.Machine;
import org.hcaemu.testbed.Rack;
import org.hcaemu.trace.Trace;

/** {@code serve --vfio-user}: adapters and attachments on one switch, by the wall clock, until told to end. */
final class VfioService {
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
        this.out = new PrintWriter(new BackgroundWriter(out));
        this.err = new PrintWriter(new BackgroundWriter(err));
        rack = Rack.inRealTime(options.seed(), options.network.link, System::nanoTime);
        if (options.manager) {
            rack.fabric().manage();
        }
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
        Control control = new Control(options.startTimeline(trace, out), false);
        Observation observation = options.observation.start(trace, "hcaemu serve --vfio-user");
        observation.printFindings(err);
        observation.guardFiles(err, OrderlyExit.GRACE);
        int status;
        try (server;
                control) {
            plugIn(observation, control);
            server.add(control);
            options.network.startControl(control, out, server::wake);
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

    private void plugIn(Observation observation, Control control) {
        options.network.lossProbability(); // refuses a bad one, also if there is no adapter
        for (int i = 0; i < options.sockets.size(); i++) {
            String name = "hca" + i;
            AdapterConfig config = options.config(i);
            server.listen(options.sockets.get(i), (memory, interrupts) -> {
                observation.watch(name, memory, true);
                Machine machine = rack.add(name, config, memory);
                machine.interruptsTo(interrupts);
                Link link = rack.connect(machine);
                options.network.injectLoss(link, observation);
                control.add(name, machine.adapter(), link);
                return new GuestCard(name, machine.adapter(), trace, this::inform, this::warn);
            });
        }
        for (String spec : options.network.attachments()) {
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
