package org.hcaemu.cli.exec;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.hcaemu.cli.control.Control;
import org.hcaemu.cli.control.Tracing;
import org.hcaemu.cli.io.ExitStatus;
import org.hcaemu.cli.net.Attachment;
import org.hcaemu.cli.run.Observation;
import org.hcaemu.cli.serve.BackgroundWriter;
import org.hcaemu.exec.ExecServer;
import org.hcaemu.exec.launch.Inheritance;
import org.hcaemu.exec.launch.Keeper;
import org.hcaemu.exec.launch.NativeParts;
import org.hcaemu.exec.launch.Programs;
import org.hcaemu.host.verbs.Gid;
import org.hcaemu.testbed.Rack;

/** One run of {@code hcaemu exec}. Standard output is the command's alone. */
final class ExecRun {
    private final ExecCommand options;
    private final PrintWriter directErr;
    private final List<Attachment> attachments = new ArrayList<>();
    private int verdict;

    ExecRun(ExecCommand options, PrintWriter err) {
        this.options = options;
        directErr = err;
    }

    int run() {
        Inheritance inherited = new Inheritance();
        List<Gid> addresses = options.addresses();
        ExecServer.requireSupportedMachine();
        Programs.requirePreloadable(options.command.get(0), System.getenv().getOrDefault("PATH", "/bin:/usr/bin"));
        NativeParts parts = NativeParts.cached(System.getenv());
        Keeper.Ending ending;
        try (PrintWriter err = new PrintWriter(new BackgroundWriter(directErr))) {
            ending = observe(
                    err,
                    addresses,
                    (server, control) -> server.run(
                            parts,
                            inherited,
                            options.command,
                            folder -> Hcactl.install(folder, control, server::wake)));
        }
        directErr.flush();
        ending.imitate();
        return ending.exitStatus() == ExitStatus.SUCCESS ? verdict : ending.exitStatus();
    }

    private Keeper.Ending observe(
            PrintWriter err, List<Gid> addresses, BiFunction<ExecServer, Control, Keeper.Ending> work) {
        long seed = options.observation.seed(0);
        Rack rack = Rack.inRealTime(seed, options.network.link(), System::nanoTime);
        rack.fabric().manage();
        Control control = new Control(new Tracing(rack.trace(), err, options.topics, options.detail), true);
        Observation observation =
                options.observation.start(rack.trace(), "hcaemu exec " + String.join(" ", options.command));
        observation.printFindings(err);
        observation.guardFiles(err, Duration.ZERO);
        Consumer<String> warnings = message -> err.println("hcaemu: " + message);
        try (ExecServer server = new ExecServer(rack, seed, observation::report, warnings);
                control) {
            observation.reviseWith(server::revise);
            for (int i = 0; i < addresses.size(); i++) {
                String name = "hca" + i;
                server.addAdapter(name, options.network.config(i, options.observation), addresses.get(i), slot -> {
                    observation.watch(name, slot.observed(), true);
                    options.network.injectLoss(slot.link(), observation);
                    control.add(name, slot.machine().adapter(), slot.link());
                });
            }
            for (String spec : options.network.attachments()) {
                Attachment attachment = Attachment.open(spec, rack.trace(), server::wake, warnings);
                attachments.add(attachment);
                server.attach(spec, attachment);
            }
            server.add(control);
            options.network.startControl(control, err, server::wake);
            return work.apply(server, control);
        } finally {
            attachments.forEach(Attachment::close);
            verdict = observation.finish();
            observation.printRepeats(err);
        }
    }
}
